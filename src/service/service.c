#include "service/service.h"

#include <signal.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/trust_watch.h"

enum {
    DRAIN_MS = 5000,
    DRAIN_STEP_MS = 20,
};

static const int signal_numbers[] = {SIGTERM, SIGINT, SIGHUP};

static bool reload_one(slv_tls *tls)
{
    slv_error why;
    if (tls && slv_tls_reload(tls, &why) != SLV_OK) {
        slv_log_error("keeping the old certificates: %s", why.message);
        return false;
    }
    return true;
}

static void reload(slv_service *service)
{
    bool all = reload_one(service->tls);
    all &= reload_one(service->upstream_tls);
    for (size_t i = 0; i < service->grpc_count; i++) {
        all &= reload_one(service->listener_tls[i]);
    }
    all &= slv_service_reload_trust(service);
    if (all) {
        slv_log_info("reloaded");
    }
}

static void on_signal(evutil_socket_t number, short what, void *user)
{
    (void)what;
    slv_service *service = user;
    if (number == SIGHUP) {
        reload(service);
    } else {
        service->stopping = true;
        slv_loop_stop(service->loop);
    }
}

slv_status slv_service_init(slv_service *service, slv_error *err)
{
    SLV_TRY(slv_loop_new(&service->loop, err));
    for (size_t i = 0; i < SLV_COUNT(signal_numbers); i++) {
        service->signals[i] =
            evsignal_new(slv_loop_base(service->loop), signal_numbers[i], on_signal, service);
        if (!service->signals[i] || event_add(service->signals[i], NULL) != 0) {
            return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot watch for signals");
        }
    }
    SLV_TRY(slv_metrics_new(&service->metrics, err));
    return slv_service_add_gauges(service, err);
}

static slv_status load_tls(const slv_tls_files *files, slv_tls_protocol protocol, slv_tls **tls,
                           slv_error *err)
{
    if (!files->ca && !files->cert && !files->key) {
        return SLV_OK;
    }
    SLV_TRY(slv_tls_server_new(files, protocol, tls, err));
    return slv_tls_check_dates(*tls, err);
}

slv_status slv_service_load_tls(slv_service *service, const slv_tls_files *files,
                                slv_tls_protocol protocol, slv_error *err)
{
    return load_tls(files, protocol, &service->tls, err);
}

slv_status slv_service_load_upstream_tls(slv_service *service, const slv_tls_files *files,
                                         slv_error *err)
{
    if (files->ca || files->cert || files->key) {
        SLV_TRY_IN(slv_tls_client_new(files, &service->upstream_tls, err), err, "upstream");
    }
    return SLV_OK;
}

static slv_status listen_grpc(slv_service *service, const slv_grpc_server_config *config,
                              slv_error *err)
{
    if (service->grpc_count == SLV_SERVICE_LISTENERS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "over %d listeners",
                        SLV_SERVICE_LISTENERS_MAX);
    }
    if (!config->tls && !slv_address_is_loopback(&config->address)) {
        slv_log_warning("other machines can reach %s, and TLS is off",
                        slv_address_text(&config->address).text);
    }
    SLV_TRY(slv_grpc_server_new(service->loop, config, &service->grpc[service->grpc_count], err));
    service->grpc_count++;
    return SLV_OK;
}

slv_status slv_service_listen_grpc(slv_service *service, const slv_address *address,
                                   const slv_grpc_method *methods, void *user, slv_error *err)
{
    const slv_grpc_server_config config = {.address = *address,
                                           .tls = service->tls,
                                           .methods = methods,
                                           .user = user,
                                           .max_connections = service->max_connections};
    return listen_grpc(service, &config, err);
}

slv_status slv_service_add_grpc_listener(slv_service *service, slv_grpc_server_config config,
                                         const slv_tls_files *files, slv_error *err)
{
    SLV_AUTO(slv_tls_freep) slv_tls *tls = NULL;
    SLV_TRY(load_tls(files, SLV_TLS_HTTP2, &tls, err));
    config.tls = tls;
    SLV_TRY(listen_grpc(service, &config, err));
    service->listener_tls[service->grpc_count - 1] = SLV_TAKE(tls);
    return SLV_OK;
}

slv_status slv_service_listen_http(slv_service *service, slv_http_server_config config,
                                   slv_error *err)
{
    config.tls = service->tls;
    return slv_http_server_start(&config, &service->http, err);
}

slv_status slv_service_open(slv_service *service, slv_error *err)
{
    if (service->operations) {
        SLV_TRY(slv_service_serve_probes(service, err));
    }
    for (size_t i = 0; i < service->grpc_count; i++) {
        slv_address_announce(slv_grpc_server_address(service->grpc[i]));
    }
    if (service->http) {
        slv_address_announce(slv_http_server_address(service->http));
    }
    return SLV_OK;
}

slv_status slv_service_run(slv_service *service, slv_error *err)
{
    SLV_TRY(slv_service_open(service, err));
    SLV_TRY(slv_loop_run(service->loop, err));

    /* A load balancer gets time to see /readyz fail. A second signal cuts that short. */
    if (service->http) {
        slv_http_server_drain(service->http);
    }
    slv_log_info("stopping");
    SLV_TRY(slv_loop_run_for(service->loop, service->drain_delay_ms, err));
    if (!service->is_busy) {
        return SLV_OK;
    }

    /* It stops at the first moment with nothing running, so that no call is cut in two. */
    int64_t deadline_ms = slv_clock_steady_ms() + DRAIN_MS;
    while (service->is_busy(service->context) && slv_clock_steady_ms() < deadline_ms) {
        SLV_TRY(slv_loop_run_for(service->loop, DRAIN_STEP_MS, err));
    }
    if (service->abort_work) {
        service->abort_work(service->context);
    }
    return slv_loop_run_for(service->loop, DRAIN_STEP_MS, err); /* sends the last results */
}

void slv_service_close(slv_service *service)
{
    service->stopping = true;
    slv_service_stop_watching_trust(service);
    slv_http_server_stop(SLV_TAKE(service->operations_server));
    slv_http_server_stop(service->http); /* its last requests may still read this field */
    service->http = NULL;
    for (size_t i = 0; i < service->grpc_count; i++) {
        slv_grpc_server_free(SLV_TAKE(service->grpc[i]));
    }
}

void slv_service_clear(slv_service *service)
{
    slv_service_close(service);
    for (size_t i = 0; i < SLV_COUNT(signal_numbers) && service->signals[i]; i++) {
        /* Blocked first, or a late signal would take the place of the exit code. */
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, signal_numbers[i]);
        pthread_sigmask(SIG_BLOCK, &one, NULL);
        slv_event_free(SLV_TAKE(service->signals[i]));
    }
    slv_service_free_trust(service);
    slv_loop_free(SLV_TAKE(service->loop));
    slv_metrics_free(SLV_TAKE(service->metrics));
    slv_tls_free(SLV_TAKE(service->tls));
    slv_tls_free(SLV_TAKE(service->upstream_tls));
    for (size_t i = 0; i < service->grpc_count; i++) {
        slv_tls_free(SLV_TAKE(service->listener_tls[i]));
    }
}
