#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/clock.h"
#include "net/grpc/internal.h"
#include "net/grpc/server.h"

static const slv_grpc_events no_events = {0};

static void free_if_unused(slv_grpc_stream *stream)
{
    if (stream->host || stream->connection || stream->dispatching) {
        return;
    }
    slv_event_free(stream->wake);
    slv_event_free(stream->deadline);
    if (stream->outbox) {
        evbuffer_free(stream->outbox);
    }
    slv_grpc_headers_clear(&stream->headers);
    slv_writer_clear(&stream->first_metadata);
    slv_grpc_inbox_clear(&stream->inbox);
    slv_grpc_replay_forget(&stream->replay);
    slv_grpc_trailers_clear(&stream->trailers);
    free(stream->failure);
    free(stream);
}

static void let_go(slv_grpc_stream *stream)
{
    DL_DELETE2(stream->host->held, stream, held_prev, held_next);
    stream->host = NULL;
    stream->events = &no_events;
}

/* The first failure is the cause, and the rest are its effects. */
void slv_grpc_stream_fail(slv_grpc_stream *stream, const slv_error *why)
{
    if (stream->broken) {
        return;
    }
    stream->broken = true;
    stream->failure = malloc(sizeof *stream->failure);
    if (stream->failure) {
        *stream->failure = *why;
    }
    slv_event_raise(stream->wake);
}

static void send_status(slv_grpc_stream *stream, const slv_grpc_result *result)
{
    if (!stream->sent_all) {
        slv_grpc_trailers_set(&stream->trailers, result);
        stream->sent_all = true;
        slv_grpc_submit_pending(stream);
    }
}

/* Ends the call from this side. A server says why, unless that would wait behind its queue. */
static void break_off(slv_grpc_stream *stream, const slv_error *why)
{
    slv_grpc_stream_fail(stream, why);
    stream->abandoned = true;
    if (stream->on_server && evbuffer_get_length(stream->outbox) == 0) {
        slv_grpc_result result = slv_grpc_result_of(why);
        send_status(stream, &result);
    } else {
        slv_grpc_submit_reset(stream, NGHTTP2_CANCEL);
    }
}

void slv_grpc_stream_close(slv_grpc_stream *stream, const slv_grpc_result *result)
{
    const slv_grpc_events *events = stream->events;
    let_go(stream);
    bool nested = stream->dispatching;
    stream->dispatching = true; /* `result` may borrow from the stream */
    if (events->closed) {
        events->closed(result, stream->user);
    }
    stream->dispatching = nested;
    free_if_unused(stream);
}

/* What arrived before the other side went away is still delivered. */
static bool is_reading(const slv_grpc_stream *stream)
{
    return stream->host && !stream->paused && !stream->abandoned;
}

/* True when it has run out of whole messages, and the user wants more. */
static bool deliver_messages(slv_grpc_stream *stream)
{
    while (is_reading(stream)) {
        slv_view message;
        slv_error err;
        if (slv_grpc_inbox_take(&stream->inbox, stream->host->max_message_bytes, &message, &err) !=
            SLV_OK) {
            break_off(stream, &err);
        } else if (!message.data) {
            return true;
        } else if (stream->events->message) {
            stream->events->message(stream, message, stream->user);
        }
    }
    return false;
}

static void deliver_end(slv_grpc_stream *stream)
{
    slv_grpc_result result = {0};
    if (stream->answered) {
        result = slv_grpc_headers_result(&stream->headers);
    }
    if (result.code == SLV_GRPC_OK && !slv_grpc_inbox_is_empty(&stream->inbox)) {
        slv_error err;
        slv_error_set(&err, SLV_E_FORMAT, SLV_NO_HINT, "%s ended the call inside a message",
                      stream->remote.text);
        break_off(stream, &err);
    } else if (stream->answered) {
        slv_grpc_stream_close(stream, &result);
    } else {
        stream->needs_half_close = false;
        if (stream->events->half_closed) {
            stream->events->half_closed(stream, stream->user);
        }
    }
}

static void deliver_drained(slv_grpc_stream *stream)
{
    if (stream->was_congested && !stream->broken && evbuffer_get_length(stream->outbox) == 0) {
        stream->was_congested = false;
        if (stream->events->drained) {
            stream->events->drained(stream, stream->user);
        }
    }
}

