/* What every service tells its operator, without a token: /healthz, /readyz and /metrics. */
#ifndef SLV_SERVICE_PROBES_H
#define SLV_SERVICE_PROBES_H

#include "net/http/server.h"
#include "service/metrics.h"

/* The functions may be NULL. They run on the server's threads, and must not wait for long. */
typedef struct slv_operations {
    const slv_metrics *metrics;
    /* Why the service should get no work now. Anyone who can connect reads the message. */
    slv_status (*check_ready)(void *context, slv_error *err);
    /* Sets the gauges, just before the metrics are written. */
    void (*collect)(void *context);
    void *context;
} slv_operations;

/* For a service that has an HTTP port already. False if the path is none of the three. */
bool slv_operations_answer(const slv_operations *operations, const slv_http_request *request,
                           slv_http_response *response);

/* Serves the three alone, on one worker, until slv_http_server_stop. `operations` outlives the
 * server. Nothing secret passes, so clear text is allowed on any address. */
SLV_MUST_CHECK slv_status slv_operations_serve(slv_operations *operations,
                                               const slv_address *address, slv_http_server **server,
                                               slv_error *err);

#endif
