#include "services/gate/calls.h"

#include <stdlib.h>
#include <utlist.h>

#include "fabric/deliver.h"
#include "service/broadcast_order.h"
#include "service/deliver_binding.h"
#include "services/gate/passage.h"

typedef struct slv_gate_call {
    slv_gate *gate;
    slv_grpc_stream *client;
    slv_relay *relay;
    bool is_connected;
    slv_broadcast_order order; /* these two for Broadcast */
    slv_gate_passage passage;
    struct slv_gate_call *prev, *next;
} gate_call;

static void call_free(gate_call *call)
{
    DL_DELETE(call->gate->calls, call);
    slv_series_add(call->gate->open_calls, -1);
    slv_gate_passage_clear(&call->passage);
    slv_broadcast_order_clear(&call->order);
    free(call);
}

static void finish(gate_call *call, const slv_grpc_result *result)
{
    slv_relay_finish(call->relay, result);
    call_free(call);
}

static void word_refusal(const gate_call *call, slv_gate_cause cause, const slv_error *why,
                         slv_writer *text)
{
    const slv_refusal_kind kind = slv_gate_refusal_kind(cause);
    const slv_gate_refusal refusal = {cause, why, .remote = slv_grpc_remote(call->client),
                                      .is_enforced = true};
    slv_gate_refusals_note(&call->gate->refusals, &refusal);
    slv_write_refusal(text, call->gate->service.name, &kind, why);
}

static void refuse_call(gate_call *call, slv_gate_cause cause, const slv_error *why)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    word_refusal(call, cause, why, &text);
    finish(call, &(slv_grpc_result){slv_gate_refusal_kind(cause).grpc,
                                    .message = slv_writer_view(&text)});
}

/* The orderer hears of a call only once it has something for it. */
static bool connect_or_refuse(gate_call *call, slv_grpc_channel *orderer)
{
    slv_error why;
    if (!call->is_connected && slv_relay_connect(call->relay, orderer, &why) != SLV_OK) {
        refuse_call(call, SLV_GATE_ORDERER_UNAVAILABLE, &why);
        return false;
    }
    call->is_connected = true;
    return true;
}

static void on_passage_ended(slv_gate_cause cause, slv_view bytes, void *user)
{
    gate_call *call = user;
    if (cause != SLV_GATE_ADMITTED) {
        if (slv_broadcast_refuse(&call->order, call->relay, slv_gate_refusal_status(cause),
                                 slv_gate_refusal_kind(cause).grpc, bytes)) {
            finish(call, &call->order.result);
        }
    } else if (connect_or_refuse(call, call->gate->broadcasts)) {
        slv_broadcast_forward(&call->order, call->relay, bytes);
    }
}

static slv_error stopping(void)
{
    slv_error why;
    slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the gate is stopping");
    return why;
}

static void on_envelope(slv_relay *relay, slv_view envelope, void *user)
{
    gate_call *call = user;
    if (call->gate->service.stopping) {
        SLV_AUTO(slv_writer_clear) slv_writer text = {0};
        const slv_error why = stopping();
        word_refusal(call, SLV_GATE_STOPPING, &why, &text);
        on_passage_ended(SLV_GATE_STOPPING, slv_writer_view(&text), call);
        return;
    }
    slv_relay_pause(relay, SLV_RELAY_CLIENT);
    slv_gate_passage_start(&call->passage, envelope);
}

static void on_reply(slv_relay *relay, slv_view reply, void *user)
{
    gate_call *call = user;
    if (slv_broadcast_pass_reply(&call->order, relay, reply)) {
        finish(call, &call->order.result);
    }
}

/* The orderer checked this before it had a gate, so it holds in `observe` too. */
static void on_seek(slv_relay *relay, slv_view seek, void *user)
{
    gate_call *call = user;
    slv_envelope request;
    slv_view claimed;
    slv_error why;
    if (call->gate->config->sidecar.tls.ca &&
        (slv_deliver_read_binding(seek, &request, &claimed, &why) != SLV_OK ||
         slv_deliver_check_binding(call->client, claimed, &why) != SLV_OK)) {
        refuse_call(call, SLV_GATE_TLS_BINDING, &why);
    } else if (connect_or_refuse(call, call->gate->deliveries)) {
        slv_relay_send(relay, SLV_RELAY_SERVER, seek);
    }
}

static void on_half_closed(slv_relay *relay, void *user)
{
    gate_call *call = user;
    if (call->is_connected) {
        slv_relay_half_close(relay);
    } else {
        finish(call, NULL);
    }
}

/* What the orderer said passes as it is. That it could not be reached is the gate's own news. */
static void on_orderer_ended(slv_relay *relay, const slv_grpc_result *result, void *user)
{
    (void)relay;
    slv_error why;
    if (slv_relay_is_outage(result, &why)) {
        refuse_call(user, SLV_GATE_ORDERER_UNAVAILABLE, &why);
    } else {
        finish(user, result);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    (void)result;
    call_free(user);
}

static void open_call(slv_grpc_stream *client, slv_gate *gate, const slv_relay_hooks *hooks)
{
    gate_call *call = calloc(1, sizeof *call);
    if (!call || slv_relay_new(client, hooks, call, &call->relay, NULL) != SLV_OK) {
        free(call);
        slv_grpc_finish(client, &(slv_grpc_result){SLV_GRPC_UNAVAILABLE,
                                                   .message = SLV_LITERAL("out of memory")});
        return;
    }
    call->gate = gate;
    call->client = client;
    call->passage =
        (slv_gate_passage){gate, slv_grpc_remote(client), on_passage_ended, .user = call};
    DL_APPEND(gate->calls, call);
    slv_series_add(gate->open_calls, 1);
}

static void open_broadcast(slv_grpc_stream *client, void *gate)
{
    static const slv_relay_hooks hooks = {on_envelope, on_reply, on_half_closed, on_orderer_ended,
                                          on_closed};
    open_call(client, gate, &hooks);
}

static void open_deliver(slv_grpc_stream *client, void *gate)
{
    static const slv_relay_hooks hooks = {on_seek, NULL, on_half_closed, on_orderer_ended,
                                          on_closed};
    open_call(client, gate, &hooks);
}

const slv_grpc_method slv_gate_methods[] = {
    {SLV_BROADCAST_PATH, .open = open_broadcast},
    {SLV_ORDERER_DELIVER_PATH, .open = open_deliver},
    {0},
};

bool slv_gate_calls_are_busy(const slv_gate *gate)
{
    for (const gate_call *call = gate->calls; call; call = call->next) {
        if (call->order.unanswered || slv_gate_passage_is_waiting(&call->passage)) {
            return true;
        }
    }
    return false;
}

void slv_gate_calls_abort(slv_gate *gate)
{
    const slv_error why = stopping();
    for (gate_call *call = gate->calls, *next; call; call = next) {
        next = call->next;
        refuse_call(call, SLV_GATE_STOPPING, &why);
    }
}
