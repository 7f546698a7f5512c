#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/file.h"
#include "net/grpc/internal.h"

/* More than a TLS record, so that OpenSSL never keeps bytes back from an idle socket. */
#define CHUNK_BYTES    (32 * SLV_KIB)
#define READS_PER_TURN 16 /* then the other connections get theirs */
/* Frames that answer a client which sends and never reads. Far above three for each stream. */
#define MAX_UNSENT_FRAMES 65536

static bool is_server(const slv_grpc_connection *connection)
{
    return connection->host->route != NULL;
}

static void destroy(slv_grpc_connection *connection, const slv_error *why)
{
    nghttp2_session_del(connection->session);
    while (connection->streams) {
        slv_grpc_stream_detach(connection->streams, why);
    }
    slv_event_free(connection->readable);
    slv_event_free(connection->writable);
    slv_event_free(connection->flush);
    slv_event_free(connection->handshake_timer);
    slv_event_free(connection->silence_timer);
    slv_dial_free(connection->dial);
    slv_transport_clear(&connection->transport);
    slv_writer_clear(&connection->output);
    DL_DELETE(connection->host->connections, connection);
    connection->host->connection_count--;
    free(connection);
}

/* A client's calls report the failure. A server has none before the greeting, so it logs. */
void slv_grpc_connection_fail(slv_grpc_connection *connection, slv_log_level level, slv_error *why)
{
    const char *what = connection->greeted     ? "lost the connection with"
                       : is_server(connection) ? "dropped a connection from"
                                               : "cannot connect to";
    slv_error_prefix(why, "%s %s", what, connection->remote.text);
    why->status = SLV_E_UNAVAILABLE;
    if (is_server(connection)) {
        slv_log(level, "%s%s%s", why->message, *why->hint ? "; " : "", why->hint);
    } else if (!connection->adopted || !connection->retired) {
        slv_grpc_channel_blame(connection, why);
    }
    destroy(connection, why);
}

/* A server that dislikes our side of TLS often just hangs up. */
static void fail_hung_up(slv_grpc_connection *connection)
{
    slv_error why;
    if (connection->greeted || is_server(connection)) {
        slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_NO_HINT, "it hung up");
    } else if (connection->host->tls) {
        slv_error_set(
            &why, SLV_E_UNAVAILABLE,
            SLV_HINT("check that it speaks TLS, and whether it wants a client certificate"),
            "it hung up during the TLS handshake");
    } else {
        slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_HINT("if it speaks TLS, set its TLS CA"),
                      "it hung up without a word, as a server that expects TLS does");
    }
    slv_grpc_connection_fail(connection, SLV_LOG_DEBUG, &why);
}

/* Names the two usual mistakes. A TLS record starts with its type (21: alert, 22: handshake) and 3;
 * as an HTTP/2 frame that would be longer than any that we allow. */
static slv_status check_first_bytes(slv_view first, slv_error *err)
{
    if (slv_view_starts_with(first, SLV_LITERAL("\x15\x03")) ||
        slv_view_starts_with(first, SLV_LITERAL("\x16\x03"))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("turn TLS on at both ends, or off at both"),
                        "it speaks TLS, and this side does not");
    }
    if (memmem(first.data, first.len, "HTTP/1.", strlen("HTTP/1."))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("check the port"),
                        "it speaks HTTP/1, not gRPC");
    }
    return SLV_OK;
}

static slv_status feed_session(slv_grpc_connection *connection, slv_view bytes, slv_error *err)
{
    if (!connection->heard) {
        connection->heard = true;
        SLV_TRY(check_first_bytes(bytes, err));
    }
    ssize_t used = nghttp2_session_mem_recv(connection->session, bytes.data, bytes.len);
    if (used < 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it does not follow HTTP/2: %s",
                        nghttp2_strerror((int)used));
    }
    if (is_server(connection) &&
        nghttp2_session_get_outbound_queue_size(connection->session) > MAX_UNSENT_FRAMES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "it sends and does not read");
    }
    return SLV_OK;
}

static slv_io receive(slv_grpc_connection *connection, slv_error *err)
{
    uint8_t chunk[CHUNK_BYTES];
    slv_io io = SLV_IO_MOVED;
    for (int i = 0; i < READS_PER_TURN && io == SLV_IO_MOVED; i++) {
        size_t len = 0;
        io = slv_transport_read(&connection->transport, chunk, sizeof chunk, &len, err);
        if (io == SLV_IO_MOVED && feed_session(connection, SLV_VIEW(chunk, len), err) != SLV_OK) {
            return SLV_IO_FAILED;
        }
    }
    return io;
}

