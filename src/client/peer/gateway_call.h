/* The Gateway's four calls, for an event loop: any number may be under way on one gateway.
 * Failures are as in gateway.h, whose blocking calls wait for these. */
#ifndef SLV_CLIENT_PEER_GATEWAY_CALL_H
#define SLV_CLIENT_PEER_GATEWAY_CALL_H

#include "client/peer/gateway.h"
#include "net/grpc/unary.h"

/* Set the first three members, and zero the rest. It serves one call at a time, and until that ends
 * it must not move, nor may what the call fills in.
 *
 * After a start that gave SLV_OK, `done` is called once: from the loop, or when the gateway is
 * freed. `failure` is NULL for success. `done` may start another call, or free this one. */
typedef struct slv_gateway_call {
    const slv_gateway *gateway;
    void (*done)(const slv_error *failure, void *user);
    void *user;

    slv_grpc_pending *pending; /* NULL unless it is under way */
    bool refused;              /* a Submit that no orderer can have taken */

    slv_status (*read)(struct slv_gateway_call *call, slv_view reply, slv_error *err);
    slv_proposed proposed;
    slv_writer *out;
    slv_outcome *outcome;
    slv_outcome_stage stage_before;
} slv_gateway_call;

/* Both sign `proposed`, a gateway.ProposedTransaction that must last until the call ends. The
 * first appends what the chaincode returned, and the second the signed transaction. */
SLV_MUST_CHECK slv_status slv_gateway_start_evaluate(slv_gateway_call *call, slv_view proposed,
                                                     slv_writer *result, slv_error *err);
SLV_MUST_CHECK slv_status slv_gateway_start_endorse(slv_gateway_call *call, slv_view proposed,
                                                    slv_writer *submission, slv_outcome *outcome,
                                                    slv_error *err);
/* From now on the outcome's stage is unknown, unless the call ends as `refused`. */
SLV_MUST_CHECK slv_status slv_gateway_start_submit(slv_gateway_call *call, slv_view submission,
                                                   slv_outcome *outcome, slv_error *err);
/* Fills in the block and the code of the first transaction with `outcome->tx_id`. That one may be
 * invalid, and a later one in its block valid. `wait_ms` is above 0. */
SLV_MUST_CHECK slv_status slv_gateway_start_commit_status(slv_gateway_call *call, int64_t wait_ms,
                                                          slv_outcome *outcome, slv_error *err);

/* Abandons the call if one is under way. `done` does not follow. */
void slv_gateway_cancel(slv_gateway_call *call);

#endif
