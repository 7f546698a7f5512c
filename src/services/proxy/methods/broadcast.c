/* An orderer's Broadcast. Its replies name no envelope, so only their order says which is which.
 * Envelopes are therefore sealed one at a time, and a refusal waits for the replies before it. It
 * then ends the stream, as an orderer's does. */
#include "services/proxy/methods/methods.h"

typedef struct broadcast {
    size_t unanswered;
    bool refused;
    slv_proxy_cause cause;
    slv_writer reason;
} broadcast;

static broadcast *state_of(slv_proxy_call *call)
{
    return (broadcast *)(void *)call->state;
}

/* fabric-network, on Node.js, drops the text of a reply and that of the status UNAVAILABLE. It
 * shows that of any other status, and goes on to its next orderer in each case. */
static void refuse_in_turn(slv_proxy_call *call)
{
    const broadcast *state = state_of(call);
    if (!state->refused || state->unanswered) {
        return;
    }
    const slv_proxy_cause_info cause = slv_proxy_cause_describe(state->cause);
    const slv_view reason = slv_writer_view(&state->reason);
    if (slv_grpc_is_from_node_js(call->client)) {
        slv_grpc_code code = cause.grpc == SLV_GRPC_UNAVAILABLE ? SLV_GRPC_ABORTED : cause.grpc;
        slv_proxy_call_finish(call, &(slv_grpc_result){code, .message = reason});
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_write_broadcast_response(&response, cause.broadcast, reason);
    slv_relay_send(call->relay, SLV_RELAY_CLIENT, slv_writer_view(&response));
    slv_proxy_call_finish(call, NULL);
}

static void on_sealed(const slv_proxy_refusal *refusal, slv_view envelope, void *user)
{
    slv_proxy_call *call = user;
    broadcast *state = state_of(call);
    slv_proxy_refusal failure;
    if (!refusal && slv_proxy_call_connect(call, envelope, &failure) != SLV_OK) {
        refusal = &failure;
    }
    if (!refusal) {
        state->unanswered++;
        slv_relay_send(call->relay, SLV_RELAY_SERVER, envelope);
        slv_relay_resume(call->relay, SLV_RELAY_CLIENT);
        return;
    }
    slv_proxy_call_note_refusal(call, refusal, &state->reason);
    state->cause = refusal->cause;
    state->refused = true;
    refuse_in_turn(call);
}

static void on_request(slv_proxy_call *call, slv_view envelope)
{
    slv_relay_pause(call->relay, SLV_RELAY_CLIENT);
    slv_proxy_sealing_start(call->proxy, envelope, on_sealed, call, &call->sealing);
}

static void on_response(slv_proxy_call *call, slv_view response)
{
    broadcast *state = state_of(call);
    uint64_t status;
    slv_relay_send(call->relay, SLV_RELAY_CLIENT, response);
    if (!state->unanswered ||
        SLV_PB_PARSE(response, "BroadcastResponse", NULL, SLV_PB_NUMBER(1, "status", &status)) !=
            SLV_OK ||
        status != SLV_FABRIC_SUCCESS) {
        slv_proxy_call_finish(call, NULL);
        return;
    }
    state->unanswered--;
    refuse_in_turn(call);
}

static bool is_idle(slv_proxy_call *call)
{
    return !call->sealing && !state_of(call)->unanswered;
}

static void clear(slv_proxy_call *call)
{
    slv_writer_clear(&state_of(call)->reason);
}

const slv_proxy_method slv_proxy_broadcast = {SLV_BROADCAST_PATH,
                                              .many_requests = true,
                                              .goes_on = true,
                                              .to_orderer = true,
                                              .state_bytes = sizeof(broadcast),
                                              .request = on_request,
                                              .response = on_response,
                                              .is_idle = is_idle,
                                              .clear = clear};
