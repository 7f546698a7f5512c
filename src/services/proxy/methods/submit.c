/* The Gateway's Submit. Its envelope is sealed on the way. */
#include "fabric/gateway_messages.h"
#include "services/proxy/methods/methods.h"

enum {
    FIELD_ENVELOPE = 3 /* of a SubmitRequest */
};

/* The request without its envelope. */
static slv_writer *request_of(slv_proxy_call *call)
{
    return (slv_writer *)(void *)call->state;
}

static void on_sealed(const slv_proxy_refusal *refusal, slv_view envelope, void *user)
{
    slv_proxy_call *call = user;
    if (refusal) {
        slv_proxy_call_refuse(call, refusal);
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer request = *request_of(call);
    *request_of(call) = (slv_writer){0};
    slv_pb_write_bytes(&request, FIELD_ENVELOPE, envelope);
    slv_proxy_refusal failure = {.cause = SLV_PROXY_OVERLOADED};
    if (slv_writer_check(&request, &failure.why) != SLV_OK) {
        slv_proxy_call_refuse(call, &failure);
    } else if (slv_proxy_call_forward(call, slv_writer_view(&request))) {
        slv_relay_resume(call->relay, SLV_RELAY_CLIENT);
    }
}

static slv_status take_envelope(slv_view request, slv_view *envelope, slv_writer *rest,
                                slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(request, "SubmitRequest", err,
                         SLV_PB_BYTES(FIELD_ENVELOPE, "prepared_transaction", envelope)));
    if (!envelope->len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the request has no prepared transaction");
    }
    return slv_pb_replace(request, FIELD_ENVELOPE, SLV_EMPTY, rest, err);
}

static void on_request(slv_proxy_call *call, slv_view request)
{
    slv_view envelope;
    slv_proxy_refusal refusal = {.cause = SLV_PROXY_MALFORMED_REQUEST};
    if (take_envelope(request, &envelope, request_of(call), &refusal.why) != SLV_OK) {
        slv_proxy_call_refuse(call, &refusal);
        return;
    }
    slv_relay_pause(call->relay, SLV_RELAY_CLIENT);
    slv_proxy_sealing_start(call->proxy, envelope, on_sealed, call, &call->sealing);
}

static void clear(slv_proxy_call *call)
{
    slv_writer_clear(request_of(call));
}

const slv_proxy_method slv_proxy_submit = {SLV_GATEWAY_SUBMIT,
                                           .goes_on = true,
                                           .channel_at = {FIELD_ENVELOPE, SLV_PROXY_TO_CHANNEL},
                                           .state_bytes = sizeof(slv_writer),
                                           .request = on_request,
                                           .clear = clear};
