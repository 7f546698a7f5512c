/* The endorser's calls, each from its proposal to its sealed response. All on the loop's thread. */
#ifndef SLV_SERVICES_ENDORSER_CALLS_H
#define SLV_SERVICES_ENDORSER_CALLS_H

#include "net/grpc/client.h"
#include "service/refusal.h"
#include "service/service.h"
#include "service/signers.h"
#include "services/endorser/policy.h"

/* Of responses that wait for their seals: five of the largest. */
#define SLV_ENDORSER_WAITING_MAX_BYTES ((size_t)512 << 20)

/* Set the first four members, and zero the rest. */
typedef struct slv_endorser_calls {
    const slv_service *service;
    const slv_endorser_channels *channels;
    slv_grpc_channel *peer;
    slv_signers *signers;

    struct slv_endorser_call *open;
    size_t waiting_bytes;
    slv_metric *responses;
    slv_metric *refusals;
    slv_series *open_count;
    slv_series *seal_seconds;
    int64_t quiet_until_ms[SLV_ENDORSER_CAUSES];
} slv_endorser_calls;

SLV_MUST_CHECK slv_status slv_endorser_calls_init(slv_endorser_calls *calls, slv_error *err);

/* The handler of ProcessProposal, whose `user` is the calls. */
void slv_endorser_calls_take(slv_grpc_stream *client, slv_view request, void *user);

/* Refuses those that are still open. */
void slv_endorser_calls_abort(slv_endorser_calls *calls);

#endif
