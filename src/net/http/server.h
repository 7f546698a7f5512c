/* An HTTP/1.1 server on libmicrohttpd, with one worker for each core and TLS from OpenSSL.
 * libevent 2.1's own server shows a request only once its whole body is in memory, so there a
 * caller without a token could not be refused early, nor the bytes held be bounded.
 *
 * It refuses what is beyond its limits as slv_http_respond_error does: 413 "body_too_large", and
 * 503 "overloaded" when it has too many connections or holds too many bytes. */
#ifndef SLV_NET_HTTP_SERVER_H
#define SLV_NET_HTTP_SERVER_H

#include "net/address.h"
#include "net/http/http.h"
#include "net/tls/tls.h"

/* A body up to this size is read without asking the handler. */
#define SLV_HTTP_SMALL_BODY_BYTES ((size_t)64 << 10)
/* What requests under way are given when the server stops. */
#define SLV_HTTP_DRAIN_MS 10000

typedef struct slv_http_limits {
    size_t body_bytes;
    size_t held_bytes; /* of all large bodies together */
    unsigned connections;
    int64_t idle_ms;    /* between requests */
    int64_t request_ms; /* from the first line of a request to the last byte of its response */
} slv_http_limits;

#define SLV_HTTP_DEFAULT_LIMITS                                                                    \
    ((slv_http_limits){.body_bytes = (size_t)32 << 20,                                             \
                       .held_bytes = (size_t)256 << 20,                                            \
                       .connections = 1024,                                                        \
                       .idle_ms = 60000,                                                           \
                       .request_ms = 60000})

/* Both functions are called from all workers at once. */
typedef struct slv_http_handler {
    /* Sees a request without its body, once that is known to be large. Returns false, with a
     * response, to turn it away: strangers should not get to fill the server's memory.
     * May be NULL if the limits allow no large body. */
    bool (*admit)(void *context, const slv_http_request *request, slv_http_response *response);
    void (*handle)(void *context, const slv_http_request *request, slv_http_response *response);
    void *context;
} slv_http_handler;

typedef struct slv_http_server_config {
    slv_address address;
    const slv_tls *tls;  /* needed beyond loopback; it outlives the server */
    bool nothing_secret; /* allows clear text there all the same */
    unsigned workers;    /* 0: one for each core that the process may run on */
    slv_http_limits limits;
    slv_http_handler handler;
} slv_http_server_config;

typedef struct slv_http_server slv_http_server;

/* Serves on threads of its own, until it is stopped. `*server` is set before the first request. */
SLV_MUST_CHECK slv_status slv_http_server_start(const slv_http_server_config *config,
                                                slv_http_server **server, slv_error *err);
/* Stops listening, lets the requests under way finish, and releases it. */
void slv_http_server_stop(slv_http_server *server);
SLV_DEFINE_AUTO(slv_http_server, slv_http_server_stop)

/* Goes on serving, but closes each connection after its next response. */
void slv_http_server_drain(slv_http_server *server);

const slv_address *slv_http_server_address(const slv_http_server *server);

/* What happens to clients without the handler's knowing. */
typedef enum slv_http_event {
    SLV_HTTP_OVERLOADED,
    SLV_HTTP_TOO_LARGE,
    SLV_HTTP_TIMED_OUT, /* not counting connections that were idle after a response */
    SLV_HTTP_TLS_FAILED,
    SLV_HTTP_EVENT_COUNT,
} slv_http_event;

typedef struct slv_http_stats {
    unsigned workers;
    unsigned connections;
    uint64_t counts[SLV_HTTP_EVENT_COUNT];
} slv_http_stats;

slv_http_stats slv_http_server_stats(slv_http_server *server);

#endif
