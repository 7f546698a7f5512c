/* The parts of the HTTP server.
 *
 *   server.c      listens, counts connections, and deals them out to the workers
 *   worker.c      one thread: an event loop that drives a libmicrohttpd daemon of its own
 *   connection.c  one connection: its TLS, its deadlines and its end
 *   exchange.c    one request, from its headers to its response */
#ifndef SLV_NET_HTTP_INTERNAL_H
#define SLV_NET_HTTP_INTERNAL_H

#include <pthread.h>
#include <stdatomic.h>

#include <microhttpd.h>

#include "net/http/server.h"
#include "net/tls/bridge.h"

/* What the workers of one server share. */
typedef struct slv_http_shared {
    slv_http_limits limits;
    slv_http_handler handler;
    atomic_uint connections; /* within the limit */
    atomic_uint over_limit;  /* beyond it */
    atomic_size_t held_bytes;
    atomic_bool draining; /* each response closes its connection */
    _Atomic uint64_t counts[SLV_HTTP_EVENT_COUNT];
} slv_http_shared;

/* A connection on its way to a worker. It is already counted. */
typedef struct slv_http_accepted {
    slv_transport transport;
    bool over_limit; /* let in only to be told that the server is full */
} slv_http_accepted;

/* Each phase has a fixed time. Bytes do not renew it, so trickling them gains nothing. */
typedef enum slv_http_phase {
    SLV_HTTP_NEW,      /* until the first request line, and so through any TLS handshake */
    SLV_HTTP_BUSY,     /* from a request line until the response is out */
    SLV_HTTP_IDLE,     /* until the next request line */
    SLV_HTTP_REFUSED,  /* an early refusal is out, and the body is read and dropped */
    SLV_HTTP_EXPIRED,  /* libmicrohttpd is about to close it */
    SLV_HTTP_FLUSHING, /* it has, and the bridge sends what is left */
} slv_http_phase;

typedef struct slv_http_connection {
    struct slv_http_worker *worker;
    int fd; /* libmicrohttpd's: the client's socket, or the bridge's plain end */
    bool over_limit;
    slv_http_phase phase;
    int64_t since_ms;
    struct event *hang_up;
    bool hung_up;
    slv_tls_bridge *bridge;
    bool bridging;
    struct slv_http_connection *prev;
    struct slv_http_connection *next;
} slv_http_connection;

/* Other threads use `load` and the functions below, and nothing else. */
typedef struct slv_http_worker {
    slv_http_shared *shared;
    atomic_uint load; /* its connections */
    pthread_t thread;
    bool running;
    int inbox[2]; /* a pipe of accepted sockets; closing it tells the worker to finish */
    slv_loop *loop;
    struct event *inbox_ready;
    struct event *work;
    struct event *more_work;
    struct event *tick;
    struct event *resume;
    pthread_mutex_t woken_lock;
    slv_http_deferral *woken;
    unsigned deferred; /* suspended connections, with which libmicrohttpd cannot stop */
    struct MHD_Daemon *daemon;
    slv_http_connection *connections;
    slv_http_connection *adding; /* during MHD_add_connection */
    int64_t finish_by_ms;        /* 0 until it is told to finish */
} slv_http_worker;

SLV_MUST_CHECK slv_status slv_http_worker_start(slv_http_worker *worker, slv_http_shared *shared,
                                                slv_error *err);
void slv_http_worker_assign(slv_http_worker *worker, slv_http_accepted accepted);
/* On its own thread: sets the connection aside until the deferral is woken. */
void slv_http_worker_defer(slv_http_worker *worker, struct MHD_Connection *mhd,
                           slv_http_deferral *deferral);
/* Tells it to end when its connections have, or the time for that is up. Does not wait. */
void slv_http_worker_finish(slv_http_worker *worker);
/* Waits for that. Also releases a worker that failed to start. */
void slv_http_worker_clear(slv_http_worker *worker);

/* Closes a socket that never became a connection, and releases its slot. */
void slv_http_accepted_drop(slv_http_worker *worker, slv_http_accepted *accepted);
void slv_http_connection_open(slv_http_worker *worker, slv_http_accepted accepted);
slv_http_connection *slv_http_connection_of(struct MHD_Connection *mhd);
void slv_http_connection_enter(slv_http_connection *connection, slv_http_phase phase);
/* Ends the connection if its time is up; it may be freed. */
void slv_http_connection_check(slv_http_connection *connection, int64_t now_ms);
/* Only once libmicrohttpd has let go of it. */
void slv_http_connection_free(slv_http_connection *connection);

/* libmicrohttpd's callbacks. */
void slv_http_on_connection(void *worker, struct MHD_Connection *mhd, void **connection,
                            enum MHD_ConnectionNotificationCode event);
void *slv_http_on_request_line(void *unused, const char *target, struct MHD_Connection *mhd);
size_t slv_http_on_escaped(void *unused, struct MHD_Connection *mhd, char *text);
enum MHD_Result slv_http_on_request(void *shared, struct MHD_Connection *mhd, const char *path,
                                    const char *method, const char *version, const char *chunk,
                                    size_t *chunk_len, void **state);
void slv_http_on_finished(void *unused, struct MHD_Connection *mhd, void **state,
                          enum MHD_RequestTerminationCode reason);

#endif
