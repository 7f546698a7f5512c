#include "net/grpc/internal.h"

/* A paused stream holds at most one window of unread bytes. The connection's window is repaid on
 * arrival, so that one paused stream never starves the others. */
#define STREAM_WINDOW_BYTES     (1 << 20)
#define CONNECTION_WINDOW_BYTES (16 << 20)
#define MAX_STREAMS             4096 /* for each connection; a client's further calls wait */

static slv_grpc_stream *stream_of(nghttp2_session *session, int32_t id)
{
    return nghttp2_session_get_stream_user_data(session, id);
}

static bool is_request(const nghttp2_frame *frame)
{
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static bool ends_stream(const nghttp2_frame *frame)
{
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           (frame->hd.flags & NGHTTP2_FLAG_END_STREAM);
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    slv_grpc_connection *connection = user;
    if (!is_request(frame)) {
        return 0;
    }
    slv_grpc_stream *stream = slv_grpc_stream_new(connection->host);
    if (!stream) {
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    }
    slv_grpc_stream_attach(stream, connection);
    stream->id = frame->hd.stream_id;
    return nghttp2_session_set_stream_user_data(session, stream->id, stream);
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_len, const uint8_t *value, size_t value_len, uint8_t flags,
                     void *user)
{
    (void)flags;
    (void)user;
    slv_grpc_stream *stream = stream_of(session, frame->hd.stream_id);
    if (stream) {
        slv_grpc_headers_add(&stream->headers, SLV_VIEW(name, name_len),
                             SLV_VIEW(value, value_len));
    }
    return 0;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *data,
                   size_t len, void *user)
{
    (void)flags;
    (void)user;
    slv_grpc_stream *stream = stream_of(session, id);
    if (!stream || !stream->host || stream->replay.bounced ||
        !stream->headers.is_grpc) { /* such as a proxy's error page */
        return nghttp2_session_consume(session, id, len);
    }
    slv_grpc_inbox_add(&stream->inbox, SLV_VIEW(data, len));
    stream->owed_bytes += len;
    slv_event_raise(stream->wake);
    return nghttp2_session_consume_connection(session, len);
}

/* A server's status ends the call, even while the client has more to send (RFC 9113, 8.1). */
static void end_other_half(nghttp2_session *session, slv_grpc_stream *stream)
{
    int ended = stream->on_server ? nghttp2_session_get_stream_remote_close(session, stream->id)
                                  : nghttp2_session_get_stream_local_close(session, stream->id);
    if (ended == 0) {
        slv_grpc_submit_reset(stream, NGHTTP2_NO_ERROR);
    }
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    slv_grpc_connection *connection = user;
    connection->greeted |= frame->hd.type == NGHTTP2_SETTINGS;
    if (frame->hd.type == NGHTTP2_GOAWAY) {
        connection->retired = true;
        connection->last_served_id = frame->goaway.last_stream_id;
    }
    slv_grpc_stream *stream = stream_of(session, frame->hd.stream_id);
    if (stream && !stream->on_server && frame->hd.type == NGHTTP2_HEADERS) {
        slv_grpc_replay_take_answer(stream);
    }
    if (!stream || stream->replay.bounced) {
        return 0;
    }
    if (frame->hd.type == NGHTTP2_HEADERS) {
        slv_grpc_stream_take_headers(stream, ends_stream(frame));
    }
    if (is_request(frame)) {
        stream->needs_route = true;
        slv_grpc_stream_set_deadline(stream, stream->headers.timeout_ms);
    }
    if (ends_stream(frame) && stream->on_server) {
        stream->needs_half_close = true;
    } else if (ends_stream(frame)) {
        stream->answered = true;
        end_other_half(session, stream);
    }
    slv_event_raise(stream->wake);
    return 0;
}

static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    (void)user;
    slv_grpc_stream *stream = stream_of(session, frame->hd.stream_id);
    if (stream && is_request(frame)) {
        stream->replay.delivered = true;
    } else if (stream && stream->on_server && ends_stream(frame)) {
        end_other_half(session, stream);
    }
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t id, uint32_t http2_code, void *user)
{
    (void)user;
    slv_grpc_stream *stream = stream_of(session, id);
    if (!stream) {
        return 0;
    }
    slv_error why;
    slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_NO_HINT, "%s broke off the call (%s)",
                  stream->remote.text, nghttp2_http2_strerror(http2_code));
    /* nghttp2 gives this code to the streams beyond a GOAWAY's last, too. */
    if (http2_code == NGHTTP2_REFUSED_STREAM && !stream->on_server &&
        !stream->headers.http_status) {
        stream->replay.delivered = false;
        if (stream->connection->last_served_id == 0) {
            slv_grpc_channel_blame(stream->connection, &why);
        }
    }
    slv_grpc_stream_detach(stream, &why);
    return 0;
}

SLV_DEFINE_AUTO(nghttp2_session_callbacks, nghttp2_session_callbacks_del)
SLV_DEFINE_AUTO(nghttp2_option, nghttp2_option_del)

static bool make_session(slv_grpc_connection *connection)
{
    SLV_AUTO(nghttp2_session_callbacks_delp) nghttp2_session_callbacks *calls = NULL;
    SLV_AUTO(nghttp2_option_delp) nghttp2_option *options = NULL;
    if (nghttp2_session_callbacks_new(&calls) != 0 || nghttp2_option_new(&options) != 0) {
        return false;
    }
    nghttp2_session_callbacks_set_on_begin_headers_callback(calls, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(calls, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(calls, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(calls, on_frame_received);
    nghttp2_session_callbacks_set_on_frame_send_callback(calls, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(calls, on_stream_closed);
    nghttp2_option_set_no_auto_window_update(options, 1);
    nghttp2_option_set_no_closed_streams(options, 1);
    if (connection->host->route) {
        return nghttp2_session_server_new2(&connection->session, calls, connection, options) == 0;
    }
    return nghttp2_session_client_new2(&connection->session, calls, connection, options) == 0;
}

slv_status slv_grpc_session_start(slv_grpc_connection *connection, slv_error *err)
{
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, STREAM_WINDOW_BYTES},
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, MAX_STREAMS},
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
    };
    bool started =
        make_session(connection) &&
        nghttp2_submit_settings(connection->session, 0, settings, SLV_COUNT(settings)) == 0 &&
        nghttp2_session_set_local_window_size(connection->session, 0, 0, CONNECTION_WINDOW_BYTES) ==
            0;
    return started ? SLV_OK : slv_fail_memory(err);
}
