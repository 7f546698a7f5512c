/* Sending a call again. A call that no server has processed is always safe to send again (RFC 9113,
 * 8.7). One that may have been is sent again only if it is repeatable, and to another target. */
#include "net/grpc/internal.h"

/* A server that has not taken up a stream accepts one window of it, and grpc-go's largest is this.
 */
#define KEPT_MAX_BYTES ((size_t)16 << 20)
#define REFUSALS_MAX   (2 * SLV_GRPC_TARGETS_MAX)

slv_status slv_grpc_replay_init(slv_grpc_replay *replay, const slv_grpc_head *head, slv_error *err)
{
    replay->repeatable = head->repeatable;
    replay->sent = evbuffer_new();
    slv_write_text(&replay->path, head->path);
    slv_write(&replay->metadata, head->metadata);
    SLV_TRY(replay->sent ? slv_writer_check(&replay->path, err) : slv_fail_memory(err));
    return slv_writer_check(&replay->metadata, err);
}

void slv_grpc_replay_forget(slv_grpc_replay *replay)
{
    if (replay->sent) {
        evbuffer_free(SLV_TAKE(replay->sent));
    }
    slv_writer_clear(&replay->path);
    slv_writer_clear(&replay->metadata);
}

void slv_grpc_replay_keep(slv_grpc_replay *replay, slv_view sent)
{
    if (replay->sent && (evbuffer_get_length(replay->sent) + sent.len > KEPT_MAX_BYTES ||
                         evbuffer_add(replay->sent, sent.data, sent.len) != 0)) {
        slv_grpc_replay_forget(replay);
    }
}

static bool may_repeat(const slv_grpc_stream *stream)
{
    const slv_grpc_replay *replay = &stream->replay;
    return replay->repeatable && replay->repeats + 1 < slv_grpc_channel_choices(stream->host);
}

static bool can_be_sent_again(const slv_grpc_stream *stream)
{
    return stream->replay.sent && stream->host && !stream->host->closing && !stream->broken;
}

void slv_grpc_replay_take_answer(slv_grpc_stream *stream)
{
    slv_error why;
    if (stream->replay.sent && slv_grpc_headers_say_unavailable(&stream->headers)) {
        slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_NO_HINT, "%s answered that it is unavailable",
                      stream->remote.text);
        slv_grpc_channel_blame(stream->connection, &why);
        stream->replay.bounced = can_be_sent_again(stream) && may_repeat(stream);
    }
    if (stream->replay.sent && stream->headers.code == SLV_GRPC_DEADLINE_EXCEEDED) {
        slv_grpc_silence_note_timeout(stream, stream->connection);
    }
    if (stream->replay.bounced) {
        slv_grpc_submit_reset(stream, NGHTTP2_CANCEL);
    } else {
        slv_grpc_replay_forget(&stream->replay);
    }
}

/* A server that ends each connection after so many calls refuses a long queue again and again. That
 * is not held against a call, as the ones ahead of it were served. */
static bool take_turn(slv_grpc_stream *stream, const slv_grpc_connection *left)
{
    slv_grpc_replay *replay = &stream->replay;
    if (!replay->delivered) {
        bool queue_moves = left->last_served_id > 0 && stream->id > left->last_served_id;
        return queue_moves || replay->refusals++ < REFUSALS_MAX;
    }
    if (!may_repeat(stream)) {
        return false;
    }
    replay->repeats++;
    return true;
}

bool slv_grpc_replay_rewind(slv_grpc_stream *stream, const slv_grpc_connection *left)
{
    slv_grpc_replay *replay = &stream->replay;
    if (!can_be_sent_again(stream) || !take_turn(stream, left) ||
        evbuffer_prepend_buffer(stream->outbox, replay->sent) != 0) {
        return false;
    }
    replay->delivered = replay->bounced = false;
    slv_grpc_headers_clear(&stream->headers);
    stream->headers = (slv_grpc_headers){0};
    slv_grpc_channel_requeue(stream);
    return true;
}
