#include "base/clock.h"
#include "net/grpc_internal.h"

/* A paused stream holds at most one window of unread bytes. The connection's window is repaid on
 * arrival, so that one paused stream never starves the others. */
#define STREAM_WINDOW_BYTES     (1 << 20)
#define CONNECTION_WINDOW_BYTES (16 << 20)
#define MAX_STREAMS             4096 /* for each connection; a client's further calls wait */

static nghttp2_nv header(const char *name, slv_view value)
{
    const uint8_t *text = value.len ? value.data : (const uint8_t *)"";
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)text, strlen(name), value.len, 0};
}

static slv_grpc_stream *stream_of(nghttp2_session *session, int32_t id)
{
    return nghttp2_session_get_stream_user_data(session, id);
}

/* Fills in up to three. */
static size_t list_trailers(const slv_grpc_trailers *trailers, nghttp2_nv *list)
{
    size_t count = 0;
    list[count++] = header("grpc-status", slv_view_text(trailers->code));
    if (trailers->message.len) {
        list[count++] = header("grpc-message", slv_writer_view(&trailers->message));
    }
    if (trailers->details.len) {
        list[count++] = header("grpc-status-details-bin", slv_writer_view(&trailers->details));
    }
    return count;
}

static ssize_t read_outbox(nghttp2_session *session, int32_t id, uint8_t *buffer, size_t size,
                           uint32_t *flags, nghttp2_data_source *source, void *user)
{
    (void)user;
    slv_grpc_stream *stream = source->ptr;
    int count = evbuffer_remove(stream->outbox, buffer, size);
    if (count < 0) {
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    }
    if (evbuffer_get_length(stream->outbox) > 0) {
        return count;
    }
    if (stream->was_congested) {
        slv_event_raise(stream->wake);
    }
    if (!stream->sent_all) {
        return count > 0 ? count : NGHTTP2_ERR_DEFERRED;
    }
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (stream->on_server) {
        nghttp2_nv list[3];
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        if (nghttp2_submit_trailer(session, id, list, list_trailers(&stream->trailers, list)) !=
            0) {
            return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
        }
    }
    return count;
}

/* With no message to send, the status goes into the headers: gRPC's "Trailers-Only". */
static void respond(slv_grpc_stream *stream)
{
    const nghttp2_data_provider body = {.source.ptr = stream, .read_callback = read_outbox};
    nghttp2_nv list[5] = {
        header(":status", stream->headers.is_grpc ? SLV_LITERAL("200") : SLV_LITERAL("415")),
        header("content-type", SLV_LITERAL(SLV_GRPC_CONTENT_TYPE)),
    };
    bool has_body = evbuffer_get_length(stream->outbox) > 0;
    size_t count = has_body ? 2 : 2 + list_trailers(&stream->trailers, &list[2]);
    stream->responding = true;
    if (nghttp2_submit_response(stream->connection->session, stream->id, list, count,
                                has_body ? &body : NULL) != 0) {
        slv_grpc_session_reset(stream, NGHTTP2_INTERNAL_ERROR);
    }
}

void slv_grpc_session_push(slv_grpc_stream *stream)
{
    if (!stream->connection) {
        return;
    }
    if (stream->on_server && !stream->responding) {
        respond(stream);
    } else { /* which fails, harmlessly, unless nghttp2 had run dry */
        (void)nghttp2_session_resume_data(stream->connection->session, stream->id);
    }
    slv_event_raise(stream->connection->flush);
}

slv_status slv_grpc_session_request(slv_grpc_stream *stream, const char *path,
                                    const char *authority, slv_error *err)
{
    slv_grpc_connection *connection = stream->connection;
    slv_grpc_timeout_string timeout = slv_grpc_timeout_text(stream->timeout_ms);
    const nghttp2_data_provider body = {.source.ptr = stream, .read_callback = read_outbox};
    const nghttp2_nv list[] = {
        header(":method", SLV_LITERAL("POST")),
        header(":scheme", connection->host->tls ? SLV_LITERAL("https") : SLV_LITERAL("http")),
        header(":path", slv_view_text(path)),
        header(":authority", slv_view_text(authority)),
        header("te", SLV_LITERAL("trailers")),
        header("content-type", SLV_LITERAL(SLV_GRPC_CONTENT_TYPE)),
        header("user-agent", SLV_LITERAL("selvage/" SLV_VERSION)),
        header("grpc-timeout", slv_view_text(timeout.text)), /* last, as it may be left out */
    };
    size_t count = stream->timeout_ms > 0 ? SLV_COUNT(list) : SLV_COUNT(list) - 1;
    stream->id = nghttp2_submit_request(connection->session, NULL, list, count, &body, stream);
    if (stream->id < 0) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a call: %s",
                        nghttp2_strerror(stream->id));
    }
    connection->retired |= nghttp2_session_get_next_stream_id(connection->session) > INT32_MAX;
    slv_event_raise(connection->flush);
    return SLV_OK;
}

void slv_grpc_session_repay(slv_grpc_stream *stream)
{
    if (stream->connection && stream->owed_bytes > 0) {
        (void)nghttp2_session_consume_stream(stream->connection->session, stream->id,
                                             stream->owed_bytes);
        stream->owed_bytes = 0;
        slv_event_raise(stream->connection->flush);
    }
}

void slv_grpc_session_reset(slv_grpc_stream *stream, uint32_t http2_code)
{
    if (stream->connection) {
        (void)nghttp2_submit_rst_stream(stream->connection->session, 0, stream->id, http2_code);
        slv_event_raise(stream->connection->flush);
    }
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

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *connection)
{
    if (!is_request(frame)) {
        return 0;
    }
    slv_grpc_stream *stream = slv_grpc_stream_new(connection);
    if (!stream) {
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    }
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
    if (!stream || !stream->host || !stream->headers.is_grpc) { /* such as a proxy's error page */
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
        slv_grpc_session_reset(stream, NGHTTP2_NO_ERROR);
    }
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    slv_grpc_connection *connection = user;
    connection->greeted |= frame->hd.type == NGHTTP2_SETTINGS;
    connection->retired |= frame->hd.type == NGHTTP2_GOAWAY;
    slv_grpc_stream *stream = stream_of(session, frame->hd.stream_id);
    if (!stream) {
        return 0;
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
    slv_grpc_stream *stream = ends_stream(frame) ? stream_of(session, frame->hd.stream_id) : NULL;
    if (stream && stream->on_server) {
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
    /* A server that sees the deadline pass first may say so with no more than a reset. */
    bool expired = stream->timeout_ms > 0 && slv_clock_steady_ms() >= stream->deadline_at_ms;
    slv_error why;
    slv_error_set(&why, expired ? SLV_E_TIMEOUT : SLV_E_UNAVAILABLE, SLV_NO_HINT,
                  "%s broke off the call (%s)", stream->remote.text,
                  expired ? "out of time" : nghttp2_http2_strerror(http2_code));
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
