/* A relayed Broadcast. Its replies name no envelope, so only their order says which is which. A
 * refusal therefore waits for the replies before it, and then ends the stream as an orderer's does.
 */
#ifndef SLV_SERVICE_BROADCAST_ORDER_H
#define SLV_SERVICE_BROADCAST_ORDER_H

#include "fabric/broadcast.h"
#include "service/relay.h"

/* Start from {0}. */
typedef struct slv_broadcast_order {
    size_t unanswered;
    slv_fabric_status status; /* these three of a refusal that waits */
    slv_grpc_code grpc;
    slv_writer text;
    slv_grpc_result result; /* what the relay is to be finished with */
} slv_broadcast_order;

/* Sends the envelope to the orderer, and reads from the client again. */
void slv_broadcast_forward(slv_broadcast_order *order, slv_relay *relay, slv_view envelope);

/* Both are true once the client has had its last reply. `grpc` is the refusal's status for a client
 * that would drop a reply's text. */
bool slv_broadcast_refuse(slv_broadcast_order *order, slv_relay *relay, slv_fabric_status status,
                          slv_grpc_code grpc, slv_view text);
bool slv_broadcast_pass_reply(slv_broadcast_order *order, slv_relay *relay, slv_view reply);

void slv_broadcast_order_clear(slv_broadcast_order *order);

#endif
