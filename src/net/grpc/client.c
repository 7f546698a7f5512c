/* A call waits here until a connection has been greeted. Nothing of it is sent before that, so it
 * can go to whichever target greets first. */
#include "net/grpc/client.h"

#include <stdlib.h>

#include "base/log.h"
#include "net/grpc/internal.h"

#define DEFAULT_PROBE_AFTER_MS     20000
#define DEFAULT_SILENCE_TIMEOUT_MS 80000 /* Fabric's own: a ping after 60 s, and 20 s for it */
#define HEAD_START_MS              1000  /* of a target over the next: some three round trips */

struct slv_grpc_channel {
    slv_grpc_host host; /* first, so that a host leads back to its channel */
    slv_grpc_route routes[SLV_GRPC_TARGETS_MAX];
    size_t count;
    size_t current; /* the last to greet */
    bool leaving;   /* it has failed since, so the others come first */
    bool pinned;
    size_t
        logged; /* the last that was named in the log, which a caller that goes round would fill */

    struct event *dispatch; /* calls are waiting */
    bool racing;
    size_t dialled; /* in this race */
    struct event *next_turn;
    slv_error failure; /* why targets were left or not reached, since the last race ended */
};

static slv_grpc_channel *channel_of(slv_grpc_host *host)
{
    return (slv_grpc_channel *)host;
}

size_t slv_grpc_channel_choices(slv_grpc_host *host)
{
    const slv_grpc_channel *channel = channel_of(host);
    return channel->pinned ? 1 : channel->count;
}

static slv_grpc_connection *usable_connection(const slv_grpc_channel *channel)
{
    slv_grpc_connection *connection = channel->host.connections;
    while (connection && (!connection->adopted || connection->retired)) {
        connection = connection->next;
    }
    return connection;
}

static slv_grpc_connection *any_contender(const slv_grpc_channel *channel)
{
    slv_grpc_connection *connection = channel->host.connections;
    while (connection && connection->adopted) {
        connection = connection->next;
    }
    return connection;
}

static bool is_waiting(const slv_grpc_stream *stream)
{
    return !stream->connection && !stream->broken && !stream->answered;
}

static void start_call(slv_grpc_stream *stream, slv_grpc_connection *connection)
{
    slv_grpc_stream_attach(stream, connection);
    slv_grpc_silence_watch(connection);
    slv_error why;
    if (slv_grpc_submit_request(stream, &why) != SLV_OK) {
        slv_grpc_stream_fail(stream, &why);
        slv_grpc_stream_detach(stream, &why);
    }
}

static void note_failure(slv_grpc_channel *channel, const slv_error *why)
{
    const slv_error earlier = channel->failure;
    if (earlier.status == SLV_OK || slv_grpc_channel_choices(&channel->host) == 1) {
        channel->failure = *why;
    } else {
        slv_error_set(&channel->failure, SLV_E_UNAVAILABLE, *why->hint ? why->hint : earlier.hint,
                      "%s; %s", earlier.message, why->message);
    }
}

static void end_race(slv_grpc_channel *channel)
{
    channel->racing = false;
    channel->failure = (slv_error){0};
    evtimer_del(channel->next_turn);
    for (slv_grpc_connection *loser; (loser = any_contender(channel));) {
        slv_grpc_connection_abandon(loser);
    }
}

static void fail_waiting_calls(slv_grpc_channel *channel)
{
    for (slv_grpc_stream *stream = channel->host.held; stream; stream = stream->held_next) {
        if (is_waiting(stream)) {
            slv_grpc_stream_fail(stream, &channel->failure);
        }
    }
}

static void on_next_turn(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_grpc_channel *channel = user;
    size_t first = channel->current + (channel->leaving && !channel->pinned ? 1 : 0);
    while (channel->dialled < slv_grpc_channel_choices(&channel->host)) {
        const slv_grpc_route *to = &channel->routes[(first + channel->dialled++) % channel->count];
        slv_error why;
        if (slv_grpc_connection_dial(&channel->host, to, &why) == SLV_OK) {
            slv_timer_start(channel->next_turn, HEAD_START_MS);
            return;
        }
        slv_error_prefix(&why, "cannot connect to %s", slv_address_text(&to->address).text);
        why.status = SLV_E_UNAVAILABLE;
        note_failure(channel, &why);
    }
    if (!any_contender(channel)) {
        channel->leaving |= channel->pinned;
        fail_waiting_calls(channel);
        end_race(channel);
    }
}

static void on_dispatch(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_grpc_channel *channel = user;
    for (slv_grpc_stream *stream = channel->host.held; stream && !channel->racing;
         stream = stream->held_next) {
        if (!is_waiting(stream)) {
            continue;
        }
        slv_grpc_connection *connection = usable_connection(channel);
        if (connection) {
            start_call(stream, connection);
        } else {
            channel->racing = true;
            channel->dialled = 0;
            slv_event_raise(channel->next_turn);
        }
    }
}

void slv_grpc_channel_requeue(slv_grpc_stream *stream)
{
    slv_event_raise(channel_of(stream->host)->dispatch);
}

void slv_grpc_channel_adopt(slv_grpc_connection *connection)
{
    slv_grpc_channel *channel = channel_of(connection->host);
    size_t winner = (size_t)(connection->route - channel->routes);
    if (winner != channel->current && winner != channel->logged &&
        channel->failure.status != SLV_OK) {
        channel->logged = winner;
        slv_log_warning("going on with %s: %s", connection->remote.text, channel->failure.message);
    }
    connection->adopted = true;
    channel->current = winner;
    channel->leaving = false;
    end_race(channel);
    on_dispatch(-1, 0, channel); /* at once, so that every race that is won uses up a try */
}