/* Gathers small frames into one write. The rest stays in the streams, where congestion shows. */
static slv_status refill_output(slv_grpc_connection *connection, slv_error *err)
{
    slv_writer_truncate(&connection->output, 0);
    connection->output_sent = 0;
    for (ssize_t len = 1; len > 0 && connection->output.len < CHUNK_BYTES;) {
        const uint8_t *frame = NULL;
        len = nghttp2_session_mem_send(connection->session, &frame);
        if (len < 0) {
            return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "HTTP/2 failed: %s",
                            nghttp2_strerror((int)len));
        }
        slv_write(&connection->output, SLV_VIEW(frame, (size_t)len));
        SLV_TRY(slv_writer_check(&connection->output, err));
    }
    return SLV_OK;
}

/* SLV_IO_MOVED when all is sent. */
static slv_io transmit(slv_grpc_connection *connection, slv_error *err)
{
    for (;;) {
        if (connection->output_sent == connection->output.len &&
            refill_output(connection, err) != SLV_OK) {
            return SLV_IO_FAILED;
        }
        slv_view rest =
            slv_view_skip(slv_writer_view(&connection->output), connection->output_sent);
        if (rest.len == 0) {
            return SLV_IO_MOVED;
        }
        size_t len = 0;
        slv_io io = slv_transport_write(&connection->transport, rest, &len, err);
        if (io != SLV_IO_MOVED) {
            return io;
        }
        connection->output_sent += len;
    }
}

/* Acts on how a read or a write came out. False if the connection is no more. */
static bool handle_io(slv_grpc_connection *connection, slv_io io, slv_error *err)
{
    if (io == SLV_IO_HUNG_UP) {
        fail_hung_up(connection);
        return false;
    }
    if (io == SLV_IO_FAILED) {
        slv_grpc_connection_fail(connection, SLV_LOG_WARNING, err);
        return false;
    }
    if (io == SLV_IO_NEEDS_WRITE) {
        (void)event_add(connection->writable, NULL);
    }
    return true;
}

static void on_flush(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_grpc_connection *connection = user;
    if (connection->dial) {
        return;
    }
    slv_error err;
    slv_io io = transmit(connection, &err);
    if (io == SLV_IO_HUNG_UP && receive(connection, &err) == SLV_IO_FAILED) {
        io = SLV_IO_FAILED; /* its last words, such as a TLS alert, say why */
    }
    if (!handle_io(connection, io, &err)) {
        return;
    }
    if (connection->adopted && connection->retired && !connection->streams) {
        slv_grpc_connection_abandon(connection);
    } else if (io == SLV_IO_MOVED && !nghttp2_session_want_read(connection->session) &&
               !nghttp2_session_want_write(connection->session)) {
        slv_error_set(&err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "%s",
                      connection->retired ? "it is going away" : "it does not follow HTTP/2");
        slv_grpc_connection_fail(connection, SLV_LOG_DEBUG, &err);
    }
}

/* The flush comes after the streams' events, so that their replies leave in the same write. */
static void on_socket(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_grpc_connection *connection = user;
    slv_error err;
    if (!handle_io(connection, receive(connection, &err), &err)) {
        return;
    }
    slv_event_raise(connection->flush);
    if (connection->adopted) {
        slv_grpc_silence_break(connection);
    } else if (!is_server(connection) && connection->greeted && !connection->retired) {
        slv_grpc_channel_adopt(connection);
    }
}

static void on_handshake_timer(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_grpc_connection *connection = user;
    if (is_server(connection) ? !connection->greeted : !connection->adopted) {
        slv_error why;
        slv_error_set(&why, SLV_E_TIMEOUT, SLV_NO_HINT, "no %s within %" PRId64 " ms",
                      connection->dial ? "answer" : "handshake",
                      connection->host->handshake_timeout_ms);
        if (connection->dial) {
            slv_dial_name_proxy(connection->dial, &why);
        }
        slv_grpc_connection_fail(connection, SLV_LOG_WARNING, &why);
    }
}

