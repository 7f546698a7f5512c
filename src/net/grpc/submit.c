#include <assert.h>

#include "net/grpc/internal.h"

#define OWN_HEADERS_MAX 8

/* Headers to send, which borrow their text. Only `count` needs to be set at first. */
typedef struct header_list {
    size_t count;
    nghttp2_nv items[OWN_HEADERS_MAX + SLV_GRPC_METADATA_MAX_BYTES / SLV_GRPC_METADATA_ENTRY_BYTES];
} header_list;

static void add(header_list *list, slv_view name, slv_view value)
{
    assert(list->count < SLV_COUNT(list->items)); /* metadata was checked when it came */
    const uint8_t *text = value.len ? value.data : (const uint8_t *)"";
    list->items[list->count++] =
        (nghttp2_nv){(uint8_t *)name.data, (uint8_t *)text, name.len, value.len, 0};
}

static void add_metadata(header_list *list, slv_view metadata)
{
    for (slv_view name, value; slv_grpc_metadata_next(&metadata, &name, &value);) {
        add(list, name, value);
    }
}

static void add_trailers(header_list *list, const slv_grpc_trailers *trailers)
{
    add(list, SLV_LITERAL("grpc-status"), slv_view_text(trailers->code));
    if (trailers->message.len) {
        add(list, SLV_LITERAL("grpc-message"), slv_writer_view(&trailers->message));
    }
    if (trailers->details.len) {
        add(list, SLV_LITERAL("grpc-status-details-bin"), slv_writer_view(&trailers->details));
    }
    add_metadata(list, slv_writer_view(&trailers->metadata));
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
    slv_grpc_replay_keep(&stream->replay, SLV_VIEW(buffer, (size_t)count));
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
        header_list list;
        list.count = 0;
        add_trailers(&list, &stream->trailers);
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        if (nghttp2_submit_trailer(session, id, list.items, list.count) != 0) {
            return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
        }
    }
    return count;
}

/* With no message to send, the status goes into the headers: gRPC's "Trailers-Only". */
void slv_grpc_submit_response(slv_grpc_stream *stream, slv_view metadata)
{
    if (!stream->connection) {
        return;
    }
    const nghttp2_data_provider body = {.source.ptr = stream, .read_callback = read_outbox};
    bool has_body = !stream->sent_all || evbuffer_get_length(stream->outbox) > 0;
    header_list list;
    list.count = 0;
    add(&list, SLV_LITERAL(":status"), slv_view_text(stream->headers.is_grpc ? "200" : "415"));
    add(&list, SLV_LITERAL("content-type"), SLV_LITERAL(SLV_GRPC_CONTENT_TYPE));
    if (has_body) {
        add_metadata(&list, metadata);
    } else {
        add_trailers(&list, &stream->trailers);
    }
    stream->responding = true;
    if (nghttp2_submit_response(stream->connection->session, stream->id, list.items, list.count,
                                has_body ? &body : NULL) != 0) {
        slv_grpc_submit_reset(stream, NGHTTP2_INTERNAL_ERROR);
    }
    slv_event_raise(stream->connection->flush);
}

void slv_grpc_submit_pending(slv_grpc_stream *stream)
{
    if (stream->on_server && !stream->responding) {
        slv_grpc_submit_response(stream, SLV_EMPTY);
    } else if (stream->connection) { /* this fails, harmlessly, unless nghttp2 had run dry */
        (void)nghttp2_session_resume_data(stream->connection->session, stream->id);
        slv_event_raise(stream->connection->flush);
    }
}

slv_status slv_grpc_submit_request(slv_grpc_stream *stream, slv_error *err)
{
    slv_grpc_connection *connection = stream->connection;
    slv_grpc_timeout_string timeout = slv_grpc_timeout_text(slv_grpc_stream_left_ms(stream));
    const nghttp2_data_provider body = {.source.ptr = stream, .read_callback = read_outbox};
    header_list list;
    list.count = 0;
    add(&list, SLV_LITERAL(":method"), SLV_LITERAL("POST"));
    add(&list, SLV_LITERAL(":scheme"), slv_view_text(connection->host->tls ? "https" : "http"));
    add(&list, SLV_LITERAL(":path"), slv_writer_view(&stream->replay.path));
    add(&list, SLV_LITERAL(":authority"), slv_view_text(connection->route->authority.text));
    add(&list, SLV_LITERAL("te"), SLV_LITERAL("trailers"));
    add(&list, SLV_LITERAL("content-type"), SLV_LITERAL(SLV_GRPC_CONTENT_TYPE));
    add(&list, SLV_LITERAL("user-agent"), SLV_LITERAL("selvage/" SLV_VERSION));
    if (stream->timeout_ms > 0) {
        add(&list, SLV_LITERAL("grpc-timeout"), slv_view_text(timeout.text));
    }
    add_metadata(&list, slv_writer_view(&stream->replay.metadata));
    stream->id =
        nghttp2_submit_request(connection->session, NULL, list.items, list.count, &body, stream);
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
