#include "net/grpc/internal.h"

static nghttp2_nv header(const char *name, slv_view value)
{
    const uint8_t *text = value.len ? value.data : (const uint8_t *)"";
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)text, strlen(name), value.len, 0};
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
        slv_grpc_submit_reset(stream, NGHTTP2_INTERNAL_ERROR);
    }
}

void slv_grpc_submit_pending(slv_grpc_stream *stream)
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

slv_status slv_grpc_submit_request(slv_grpc_stream *stream, const char *path, const char *authority,
                                   slv_error *err)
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

void slv_grpc_submit_credit(slv_grpc_stream *stream)
{
    if (stream->connection && stream->owed_bytes > 0) {
        (void)nghttp2_session_consume_stream(stream->connection->session, stream->id,
                                             stream->owed_bytes);
        stream->owed_bytes = 0;
        slv_event_raise(stream->connection->flush);
    }
}

void slv_grpc_submit_reset(slv_grpc_stream *stream, uint32_t http2_code)
{
    if (stream->connection) {
        (void)nghttp2_submit_rst_stream(stream->connection->session, 0, stream->id, http2_code);
        slv_event_raise(stream->connection->flush);
    }
}
