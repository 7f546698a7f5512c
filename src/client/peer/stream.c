#include "client/peer/stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client/peer/gateway_failure.h"

struct slv_peer_stream {
    slv_grpc_channel *channel;
    slv_grpc_stream *call; /* NULL once it has ended, and `ended` then says why */
    slv_error ended;
    struct event *timer;
    struct event *wake;
    slv_writer *message; /* that is being waited for */
    bool done;           /* with waiting */
};

static void on_time(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    ((slv_peer_stream *)user)->done = true;
}

slv_status slv_peer_stream_new(slv_grpc_channel *channel, slv_peer_stream **stream, slv_error *err)
{
    slv_peer_stream *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    struct event_base *base = slv_loop_base(slv_grpc_channel_loop(channel));
    made->channel = channel;
    made->timer = evtimer_new(base, on_time, made);
    made->wake = evtimer_new(base, on_time, made);
    if (!made->timer || !made->wake) {
        slv_peer_stream_free(made);
        return slv_fail_memory(err);
    }
    slv_peer_stream_close(made);
    *stream = made;
    return SLV_OK;
}

void slv_peer_stream_free(slv_peer_stream *stream)
{
    if (stream) {
        slv_peer_stream_close(stream);
        slv_event_free(stream->timer);
        slv_event_free(stream->wake);
        free(stream);
    }
}

static void on_message(slv_grpc_stream *call, slv_view message, void *user)
{
    slv_peer_stream *stream = user;
    slv_write(SLV_TAKE(stream->message), message);
    slv_grpc_pause(call);
    stream->done = true;
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    slv_peer_stream *stream = user;
    if (slv_gateway_check_result(result, &stream->ended) == SLV_OK) {
        slv_error_set(&stream->ended, SLV_E_FORMAT, SLV_NO_HINT, "the peer sent no answer");
    }
    stream->call = NULL;
    stream->done = true;
}

slv_status slv_peer_stream_open(slv_peer_stream *stream, const char *path, slv_error *err)
{
    static const slv_grpc_events events = {.message = on_message, .closed = on_closed};
    slv_peer_stream_close(stream);
    /* This notices a connection that was closed while the loop stood still. */
    slv_loop_poll(slv_grpc_channel_loop(stream->channel));
    const slv_grpc_head head = {path, .repeatable = true};
    SLV_TRY(slv_grpc_call_with(stream->channel, &head, &stream->call, err));
    slv_grpc_watch(stream->call, &events, stream);
    slv_grpc_pause(stream->call);
    stream->done = false;
    return SLV_OK;
}

bool slv_peer_stream_is_open(const slv_peer_stream *stream)
{
    return stream->call;
}

void slv_peer_stream_send(slv_peer_stream *stream, slv_view request, bool last)
{
    if (stream->call) {
        slv_grpc_send(stream->call, request);
        if (last) {
            slv_grpc_half_close(stream->call);
        }
    }
}

void slv_peer_stream_close(slv_peer_stream *stream)
{
    slv_grpc_cancel(SLV_TAKE(stream->call));
    slv_error_set(&stream->ended, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the stream is closed");
}

slv_status slv_peer_stream_next(slv_peer_stream *stream, int64_t wait_ms, slv_writer *message,
                                bool *timed_out, slv_error *err)
{
    slv_status status = SLV_OK;
    slv_writer_truncate(message, 0);
    stream->message = message;
    if (stream->call && !stream->done) {
        slv_timer_start(stream->timer, wait_ms);
        slv_grpc_resume(stream->call);
        status = slv_loop_run_until(slv_grpc_channel_loop(stream->channel), &stream->done, err);
        evtimer_del(stream->timer);
    }
    bool arrived = !SLV_TAKE(stream->message);
    stream->done = false;
    *timed_out = !arrived && stream->call;
    if (stream->call) {
        slv_grpc_pause(stream->call);
    }
    SLV_TRY(status);
    if (!arrived && !stream->call) {
        return slv_fail(err, stream->ended.status, stream->ended.hint, "%s", stream->ended.message);
    }
    return slv_writer_check(message, err);
}

slv_status slv_peer_stream_await(slv_peer_stream *stream, int64_t timeout_ms, slv_writer *message,
                                 slv_error *err)
{
    bool timed_out;
    SLV_TRY(slv_peer_stream_next(stream, timeout_ms, message, &timed_out, err));
    if (timed_out) {
        return slv_fail(err, SLV_E_TIMEOUT, SLV_HINT("try again, or allow more time"),
                        "%s sent nothing within %" PRId64 " ms", slv_grpc_remote(stream->call),
                        timeout_ms);
    }
    return SLV_OK;
}

void slv_peer_stream_wake(slv_peer_stream *stream)
{
    slv_event_raise(stream->wake);
}
