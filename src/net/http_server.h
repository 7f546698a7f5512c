/* An HTTP/1.1 server on libmicrohttpd, with one epoll worker for each core.
 *
 * It refuses what is beyond its limits as slv_http_respond_error does: 413 "body_too_large", and
 * 503 "overloaded" when it has too many connections or holds too many bytes. */
#ifndef SLV_NET_HTTP_SERVER_H
#define SLV_NET_HTTP_SERVER_H

#include "net/address.h"
#include "net/http.h"

/* A body up to this size is read without asking the handler. */
#define SLV_HTTP_SMALL_BODY_BYTES ((size_t)64 << 10)

typedef struct slv_http_limits {
    size_t body_bytes;
    size_t held_bytes; /* of all large bodies together */
    unsigned connections;
    unsigned idle_s;
} slv_http_limits;

#define SLV_HTTP_DEFAULT_LIMITS                                                                    \
    ((slv_http_limits){.body_bytes = (size_t)32 << 20,                                             \
                       .held_bytes = (size_t)256 << 20,                                            \
                       .connections = 1024,                                                        \
                       .idle_s = 60})

/* Both functions are called from all workers at once. */
typedef struct slv_http_handler {
    /* Sees a request without its body, once that is known to be large. Returns false, with a
     * response, to turn it away: strangers should not get to fill the server's memory. */
    bool (*admit)(void *context, const slv_http_request *request, slv_http_response *response);
    void (*handle)(void *context, const slv_http_request *request, slv_http_response *response);
    void *context;
} slv_http_handler;

typedef struct slv_http_server_config {
    slv_address address; /* loopback or a Unix socket */
    slv_http_limits limits;
    slv_http_handler handler;
} slv_http_server_config;

typedef struct slv_http_server slv_http_server;

/* Serves on threads of its own, until it is stopped. */
SLV_MUST_CHECK slv_status slv_http_server_start(const slv_http_server_config *config,
                                                slv_http_server **server, slv_error *err);
/* Stops listening, gives the requests under way five seconds to finish, and releases it. */
void slv_http_server_stop(slv_http_server *server);
SLV_DEFINE_AUTO(slv_http_server, slv_http_server_stop)

const slv_address *slv_http_server_address(const slv_http_server *server);

#endif
