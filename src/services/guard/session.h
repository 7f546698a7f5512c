/* The stream that a peer opened, relayed through a filter to the chaincode. The two sides end
 * together, and the peer then dials again at its next call. */
#ifndef SLV_SERVICES_GUARD_SESSION_H
#define SLV_SERVICES_GUARD_SESSION_H

#include "net/grpc/client.h"
#include "service/metrics.h"
#include "services/guard/filter.h"

/* What the guard tells its operator about transactions: counts, and who was refused. */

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

/* What all sessions share. */
typedef struct slv_sessions {
    slv_loop *loop;
    slv_guard_policy policy;
    slv_packages *packages;
    slv_grpc_channel *upstream;
    slv_guard_counters *counters;
    struct slv_session *list;
} slv_sessions;

/* Takes over the peer's stream. */
void slv_session_open(slv_sessions *all, slv_grpc_stream *peer);

/* Whether the chaincode is running a transaction, or a large result is still on its way. */
bool slv_sessions_are_busy(const slv_sessions *all);

/* Fails what is still running, so that its clients learn why and that they may retry. */
void slv_sessions_abort(slv_sessions *all);

#endif