static void deliver_failure(slv_grpc_stream *stream)
{
    static const slv_error no_memory = {.status = SLV_E_MEMORY, .message = "out of memory"};
    slv_grpc_result result = slv_grpc_result_of(stream->failure ? stream->failure : &no_memory);
    result.unprocessed = !stream->on_server && !stream->replay.delivered && !stream->replay.repeats;
    slv_grpc_stream_close(stream, &result);
}

/* Any event may let go of the stream, so each step looks again. */
static void on_wake(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_grpc_stream *stream = user;
    stream->dispatching = true;
    if (stream->needs_route && stream->host && !stream->broken) {
        stream->needs_route = false;
        stream->host->route(stream, stream->host);
    }
    if (stream->needs_headers && stream->events->headers) {
        stream->needs_headers = false;
        stream->events->headers(stream, slv_writer_view(&stream->first_metadata), stream->user);
    }
    if (deliver_messages(stream) && !stream->broken) {
        slv_grpc_submit_credit(stream);
        if (stream->answered || stream->needs_half_close) {
            deliver_end(stream);
        }
    }
    deliver_drained(stream);
    if (stream->host && stream->broken) {
        deliver_failure(stream);
    }
    stream->dispatching = false;
    free_if_unused(stream);
}

static slv_error deadline_error(const slv_grpc_stream *stream)
{
    slv_error err;
    slv_error_set(&err, SLV_E_TIMEOUT, SLV_HINT("try again, or allow more time"),
                  "the call %s %s did not end within %" PRId64 " ms",
                  stream->on_server ? "from" : "to", stream->remote.text, stream->timeout_ms);
    return err;
}

static void on_deadline(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_grpc_stream *stream = user;
    if (!stream->answered) {
        slv_error late = deadline_error(stream);
        slv_grpc_silence_note_timeout(stream, stream->connection);
        break_off(stream, &late);
    }
}

slv_grpc_stream *slv_grpc_stream_new(slv_grpc_host *host)
{
    slv_grpc_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        return NULL;
    }
    stream->wake = event_new(slv_loop_base(host->loop), -1, 0, on_wake, stream);
    stream->deadline = evtimer_new(slv_loop_base(host->loop), on_deadline, stream);
    stream->outbox = evbuffer_new();
    if (!stream->wake || !stream->deadline || !stream->outbox) {
        free_if_unused(stream);
        return NULL;
    }
    stream->on_server = host->route != NULL;
    stream->events = &no_events;
    stream->host = host;
    DL_APPEND2(host->held, stream, held_prev, held_next);
    return stream;
}

void slv_grpc_stream_attach(slv_grpc_stream *stream, slv_grpc_connection *connection)
{
    stream->remote = connection->remote;
    stream->connection = connection;
    DL_APPEND(connection->streams, stream);
}

void slv_grpc_stream_set_deadline(slv_grpc_stream *stream, int64_t timeout_ms)
{
    stream->timeout_ms = timeout_ms;
    stream->deadline_at_ms = slv_clock_steady_ms() + timeout_ms;
    if (timeout_ms > 0) {
        slv_timer_start(stream->deadline, timeout_ms);
    }
}

int64_t slv_grpc_stream_left_ms(const slv_grpc_stream *stream)
{
    if (stream->timeout_ms <= 0) {
        return 0;
    }
    int64_t left_ms = stream->deadline_at_ms - slv_clock_steady_ms();
    return left_ms > 0 ? left_ms : 1;
}

void slv_grpc_stream_take_headers(slv_grpc_stream *stream, bool last)
{
    slv_grpc_headers *headers = &stream->headers;
    slv_error err;
    if (headers->metadata_size > SLV_GRPC_METADATA_MAX_BYTES) {
        slv_error_set(&err, SLV_E_LIMIT, SLV_NO_HINT,
                      "%s sent %zu bytes of metadata; the limit is %zu", stream->remote.text,
                      headers->metadata_size, SLV_GRPC_METADATA_MAX_BYTES);
        break_off(stream, &err);
    } else if (slv_writer_check(&headers->metadata, &err) != SLV_OK) {
        break_off(stream, &err);
    } else if (!stream->on_server && !last) {
        slv_writer_clear(&stream->first_metadata);
        stream->first_metadata = headers->metadata;
        stream->needs_headers = headers->is_grpc;
        headers->metadata = (slv_writer){0};
        headers->metadata_size = 0;
    }
}

