#include "net/grpc/server.h"

#include <event2/listener.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "net/grpc/internal.h"

#define DEFAULT_MAX_CONNECTIONS 512 /* under the usual limit of 1024 open files */
#define ACCEPT_RETRY_MS         1000

struct slv_grpc_server {
    slv_grpc_host host; /* first, so that a host leads back to its server */
    const slv_grpc_method *methods;
    void *user;
    size_t max_connections;
    bool was_full; /* so that a crowd is logged once */
    slv_address address;
    struct evconnlistener *listener;
    struct event *retry;
};

static const slv_grpc_method *find_method(const slv_grpc_server *server,
                                          const slv_grpc_stream *stream)
{
    for (const slv_grpc_method *method = server->methods; method->path; method++) {
        if (slv_view_is(slv_writer_view(&stream->headers.path), method->path)) {
            return method;
        }
    }
    return NULL;
}

static void refuse(slv_grpc_stream *stream, slv_status status, const char *cause)
{
    slv_error why;
    slv_error_set(&why, status, SLV_NO_HINT, "%.*s: %s",
                  SLV_SHOW(slv_writer_view(&stream->headers.path)), cause);
    slv_grpc_result result = slv_grpc_result_of(&why);
    slv_grpc_finish(stream, &result);
}

static void on_request(slv_grpc_stream *stream, slv_view request, void *user)
{
    const slv_grpc_server *server = user;
    slv_grpc_watch(stream, NULL, NULL);
    stream->method->request(stream, request, server->user);
}

static void on_no_request(slv_grpc_stream *stream, void *user)
{
    (void)user;
    refuse(stream, SLV_E_FORMAT, "the call has no request");
}

static void route(slv_grpc_stream *stream, slv_grpc_host *host)
{
    static const slv_grpc_events awaiting = {.message = on_request, .half_closed = on_no_request};
    slv_grpc_server *server = (slv_grpc_server *)host;
    stream->method = find_method(server, stream);
    if (!stream->headers.is_grpc) {
        refuse(stream, SLV_E_FORMAT, "the content type is not " SLV_GRPC_CONTENT_TYPE);
    } else if (!stream->method) {
        refuse(stream, SLV_E_UNSUPPORTED, "no such method here");
    } else if (stream->method->open) {
        stream->method->open(stream, server->user);
    } else {
        slv_grpc_watch(stream, &awaiting, server);
    }
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *from,
                      int from_len, void *user)
{
    (void)listener;
    slv_grpc_server *server = user;
    bool full = server->host.connection_count >= server->max_connections;
    if (full && !server->was_full) {
        slv_log_warning("refusing new connections: %zu are open, which is the limit",
                        server->max_connections);
    }
    server->was_full = full;
    if (full) {
        slv_fd_close(&fd);
        return;
    }
    slv_address remote = server->address.is_unix ? server->address
                                                 : slv_address_of_socket(from, (socklen_t)from_len);
    slv_error err;
    if (slv_grpc_connection_accept(&server->host, fd, &remote, &err) != SLV_OK) {
        slv_log_error("cannot take a connection: %s", err.message);
    }
}

/* Out of descriptors, the socket stays readable: without a rest the loop would spin. */
static void on_accept_failed(struct evconnlistener *listener, void *user)
{
    slv_grpc_server *server = user;
    slv_error err;
    (void)slv_error_set_errno(&err, "cannot take a connection");
    slv_log_error("%s", err.message);
    (void)evconnlistener_disable(listener);
    slv_timer_start(server->retry, ACCEPT_RETRY_MS);
}

static void on_retry(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_grpc_server *server = user;
    (void)evconnlistener_enable(server->listener);
}

static slv_status start_listening(slv_grpc_server *server, const slv_address *address,
                                  slv_error *err)
{
    struct event_base *base = slv_loop_base(server->host.loop);
    server->retry = evtimer_new(base, on_retry, server);
    if (!server->retry) {
        return slv_fail_memory(err);
    }
    int fd = -1;
    SLV_TRY(slv_address_listen(address, &fd, &server->address, err));
    server->listener = evconnlistener_new(base, on_accept, server,
                                          LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd);
    if (!server->listener) {
        slv_fd_close(&fd);
        return slv_fail_memory(err);
    }
    evconnlistener_set_error_cb(server->listener, on_accept_failed);
    return SLV_OK;
}

slv_status slv_grpc_server_new(slv_loop *loop, const slv_grpc_server_config *config,
                               slv_grpc_server **server, slv_error *err)
{
    SLV_AUTO(slv_grpc_server_freep) slv_grpc_server *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_grpc_server){
        .host = slv_grpc_host_of(loop, config->tls, config->max_message_bytes,
                                 config->handshake_timeout_ms),
        .methods = config->methods,
        .user = config->user,
        .max_connections = SLV_OR(config->max_connections, DEFAULT_MAX_CONNECTIONS),
    };
    made->host.route = route;
    SLV_TRY(start_listening(made, &config->address, err));
    *server = SLV_TAKE(made);
    return SLV_OK;
}

void slv_grpc_server_free(slv_grpc_server *server)
{
    if (!server || server->host.closing) {
        return;
    }
    if (server->listener) {
        evconnlistener_free(server->listener);
    }
    if (server->address.is_unix) {
        (void)unlink(server->address.host);
    }
    slv_event_free(server->retry);
    slv_grpc_host_close(&server->host);
    free(server);
}

const slv_address *slv_grpc_server_address(const slv_grpc_server *server)
{
    return &server->address;
}

bool slv_grpc_hash_client_certificate(const slv_grpc_stream *stream, uint8_t *hash)
{
    const SSL *session = stream->connection ? stream->connection->transport.tls : NULL;
    const X509 *certificate = session ? SSL_get0_peer_certificate(session) : NULL;
    return certificate && X509_digest(certificate, EVP_sha256(), hash, NULL) == 1;
}
