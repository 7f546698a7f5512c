#include "service/probes.h"

#include <stdio.h>

#define METHODS "GET, HEAD"

static void report_health(const slv_operations *operations, slv_http_response *response)
{
    (void)operations;
    SLV_AUTO(slv_json_freep) cJSON *body = slv_json_pack("{s:s}", "status", "ok");
    slv_http_respond_json(response, 200, body);
}

static void report_readiness(const slv_operations *operations, slv_http_response *response)
{
    slv_error why = {0};
    if (operations->check_ready && operations->check_ready(operations->context, &why) != SLV_OK) {
        slv_http_respond_error(response, 503, "not_ready", &why);
    } else {
        report_health(operations, response);
    }
}

static void report_metrics(const slv_operations *operations, slv_http_response *response)
{
    if (operations->collect) {
        operations->collect(operations->context);
    }
    response->status = 200;
    response->content_type = SLV_METRICS_CONTENT_TYPE;
    slv_write_metrics(&response->body, operations->metrics);
}

static const struct {
    const char *path;
    void (*report)(const slv_operations *operations, slv_http_response *response);
} routes[] = {
    {"/healthz", report_health},
    {"/readyz", report_readiness},
    {"/metrics", report_metrics},
};

static void refuse_method(slv_http_response *response)
{
    slv_error why;
    slv_error_set(&why, SLV_E_USAGE, SLV_HINT("use one of those methods"),
                  "this path takes " METHODS);
    (void)snprintf(response->allow, sizeof(response->allow), METHODS);
    slv_http_respond_error(response, 405, "method_not_allowed", &why);
}

bool slv_operations_answer(const slv_operations *operations, const slv_http_request *request,
                           slv_http_response *response)
{
    for (size_t i = 0; i < SLV_COUNT(routes); i++) {
        slv_view none[2];
        if (!slv_http_path_matches(routes[i].path, request->path, none)) {
            continue;
        }
        if (strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0) {
            routes[i].report(operations, response);
        } else {
            refuse_method(response);
        }
        return true;
    }
    return false;
}

static void handle(void *operations, const slv_http_request *request, slv_http_response *response)
{
    if (!slv_operations_answer(operations, request, response)) {
        slv_error why;
        slv_error_set(&why, SLV_E_NOT_FOUND, SLV_HINT("ask for /healthz, /readyz or /metrics"),
                      "nothing is served at %.200s", request->path);
        slv_http_respond_error(response, 404, "unknown_route", &why);
    }
}

slv_status slv_operations_serve(slv_operations *operations, const slv_address *address,
                                slv_http_server **server, slv_error *err)
{
    slv_http_server_config config = {
        .address = *address,
        .nothing_secret = true,
        .workers = 1,
        .limits = {.body_bytes = 1024, .connections = 64, .idle_ms = 120000, .request_ms = 10000},
        .handler = {.handle = handle, .context = operations},
    };
    return slv_http_server_start(&config, server, err);
}
