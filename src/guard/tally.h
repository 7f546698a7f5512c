/* What the guard tells its operator about transactions: counts, and who was refused. */
#ifndef SLV_GUARD_TALLY_H
#define SLV_GUARD_TALLY_H

#include "guard/relay.h"
#include "service/metrics.h"

#define SLV_TALLY_RECENT 64

/* For the loop's thread. */
typedef struct slv_tally {
    slv_metric *transactions;
    slv_metric *refusals;
    slv_metric *peers;
    slv_metric *running;
    slv_metric *connect_failures;
    struct {
        const slv_series *caller; /* with a code: what a line of the log was about */
        int64_t at_ms;
    } recent[SLV_TALLY_RECENT];
} slv_tally;

SLV_MUST_CHECK slv_status slv_tally_init(slv_tally *tally, slv_metrics *metrics, slv_error *err);

void slv_tally_count(slv_tally *tally, const slv_relay_report *report, int64_t steady_ms);
void slv_tally_connect_failures(const slv_tally *tally, int64_t more);
void slv_tally_peers(const slv_tally *tally, int64_t change);
void slv_tally_running(const slv_tally *tally, int64_t change);

#endif
