/* What the guard tells its operator about transactions: counts, and who was refused. */
#ifndef SLV_SERVICES_GUARD_COUNTERS_H
#define SLV_SERVICES_GUARD_COUNTERS_H

#include "service/metrics.h"
#include "services/guard/filter.h"

#define SLV_GUARD_RECENT_CALLERS 64

/* For the loop's thread. */
typedef struct slv_guard_counters {
    slv_metric *transactions;
    slv_metric *refusals;
    slv_series *peers;
    slv_series *running;
    slv_series *connect_failures;
    struct {
        const slv_series *caller; /* with a code: what a line of the log was about */
        int64_t at_ms;
    } recent[SLV_GUARD_RECENT_CALLERS];
} slv_guard_counters;

SLV_MUST_CHECK slv_status slv_guard_counters_init(slv_guard_counters *counters,
                                                  slv_metrics *metrics, slv_error *err);

void slv_guard_counters_count(slv_guard_counters *counters, const slv_filter_report *report,
                              int64_t steady_ms);

#endif
