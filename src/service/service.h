/* What every service does alike: signals, listeners and their TLS, probes, metrics and the drain.
 *
 * A service fills in the first fields, and then calls, in this order: slv_service_init, what adds
 * its metrics, a listen function, slv_service_run, slv_service_close, what frees its own things,
 * and slv_service_clear. A process has one. */
#ifndef SLV_SERVICE_SERVICE_H
#define SLV_SERVICE_SERVICE_H

#include <stdatomic.h>

#include "net/grpc/server.h"
#include "net/http/server.h"
#include "service/metrics.h"

enum {
    SLV_SERVICE_GAUGES = 3,
    SLV_SERVICE_LISTENERS_MAX = 64, /* for gRPC */
};

/* Only `name` is required. */
typedef struct slv_service {
    const char *name;              /* "guard", whose metrics begin with selvage_guard_ */
    const slv_address *operations; /* a port of their own for the probes */
    int64_t drain_delay_ms;        /* for which /readyz fails before anything stops */
    size_t max_connections; /* of slv_service_listen_grpc, in place of the server's default */
    void *context;

    /* On other threads, and briefly. Anyone who can connect reads why it is not ready. */
    slv_status (*check_ready)(void *context, slv_error *err);
    void (*collect)(void *context);  /* sets gauges, just before the metrics are written */
    const char *report_path;         /* a route of its own, beside the probes, */
    cJSON *(*report)(void *context); /* and what that serves */

    /* On the loop, at a stop. Work gets a few seconds to end, and then the rest is aborted. */
    bool (*is_busy)(void *context);
    void (*abort_work)(void *context);

    /* For the service to read. SIGHUP reloads all of its TLS in place. */
    slv_loop *loop;
    slv_metrics *metrics;
    slv_tls *tls;
    slv_tls *upstream_tls;
    slv_http_server *http;
    atomic_bool stopping;

    slv_grpc_server *grpc[SLV_SERVICE_LISTENERS_MAX];
    slv_tls *listener_tls[SLV_SERVICE_LISTENERS_MAX]; /* of those that have their own */
    size_t grpc_count;
    slv_http_server *operations_server;
    struct event *signals[3];
    struct slv_trust_watch *trust_watches; /* see trust_watch.h */
    struct slv_service_gauge {
        char name[80];
        slv_metric *metric;
    } gauges[SLV_SERVICE_GAUGES];
} slv_service;

/* From here on SIGTERM and SIGINT stop the service, and no longer end the process. */
SLV_MUST_CHECK slv_status slv_service_init(slv_service *service, slv_error *err);

/* These need no slv_service_init, and do nothing if no file is named. The paths outlive the
 * service. Without the first, a listener has no TLS. */
SLV_MUST_CHECK slv_status slv_service_load_tls(slv_service *service, const slv_tls_files *files,
                                               slv_tls_protocol protocol, slv_error *err);
SLV_MUST_CHECK slv_status slv_service_load_upstream_tls(slv_service *service,
                                                        const slv_tls_files *files, slv_error *err);

SLV_MUST_CHECK slv_status slv_service_listen_grpc(slv_service *service, const slv_address *address,
                                                  const slv_grpc_method *methods, void *user,
                                                  slv_error *err);
/* For a service with several listeners, each with its own TLS or none. The paths outlive it. */
SLV_MUST_CHECK slv_status slv_service_add_grpc_listener(slv_service *service,
                                                        slv_grpc_server_config config,
                                                        const slv_tls_files *files, slv_error *err);
/* Serves at once, on threads of its own. */
SLV_MUST_CHECK slv_status slv_service_listen_http(slv_service *service,
                                                  slv_http_server_config config, slv_error *err);

/* Serves `operations`, and prints "listening on ADDRESS", the line that scripts wait for: one for
 * each listener, in the order in which they were added. */
SLV_MUST_CHECK slv_status slv_service_open(slv_service *service, slv_error *err);
/* Opens it, runs the loop until a signal, and drains. A service that has a loop of its own calls
 * slv_service_open instead, and runs ours now and then until it is `stopping`. */
SLV_MUST_CHECK slv_status slv_service_run(slv_service *service, slv_error *err);

/* Closes the listeners. After it, none of the service's functions is called. */
void slv_service_close(slv_service *service);
/* After the service's threads have ended, and what it made on the loop is freed. */
void slv_service_clear(slv_service *service);

/* Answers /healthz, /readyz and /metrics. False for any other path. */
bool slv_service_answer_probe(slv_service *service, const slv_http_request *request,
                              slv_http_response *response);

/* For service.c. */
SLV_MUST_CHECK slv_status slv_service_add_gauges(slv_service *service, slv_error *err);
SLV_MUST_CHECK slv_status slv_service_serve_probes(slv_service *service, slv_error *err);

#endif
