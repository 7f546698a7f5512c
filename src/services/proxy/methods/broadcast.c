/* An orderer's Broadcast. Envelopes are sealed one at a time, so that they keep their order. */
#include "service/broadcast_order.h"
#include "services/proxy/methods/methods.h"

static slv_broadcast_order *state_of(slv_proxy_call *call)
{
    return (slv_broadcast_order *)(void *)call->state;
}

static void on_sealed(const slv_proxy_refusal *refusal, slv_view envelope, void *user)
{
    slv_proxy_call *call = user;
    slv_proxy_refusal failure;
    if (!refusal && slv_proxy_call_connect(call, envelope, &failure) != SLV_OK) {
        refusal = &failure;
    }
    if (!refusal) {
        slv_broadcast_forward(state_of(call), call->relay, envelope);
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_proxy_call_note_refusal(call, refusal, &text);
    const slv_proxy_cause_info cause = slv_proxy_cause_describe(refusal->cause);
    if (slv_broadcast_refuse(state_of(call), call->relay, cause.broadcast, cause.grpc,
                             slv_writer_view(&text))) {
        slv_proxy_call_finish(call, &state_of(call)->result);
    }
}

static void on_request(slv_proxy_call *call, slv_view envelope)
{
    slv_relay_pause(call->relay, SLV_RELAY_CLIENT);
    slv_proxy_sealing_start(call->proxy, envelope, on_sealed, call, &call->sealing);
}

static void on_response(slv_proxy_call *call, slv_view response)
{
    if (slv_broadcast_pass_reply(state_of(call), call->relay, response)) {
        slv_proxy_call_finish(call, &state_of(call)->result);
    }
}

static bool is_idle(slv_proxy_call *call)
{
    return !call->sealing && !state_of(call)->unanswered;
}

static void clear(slv_proxy_call *call)
{
    slv_broadcast_order_clear(state_of(call));
}

const slv_proxy_method slv_proxy_broadcast = {SLV_BROADCAST_PATH,
                                              .many_requests = true,
                                              .goes_on = true,
                                              .to_orderer = true,
                                              .state_bytes = sizeof(slv_broadcast_order),
                                              .request = on_request,
                                              .response = on_response,
                                              .is_idle = is_idle,
                                              .clear = clear};
