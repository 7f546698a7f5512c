#include "signer/service.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/json.h"
#include "service/probes.h"
#include "signer/signer.h"

struct slv_signer_service {
    slv_signer signer;
    slv_operations operations;
    slv_http_server *server;
    atomic_bool draining;
};

static bool admit(void *context, const slv_http_request *request, slv_http_response *response)
{
    const slv_signer_service *service = context;
    return slv_signer_admit(&service->signer, request, response);
}

static void handle(void *context, const slv_http_request *request, slv_http_response *response)
{
    const slv_signer_service *service = context;
    if (!slv_operations_answer(&service->operations, request, response)) {
        slv_signer_handle(&service->signer, request, response);
    }
}

static slv_status check_ready(void *context, slv_error *err)
{
    const slv_signer_service *service = context;
    if (service->draining) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("use another replica"),
                        "the signer is stopping");
    }
    if (service->signer.log && !slv_signing_log_writable(service->signer.log)) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("check the free space"),
                        "the signing log cannot be written");
    }
    return slv_ledgers_check_holds(service->signer.ledgers, err);
}

static void collect(void *context)
{
    const slv_signer_service *service = context;
    slv_telemetry_ready(service->signer.telemetry, check_ready(context, NULL) == SLV_OK);
    slv_telemetry_collect(service->signer.telemetry, slv_http_server_stats(service->server),
                          slv_key_cache_count(service->signer.cache));
    slv_telemetry_collect_ledgers(service->signer.telemetry, service->signer.ledgers);
    if (service->signer.rollups) {
        slv_telemetry_collect_rollups(service->signer.telemetry,
                                      slv_rollups_count(service->signer.rollups));
    }
}

static slv_http_limits with_defaults(slv_http_limits given)
{
    slv_http_limits usual = SLV_HTTP_DEFAULT_LIMITS;
    return (slv_http_limits){
        .body_bytes = SLV_OR(given.body_bytes, usual.body_bytes),
        .held_bytes = SLV_OR(given.held_bytes, usual.held_bytes),
        .connections = SLV_OR(given.connections, usual.connections),
        .idle_ms = SLV_OR(given.idle_ms, usual.idle_ms),
        .request_ms = SLV_OR(given.request_ms, usual.request_ms),
    };
}

slv_status slv_signer_start(const slv_signer_config *config, slv_signer_service **service,
                            slv_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, slv_json_wipe_on_free);
    SLV_AUTO(slv_signer_stopp) slv_signer_service *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->signer = (slv_signer){.store = config->store, .log = config->log, .dev = config->dev};
    size_t cached_keys = SLV_OR(config->cached_keys, SLV_SIGNER_CACHED_KEYS);
    SLV_TRY(slv_key_cache_new(config->store, cached_keys, &made->signer.cache, err));
    SLV_TRY(slv_recent_seals_open(config->recent_seals, &made->signer.recent, err));
    SLV_TRY(slv_telemetry_new(&made->signer.telemetry, err));
    if (config->ledgers) {
        SLV_TRY(slv_ledgers_start(config->ledgers, config->store, &made->signer.ledgers, err));
    }
    if (config->rollups) {
        slv_rollups_keys keys = {config->store, made->signer.cache, config->log,
                                 made->signer.ledgers};
        SLV_TRY(slv_rollups_start(config->rollups, keys, &made->signer.rollups, err));
    }
    made->operations =
        (slv_operations){slv_telemetry_metrics(made->signer.telemetry), check_ready, collect, made};
    slv_http_server_config http = {
        .address = config->address,
        .tls = config->tls,
        .workers = config->workers,
        .limits = with_defaults(config->limits),
        .handler = {admit, handle, made},
    };
    SLV_TRY(slv_http_server_start(&http, &made->server, err));
    *service = SLV_TAKE(made);
    return SLV_OK;
}

void slv_signer_stop(slv_signer_service *service)
{
    if (service) {
        service->draining = true;
        slv_http_server_stop(service->server);
        slv_rollups_stop(service->signer.rollups);
        slv_ledgers_stop(service->signer.ledgers);
        slv_telemetry_free(service->signer.telemetry);
        slv_recent_seals_close(service->signer.recent);
        slv_key_cache_free(service->signer.cache);
        free(service);
    }
}

void slv_signer_drain(slv_signer_service *service)
{
    service->draining = true;
    slv_http_server_shed(service->server);
}

slv_status slv_signer_reload(slv_signer_service *service, slv_error *err)
{
    return slv_http_server_reload(service->server, err);
}

const slv_address *slv_signer_address(const slv_signer_service *service)
{
    return slv_http_server_address(service->server);
}