void slv_grpc_stream_detach(slv_grpc_stream *stream, const slv_error *why)
{
    slv_grpc_connection *left = SLV_TAKE(stream->connection);
    DL_DELETE(left->streams, stream);
    if (stream->host && !stream->answered) {
        /* A side that sees the deadline pass first may say so with no more than a reset. */
        bool expired = stream->timeout_ms > 0 && slv_clock_steady_ms() >= stream->deadline_at_ms;
        if (expired && !stream->broken && !stream->host->closing) {
            slv_grpc_silence_note_timeout(stream, left);
        }
        if (expired || !slv_grpc_replay_rewind(stream, left)) {
            slv_error cause = expired ? deadline_error(stream) : *why;
            slv_grpc_stream_fail(stream, &cause);
        }
    }
    free_if_unused(stream);
}

void slv_grpc_watch(slv_grpc_stream *stream, const slv_grpc_events *events, void *user)
{
    stream->events = events ? events : &no_events;
    stream->user = user;
}

slv_grpc_head slv_grpc_head_of(const slv_grpc_stream *stream)
{
    return (slv_grpc_head){stream->method->path, slv_grpc_stream_left_ms(stream),
                           .metadata = slv_writer_view(&stream->headers.metadata)};
}

void slv_grpc_send_headers(slv_grpc_stream *stream, slv_view metadata)
{
    assert(stream->on_server);
    if (!stream->responding && !stream->broken) {
        slv_grpc_submit_response(stream, metadata);
    }
}

static slv_status enqueue(slv_grpc_stream *stream, slv_view message, slv_error *err)
{
    slv_grpc_prefix prefix;
    SLV_TRY(slv_grpc_prefix_of(message.len, stream->host->max_message_bytes, &prefix, err));
    size_t queued = evbuffer_get_length(stream->outbox);
    if (queued > SLV_GRPC_MAX_QUEUED_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "%s is not reading: %zu bytes wait for it",
                        stream->remote.text, queued);
    }
    if (evbuffer_add(stream->outbox, prefix.bytes, sizeof prefix.bytes) != 0 ||
        (message.len > 0 && evbuffer_add(stream->outbox, message.data, message.len) != 0)) {
        return slv_fail_memory(err);
    }
    return SLV_OK;
}

void slv_grpc_send(slv_grpc_stream *stream, slv_view message)
{
    if (stream->broken || stream->answered) {
        return;
    }
    assert(stream->host && !stream->sent_all);
    slv_error err;
    if (enqueue(stream, message, &err) != SLV_OK) {
        break_off(stream, &err);
        return;
    }
    stream->was_congested |= slv_grpc_is_congested(stream);
    slv_grpc_submit_pending(stream);
}

bool slv_grpc_is_congested(const slv_grpc_stream *stream)
{
    return stream->broken || stream->answered ||
           evbuffer_get_length(stream->outbox) >= SLV_GRPC_CONGESTED_BYTES;
}

void slv_grpc_pause(slv_grpc_stream *stream)
{
    stream->paused = true;
}

void slv_grpc_resume(slv_grpc_stream *stream)
{
    stream->paused = false;
    slv_event_raise(stream->wake);
}

void slv_grpc_half_close(slv_grpc_stream *stream)
{
    assert(!stream->on_server);
    stream->sent_all = true;
    slv_grpc_submit_pending(stream);
}

void slv_grpc_finish(slv_grpc_stream *stream, const slv_grpc_result *result)
{
    assert(stream->on_server);
    if (!stream->broken) {
        send_status(stream, result ? result : &(slv_grpc_result){.code = SLV_GRPC_OK});
    }
    let_go(stream);
    slv_grpc_submit_credit(stream); /* or a client that is still sending might never read */
    free_if_unused(stream);
}

void slv_grpc_cancel(slv_grpc_stream *stream)
{
    if (stream) {
        slv_grpc_submit_reset(stream, NGHTTP2_CANCEL);
        let_go(stream);
        free_if_unused(stream);
    }
}

const char *slv_grpc_remote(const slv_grpc_stream *stream)
{
    return stream->remote.text;
}

bool slv_grpc_is_from_node_js(const slv_grpc_stream *stream)
{
    return stream->headers.from_node_js;
}
