/* The stream that a peer opened, relayed through a filter to the chaincode. The two sides end
 * together, and the peer then dials again at its next call. */
#ifndef SLV_SERVICES_GUARD_SESSION_H
#define SLV_SERVICES_GUARD_SESSION_H

#include "net/grpc/client.h"
#include "services/guard/counters.h"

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
