#include "service/broadcast_order.h"

#include "net/grpc/server.h"

void slv_broadcast_forward(slv_broadcast_order *order, slv_relay *relay, slv_view envelope)
{
    order->unanswered++;
    slv_relay_send(relay, SLV_RELAY_SERVER, envelope);
    slv_relay_resume(relay, SLV_RELAY_CLIENT);
}

/* fabric-network, on Node.js, drops the text of a reply and that of the status UNAVAILABLE. It
 * shows that of any other status, and goes on to its next orderer in each case. */
static bool refuse_in_turn(slv_broadcast_order *order, slv_relay *relay)
{
    if (!order->status || order->unanswered) {
        return false;
    }
    const slv_view text = slv_writer_view(&order->text);
    if (slv_grpc_is_from_node_js(slv_relay_client(relay))) {
        const slv_grpc_code code =
            order->grpc == SLV_GRPC_UNAVAILABLE ? SLV_GRPC_ABORTED : order->grpc;
        order->result = (slv_grpc_result){code, .message = text};
        return true;
    }
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    slv_write_broadcast_response(&reply, order->status, text);
    slv_relay_send(relay, SLV_RELAY_CLIENT, slv_writer_view(&reply));
    return true;
}

bool slv_broadcast_refuse(slv_broadcast_order *order, slv_relay *relay, slv_fabric_status status,
                          slv_grpc_code grpc, slv_view text)
{
    slv_relay_pause(relay, SLV_RELAY_CLIENT);
    order->status = status;
    order->grpc = grpc;
    slv_writer_truncate(&order->text, 0);
    slv_write(&order->text, text);
    return refuse_in_turn(order, relay);
}

bool slv_broadcast_pass_reply(slv_broadcast_order *order, slv_relay *relay, slv_view reply)
{
    uint64_t status = 0;
    slv_view text = SLV_EMPTY;
    const bool is_due = order->unanswered && SLV_PB_PARSE(reply, "BroadcastResponse", NULL,
                                                          SLV_PB_NUMBER(1, "status", &status),
                                                          SLV_PB_BYTES(2, "info", &text)) == SLV_OK;
    /* The refusal of a gate further on must reach the application too. */
    if (is_due && status > SLV_FABRIC_SUCCESS && status <= SLV_FABRIC_SERVICE_UNAVAILABLE &&
        slv_view_starts_with(text, SLV_LITERAL("selvage "))) {
        order->unanswered = 0;
        return slv_broadcast_refuse(order, relay, (slv_fabric_status)status,
                                    status == SLV_FABRIC_SERVICE_UNAVAILABLE
                                        ? SLV_GRPC_UNAVAILABLE
                                        : SLV_GRPC_PERMISSION_DENIED,
                                    text);
    }
    slv_relay_send(relay, SLV_RELAY_CLIENT, reply);
    if (!is_due || status != SLV_FABRIC_SUCCESS) {
        return true;
    }
    order->unanswered--;
    return refuse_in_turn(order, relay);
}

void slv_broadcast_order_clear(slv_broadcast_order *order)
{
    slv_writer_clear(&order->text);
}
