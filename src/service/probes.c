/* What every service tells its operator, without a token: /healthz, /readyz and /metrics. */
#include <stdio.h>

#include "base/log.h"
#include "service/trust_watch.h"

#define METHODS "GET, HEAD"

enum {
    READY,
    CERTIFICATE_EXPIRY,
    BUILD
};

/* Each name follows the service's prefix. */
static const slv_metric_spec gauge_specs[SLV_SERVICE_GAUGES] = {
    [READY] = {SLV_GAUGE, "ready", .help = "1 while /readyz answers 200"},
    [CERTIFICATE_EXPIRY] = {SLV_GAUGE, "certificate_expiry_timestamp_seconds",
                            .help = "When the TLS certificate in use expires; 0 without TLS"},
    [BUILD] = {SLV_GAUGE, "build_info", "Always 1", .labels = {"version"}},
};

slv_status slv_service_add_gauges(slv_service *service, slv_error *err)
{
    for (size_t i = 0; i < SLV_SERVICE_GAUGES; i++) {
        struct slv_service_gauge *gauge = &service->gauges[i];
        slv_metric_spec spec = gauge_specs[i];
        (void)snprintf(gauge->name, sizeof gauge->name, "selvage_%s_%s", service->name, spec.name);
        spec.name = gauge->name;
        SLV_TRY(slv_metrics_add(service->metrics, &spec, &gauge->metric, err));
    }
    const slv_view version = SLV_LITERAL(SLV_VERSION);
    slv_series_set(slv_metric_series(service->gauges[BUILD].metric, &version), 1);
    return SLV_OK;
}

static slv_status check_ready(slv_service *service, slv_error *err)
{
    if (service->stopping) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("use another replica"),
                        "the %s is stopping", service->name);
    }
    return service->check_ready ? service->check_ready(service->context, err) : SLV_OK;
}

static int64_t first_expiry_s(const slv_service *service)
{
    int64_t first_s = service->tls ? slv_tls_expires_s(service->tls) : 0;
    for (size_t i = 0; i < service->grpc_count; i++) {
        const slv_tls *tls = service->listener_tls[i];
        if (tls && (!first_s || slv_tls_expires_s(tls) < first_s)) {
            first_s = slv_tls_expires_s(tls);
        }
    }
    return first_s;
}

static void report_metrics(slv_service *service, slv_http_response *response)
{
    slv_series_set(slv_metric_series(service->gauges[READY].metric, NULL),
                   check_ready(service, NULL) == SLV_OK);
    slv_series_set(slv_metric_series(service->gauges[CERTIFICATE_EXPIRY].metric, NULL),
                   first_expiry_s(service));
    if (service->collect) {
        service->collect(service->context);
    }
    response->status = 200;
    response->content_type = SLV_METRICS_CONTENT_TYPE;
    slv_write_metrics(&response->body, service->metrics);
    slv_write_trust_metrics(&response->body, service);
}

bool slv_service_answer_probe(slv_service *service, const slv_http_request *request,
                              slv_http_response *response)
{
    slv_view none[2];
    bool metrics = slv_http_path_matches("/metrics", request->path, none);
    bool readiness = slv_http_path_matches("/readyz", request->path, none);
    bool report =
        service->report_path && slv_http_path_matches(service->report_path, request->path, none);
    if (!metrics && !readiness && !report &&
        !slv_http_path_matches("/healthz", request->path, none)) {
        return false;
    }
    slv_error why;
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
        slv_error_set(&why, SLV_E_USAGE, SLV_HINT("use one of those methods"),
                      "this path takes " METHODS);
        (void)snprintf(response->allow, sizeof(response->allow), METHODS);
        slv_http_respond_error(response, 405, "method_not_allowed", &why);
    } else if (metrics) {
        report_metrics(service, response);
    } else if (readiness && check_ready(service, &why) != SLV_OK) {
        slv_http_respond_error(response, 503, "not_ready", &why);
    } else {
        SLV_AUTO(slv_json_freep)
        cJSON *body =
            report ? service->report(service->context) : slv_json_pack("{s:s}", "status", "ok");
        slv_http_respond_json(response, 200, body);
    }
    return true;
}

static void handle(void *service, const slv_http_request *request, slv_http_response *response)
{
    if (!slv_service_answer_probe(service, request, response)) {
        slv_error why;
        slv_error_set(&why, SLV_E_NOT_FOUND, SLV_HINT("ask for /healthz, /readyz or /metrics"),
                      "nothing is served at %.200s", request->path);
        slv_http_respond_error(response, 404, "unknown_route", &why);
    }
}

slv_status slv_service_serve_probes(slv_service *service, slv_error *err)
{
    const slv_http_server_config config = {
        .address = *service->operations,
        .nothing_secret = true,
        .workers = 1,
        .limits = {.body_bytes = 1024, .connections = 64, .idle_ms = 120000, .request_ms = 10000},
        .handler = {.handle = handle, .context = service},
    };
    SLV_TRY(slv_http_server_start(&config, &service->operations_server, err));
    slv_log_info("operations on %s",
                 slv_address_text(slv_http_server_address(service->operations_server)).text);
    return SLV_OK;
}