static void leave(slv_grpc_channel *channel)
{
    channel->leaving = true;
    if (slv_grpc_channel_choices(&channel->host) == 1) {
        return;
    }
    for (slv_grpc_connection *open = channel->host.connections; open; open = open->next) {
        if (open->adopted) {
            open->retired = true;
            slv_event_raise(open->flush);
        }
    }
}

void slv_grpc_channel_blame(slv_grpc_connection *connection, const slv_error *why)
{
    slv_grpc_channel *channel = channel_of(connection->host);
    if (!connection->adopted) {
        note_failure(channel, why);
        slv_event_raise(channel->next_turn);
    } else if (connection->route == &channel->routes[channel->current] && !channel->racing) {
        channel->failure = *why;
        leave(channel);
    }
}

void slv_grpc_channel_move_on(slv_grpc_channel *channel)
{
    channel->pinned = false;
    end_race(channel);
    leave(channel);
    slv_event_raise(channel->dispatch);
}

void slv_grpc_channel_pin(slv_grpc_channel *channel, bool pinned)
{
    channel->pinned = pinned;
    if (channel->racing) {
        end_race(channel);
        slv_event_raise(channel->dispatch);
    }
    if (channel->leaving) {
        leave(channel);
    }
}

static slv_status add_route(slv_grpc_channel *channel, const slv_grpc_target *target,
                            slv_error *err)
{
    const char *name = target->server_name;
    if (!name || !*name) {
        name = target->address.is_unix ? "localhost" : target->address.host;
    }
    if (channel->count == SLV_GRPC_TARGETS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "over %d servers are named",
                        SLV_GRPC_TARGETS_MAX);
    }
    slv_grpc_route *route = &channel->routes[channel->count++];
    if (strlen(name) >= sizeof route->named.host) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "the TLS server name is over %zu bytes long",
                        sizeof route->named.host - 1);
    }
    route->address = target->address;
    route->named.port = target->address.port;
    memcpy(route->named.host, name, strlen(name) + 1);
    route->authority = slv_address_text(&route->named);
    return SLV_OK;
}

slv_status slv_grpc_channel_new(slv_loop *loop, const slv_grpc_channel_config *config,
                                slv_grpc_channel **channel, slv_error *err)
{
    SLV_AUTO(slv_grpc_channel_freep) slv_grpc_channel *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->host =
        slv_grpc_host_of(loop, config->tls, config->max_message_bytes, config->connect_timeout_ms);
    made->host.probe_after_ms = SLV_OR(config->probe_after_ms, DEFAULT_PROBE_AFTER_MS);
    made->host.silence_timeout_ms = SLV_OR(config->silence_timeout_ms, DEFAULT_SILENCE_TIMEOUT_MS);
    made->dispatch = event_new(slv_loop_base(loop), -1, 0, on_dispatch, made);
    made->next_turn = evtimer_new(slv_loop_base(loop), on_next_turn, made);
    if (!made->dispatch || !made->next_turn) {
        return slv_fail_memory(err);
    }
    SLV_TRY(add_route(made, &(slv_grpc_target){config->address, config->server_name}, err));
    for (size_t i = 0; i < config->fallback_count; i++) {
        SLV_TRY(add_route(made, &config->fallbacks[i], err));
    }
    *channel = SLV_TAKE(made);
    return SLV_OK;
}

void slv_grpc_channel_free(slv_grpc_channel *channel)
{
    if (channel && !channel->host.closing) {
        slv_grpc_host_close(&channel->host);
        slv_event_free(channel->dispatch);
        slv_event_free(channel->next_turn);
        free(channel);
    }
}

slv_loop *slv_grpc_channel_loop(const slv_grpc_channel *channel)
{
    return channel->host.loop;
}

slv_grpc_position slv_grpc_channel_position(const slv_grpc_channel *channel)
{
    return (slv_grpc_position){channel->current, channel->count,
                               slv_address_text(&channel->routes[channel->current].address)};
}

slv_status slv_grpc_call(slv_grpc_channel *channel, const char *path, int64_t timeout_ms,
                         slv_grpc_stream **stream, slv_error *err)
{
    return slv_grpc_call_with(channel, &(slv_grpc_head){path, .timeout_ms = timeout_ms}, stream,
                              err);
}

SLV_DEFINE_AUTO(slv_grpc_stream, slv_grpc_cancel)

slv_status slv_grpc_call_with(slv_grpc_channel *channel, const slv_grpc_head *head,
                              slv_grpc_stream **stream, slv_error *err)
{
    if (channel->host.closing) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "shutting down");
    }
    SLV_AUTO(slv_grpc_cancelp) slv_grpc_stream *made = slv_grpc_stream_new(&channel->host);
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_grpc_replay_init(&made->replay, head, err));
    slv_grpc_stream_set_deadline(made, head->timeout_ms);
    slv_grpc_connection *connection = usable_connection(channel);
    if (connection) {
        start_call(made, connection);
    } else {
        made->remote = slv_grpc_channel_position(channel).address;
        slv_grpc_channel_requeue(made);
    }
    *stream = SLV_TAKE(made);
    return SLV_OK;
}