static slv_status attach_socket(slv_grpc_connection *connection, int fd, slv_error *err)
{
    const slv_grpc_host *host = connection->host;
    const char *server_name = connection->route ? connection->route->named.host : NULL;
    SLV_TRY(slv_transport_init(&connection->transport, fd, host->tls, server_name, err));
    struct event_base *base = slv_loop_base(host->loop);
    connection->readable = event_new(base, fd, EV_READ | EV_PERSIST, on_socket, connection);
    connection->writable = event_new(base, fd, EV_WRITE, on_socket, connection);
    if (!connection->readable || !connection->writable ||
        event_add(connection->readable, NULL) != 0) {
        return slv_fail_memory(err);
    }
    slv_event_raise(connection->flush);
    return SLV_OK;
}

static void on_dialled(int fd, const slv_error *failure, void *user)
{
    slv_grpc_connection *connection = user;
    slv_dial_free(SLV_TAKE(connection->dial));
    slv_error why = failure ? *failure : (slv_error){0};
    if (failure || attach_socket(connection, fd, &why) != SLV_OK) {
        slv_grpc_connection_fail(connection, SLV_LOG_WARNING, &why);
    }
}

void slv_grpc_connection_abandon(slv_grpc_connection *connection)
{
    destroy(connection, NULL);
}
SLV_DEFINE_AUTO(slv_grpc_connection, slv_grpc_connection_abandon)

/* Sets `*made` even if it fails later. */
static slv_status start(slv_grpc_host *host, const slv_address *remote, slv_grpc_connection **made,
                        slv_error *err)
{
    slv_grpc_connection *connection = *made = malloc(sizeof *connection);
    if (!connection) {
        return slv_fail_memory(err);
    }
    *connection =
        (slv_grpc_connection){.host = host, .remote = slv_address_text(remote), .transport.fd = -1};
    DL_PREPEND(host->connections, connection);
    host->connection_count++;
    struct event_base *base = slv_loop_base(host->loop);
    connection->flush = event_new(base, -1, 0, on_flush, connection);
    connection->handshake_timer = evtimer_new(base, on_handshake_timer, connection);
    connection->silence_timer = evtimer_new(base, slv_grpc_silence_on_timer, connection);
    if (!connection->flush || !connection->handshake_timer || !connection->silence_timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(connection->handshake_timer, host->handshake_timeout_ms);
    return slv_grpc_session_start(connection, err);
}

slv_status slv_grpc_connection_dial(slv_grpc_host *host, const slv_grpc_route *route,
                                    slv_error *err)
{
    SLV_AUTO(slv_grpc_connection_abandonp) slv_grpc_connection *connection = NULL;
    SLV_TRY(start(host, &route->address, &connection, err));
    connection->route = route;
    SLV_TRY(
        slv_dial_new(host->loop, &route->address, on_dialled, connection, &connection->dial, err));
    connection = NULL; /* the host has it */
    return SLV_OK;
}

slv_status slv_grpc_connection_accept(slv_grpc_host *host, int fd, const slv_address *from,
                                      slv_error *err)
{
    SLV_AUTO(slv_grpc_connection_abandonp) slv_grpc_connection *connection = NULL;
    slv_status status = start(host, from, &connection, err);
    if (status != SLV_OK) {
        slv_fd_close(&fd);
        return status;
    }
    SLV_TRY(attach_socket(connection, fd, err));
    connection = NULL; /* the host has it */
    return SLV_OK;
}

slv_grpc_host slv_grpc_host_of(slv_loop *loop, const slv_tls *tls, size_t max_message_bytes,
                               int64_t handshake_timeout_ms)
{
    return (slv_grpc_host){
        .loop = loop,
        .tls = tls,
        .max_message_bytes = SLV_OR(max_message_bytes, SLV_GRPC_MAX_MESSAGE_BYTES),
        .handshake_timeout_ms = SLV_OR(handshake_timeout_ms, SLV_GRPC_HANDSHAKE_TIMEOUT_MS),
    };
}

void slv_grpc_host_close(slv_grpc_host *host)
{
    static const slv_error why = {.status = SLV_E_UNAVAILABLE, .message = "shutting down"};
    host->closing = true;
    slv_grpc_connection *connection, *next;
    DL_FOREACH_SAFE(host->connections, connection, next)
    {
        if (connection->greeted) {
            /* What is queued, such as a last status, leaves if the socket takes it at once. */
            (void)transmit(connection, NULL);
        }
        destroy(connection, &why);
    }
    slv_grpc_result result = slv_grpc_result_of(&why);
    while (host->held) {
        slv_grpc_stream_close(host->held, &result);
    }
}
