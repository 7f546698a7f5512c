#include "service/relay.h"

#include <stdlib.h>

#define SIDES 2

typedef struct endpoint {
    slv_grpc_stream *stream; /* NULL before it is connected, and once it has ended */
    bool paused;             /* by the policy */
    bool waits_for[SIDES];   /* those that must catch up before it is read again */
} endpoint;

struct slv_relay {
    endpoint sides[SIDES];
    const endpoint *source; /* of the message that a hook has in hand */
    const slv_relay_hooks *hooks;
    void *user;
    bool defers_headers;
};

static void update_flow(const endpoint *side)
{
    if (!side->stream) {
        return;
    }
    if (side->paused || side->waits_for[SLV_RELAY_CLIENT] || side->waits_for[SLV_RELAY_SERVER]) {
        slv_grpc_pause(side->stream);
    } else {
        slv_grpc_resume(side->stream);
    }
}

static void stop_waiting_for(slv_relay *relay, slv_relay_side sink)
{
    for (size_t i = 0; i < SIDES; i++) {
        relay->sides[i].waits_for[sink] = false;
        update_flow(&relay->sides[i]);
    }
}

/* A side can wait for itself: a policy answers some messages, and a side may never read. */
void slv_relay_send(slv_relay *relay, slv_relay_side to, slv_view message)
{
    slv_grpc_stream *sink = relay->sides[to].stream;
    if (!sink) {
        return;
    }
    slv_grpc_send(sink, message);
    if (!slv_grpc_is_congested(sink)) {
        return;
    }
    for (size_t i = 0; i < SIDES; i++) {
        endpoint *side = &relay->sides[i];
        if (relay->source ? side == relay->source : side->paused) {
            side->waits_for[to] = true;
            update_flow(side);
        }
    }
}

void slv_relay_defer_headers(slv_relay *relay)
{
    relay->defers_headers = true;
}

void slv_relay_half_close(slv_relay *relay)
{
    if (relay->sides[SLV_RELAY_SERVER].stream) {
        slv_grpc_half_close(relay->sides[SLV_RELAY_SERVER].stream);
    }
}

void slv_relay_pause(slv_relay *relay, slv_relay_side side)
{
    relay->sides[side].paused = true;
    update_flow(&relay->sides[side]);
}

void slv_relay_resume(slv_relay *relay, slv_relay_side side)
{
    relay->sides[side].paused = false;
    update_flow(&relay->sides[side]);
}

/* The client's stream is gone. While a message is in hand, on_message frees the relay. */
static void release(slv_relay *relay)
{
    relay->sides[SLV_RELAY_CLIENT].stream = NULL;
    slv_grpc_cancel(SLV_TAKE(relay->sides[SLV_RELAY_SERVER].stream));
    if (!relay->source) {
        free(relay);
    }
}

void slv_relay_finish(slv_relay *relay, const slv_grpc_result *result)
{
    slv_grpc_finish(relay->sides[SLV_RELAY_CLIENT].stream, result);
    release(relay);
}

bool slv_relay_is_outage(const slv_grpc_result *result, slv_error *why)
{
    return result->local && result->code != SLV_GRPC_DEADLINE_EXCEEDED &&
           result->code != SLV_GRPC_RESOURCE_EXHAUSTED &&
           slv_grpc_result_check(result, why) != SLV_OK;
}

static slv_relay_side side_of(const slv_relay *relay, const slv_grpc_stream *stream)
{
    return stream == relay->sides[SLV_RELAY_CLIENT].stream ? SLV_RELAY_CLIENT : SLV_RELAY_SERVER;
}

static void on_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    slv_relay *relay = user;
    slv_relay_side from = side_of(relay, stream);
    bool is_request = from == SLV_RELAY_CLIENT;
    void (*hook)(slv_relay *, slv_view, void *) =
        is_request ? relay->hooks->request : relay->hooks->response;
    relay->source = &relay->sides[from];
    if (hook) {
        hook(relay, message, relay->user);
    } else {
        slv_relay_send(relay, is_request ? SLV_RELAY_SERVER : SLV_RELAY_CLIENT, message);
    }
    relay->source = NULL;
    if (!relay->sides[SLV_RELAY_CLIENT].stream) {
        free(relay);
    }
}

static void on_drained(slv_grpc_stream *stream, void *user)
{
    stop_waiting_for(user, side_of(user, stream));
}

static void on_half_closed(slv_grpc_stream *client, void *user)
{
    (void)client;
    slv_relay *relay = user;
    if (relay->hooks->half_closed) {
        relay->hooks->half_closed(relay, relay->user);
    } else {
        slv_relay_half_close(relay);
    }
}

static void on_client_closed(const slv_grpc_result *result, void *user)
{
    slv_relay *relay = user;
    const slv_relay_hooks *hooks = relay->hooks;
    void *owner = relay->user;
    release(relay);
    if (hooks->closed) {
        hooks->closed(result, owner);
    }
}

static void on_server_headers(slv_grpc_stream *server, slv_view metadata, void *user)
{
    (void)server;
    const slv_relay *relay = user;
    if (metadata.len || !relay->defers_headers) {
        slv_grpc_send_headers(relay->sides[SLV_RELAY_CLIENT].stream, metadata);
    }
}

static void on_server_closed(const slv_grpc_result *result, void *user)
{
    slv_relay *relay = user;
    relay->sides[SLV_RELAY_SERVER] = (endpoint){0};
    stop_waiting_for(relay, SLV_RELAY_SERVER);
    if (relay->hooks->server_ended) {
        relay->hooks->server_ended(relay, result, relay->user);
    } else {
        slv_grpc_finish(relay->sides[SLV_RELAY_CLIENT].stream, result);
        on_client_closed(result, relay);
    }
}

slv_status slv_relay_new(slv_grpc_stream *client, const slv_relay_hooks *hooks, void *user,
                         slv_relay **relay, slv_error *err)
{
    static const slv_grpc_events events = {.message = on_message,
                                           .half_closed = on_half_closed,
                                           .drained = on_drained,
                                           .closed = on_client_closed};
    *relay = malloc(sizeof **relay);
    if (!*relay) {
        return slv_fail_memory(err);
    }
    **relay = (slv_relay){.sides[SLV_RELAY_CLIENT].stream = client, .hooks = hooks, .user = user};
    slv_grpc_watch(client, &events, *relay);
    return SLV_OK;
}

const slv_grpc_stream *slv_relay_client(const slv_relay *relay)
{
    return relay->sides[SLV_RELAY_CLIENT].stream;
}

slv_status slv_relay_connect(slv_relay *relay, slv_grpc_channel *server, slv_error *err)
{
    const slv_grpc_head head = slv_grpc_head_of(relay->sides[SLV_RELAY_CLIENT].stream);
    return slv_relay_connect_with(relay, server, &head, err);
}

slv_status slv_relay_connect_with(slv_relay *relay, slv_grpc_channel *server,
                                  const slv_grpc_head *head, slv_error *err)
{
    static const slv_grpc_events events = {.message = on_message,
                                           .drained = on_drained,
                                           .closed = on_server_closed,
                                           .headers = on_server_headers};
    endpoint *side = &relay->sides[SLV_RELAY_SERVER];
    slv_grpc_cancel(side->stream);
    *side = (endpoint){0};
    stop_waiting_for(relay, SLV_RELAY_SERVER);
    SLV_TRY(slv_grpc_call_with(server, head, &side->stream, err));
    slv_grpc_watch(side->stream, &events, relay);
    return SLV_OK;
}
