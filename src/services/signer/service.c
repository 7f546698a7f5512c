#include "services/signer/service.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/thread_pool.h"
#include "service/trust_watch.h"
#include "services/signer/signer.h"

typedef struct signer_service {
    slv_service core;
    slv_signer signer;
} signer_service;

static bool admit(void *context, const slv_http_request *request, slv_http_response *response)
{
    const signer_service *service = context;
    return slv_signer_admit(&service->signer, request, response);
}

static void handle(void *context, const slv_http_request *request, slv_http_response *response)
{
    signer_service *service = context;
    if (!slv_service_answer_probe(&service->core, request, response)) {
        slv_signer_handle(&service->signer, request, response);
    }
}

static slv_status check_ready(void *context, slv_error *err)
{
    const signer_service *service = context;
    if (service->signer.log && !slv_signing_log_writable(service->signer.log)) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("check the free space"),
                        "the signing log cannot be written");
    }
    return slv_ledgers_check_holds(service->signer.ledgers, err);
}

static void collect(void *context)
{
    const signer_service *service = context;
    const slv_signer *signer = &service->signer;
    slv_telemetry_collect(signer->telemetry, slv_http_server_stats(service->core.http),
                          signer->cache, signer->ledgers, signer->rollups);
}

static void signer_service_clear(signer_service *service)
{
    slv_service_close(&service->core);
    slv_rollups_stop(service->signer.rollups);
    slv_ledgers_stop(service->signer.ledgers);
    free(service->signer.telemetry);
    slv_recent_seals_close(service->signer.recent);
    slv_key_cache_free(service->signer.cache);
    slv_service_clear(&service->core);
}

/* Whatever a reload can change, the signer reads from slv_key_view_trust. */
static slv_status watch_trust(signer_service *service, const slv_ledgers_config *followed,
                              slv_error *err)
{
    for (size_t i = 0; i < followed->count; i++) {
        const slv_trust_use use = {followed->channels[i].trust_path, followed->channels[i].trust,
                                   .view = slv_ledgers_at(service->signer.ledgers, i)};
        SLV_TRY(slv_service_watch_trust(&service->core, &use, err));
    }
    return SLV_OK;
}

slv_status slv_signer_serve(const slv_signer_config *config, slv_error *err)
{
    slv_json_wipe_on_free(); /* requests and responses hold private keys and tokens */
    SLV_AUTO(signer_service_clear)
    signer_service service = {
        .core = {"signer", .drain_delay_ms = config->drain_delay_ms, .context = &service,
                 .check_ready = check_ready, .collect = collect},
        .signer = {.store = config->store, .log = config->log, .dev = config->dev},
    };
    slv_signer *signer = &service.signer;
    SLV_TRY(slv_service_init(&service.core, err));
    SLV_TRY(slv_service_load_tls(&service.core, &config->tls, SLV_TLS_HTTP1, err));
    SLV_TRY(
        slv_keystore_add_readers(config->store, SLV_OR(config->workers, slv_core_count()), err));
    size_t cached_keys = SLV_OR(config->cached_keys, SLV_SIGNER_CACHED_KEYS);
    SLV_TRY(slv_key_cache_new(config->store, cached_keys, &signer->cache, err));
    SLV_TRY(slv_recent_seals_open(config->recent_seals, &signer->recent, err));
    SLV_TRY(slv_telemetry_new(service.core.metrics, &signer->telemetry, err));
    if (config->ledgers) {
        SLV_TRY(slv_ledgers_start(config->ledgers, config->store, &signer->ledgers, err));
        SLV_TRY(watch_trust(&service, config->ledgers, err));
    }
    if (config->rollups) {
        slv_rollups_keys keys = {config->store, signer->cache, config->log, signer->ledgers};
        SLV_TRY(slv_rollups_start(config->rollups, keys, &signer->rollups, err));
    }
    const slv_http_server_config http = {
        .address = config->address,
        .workers = config->workers,
        .limits = config->limits,
        .handler = {admit, handle, &service},
    };
    SLV_TRY(slv_service_listen_http(&service.core, http, err));
    return slv_service_run(&service.core, err);
}
