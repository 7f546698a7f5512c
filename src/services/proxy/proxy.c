#include "services/proxy/proxy.h"
#include "service/trust_watch.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "services/proxy/methods/methods.h"

enum {
    FIRST_VIEW_MS = 2000,
    TOKEN_MIN_BYTES = 16,
};

static void proxy_free(slv_proxy *proxy)
{
    slv_service_close(&proxy->service);
    slv_worker_free(proxy->for_large);
    slv_worker_free(proxy->for_newcomers);
    slv_signers_clear(&proxy->signers);
    for (size_t i = 0; i < SLV_COUNT(proxy->listeners); i++) {
        slv_writer_clear(&proxy->listeners[i].token);
        slv_writer_clear(&proxy->listeners[i].own_peer.identity);
        slv_peer_link_free(proxy->listeners[i].peer);
        slv_peer_link_free(proxy->listeners[i].orderer);
    }
    for (size_t i = 0; proxy->channels && i < proxy->config->channel_count; i++) {
        slv_proxy_channel_clear(&proxy->channels[i]);
    }
    free(proxy->channels);
    slv_key_store_close(proxy->store);
    slv_kept_seals_clear(&proxy->kept_seals);
    slv_proxy_creators_clear(&proxy->creators);
    slv_service_clear(&proxy->service);
    free(proxy);
}
SLV_DEFINE_AUTO(slv_proxy, proxy_free)

slv_status slv_proxy_find_channel(const slv_proxy *proxy, slv_view name,
                                  slv_proxy_channel **channel, slv_proxy_refusal *refusal)
{
    for (size_t i = 0; i < proxy->config->channel_count; i++) {
        if (slv_view_is(name, proxy->channels[i].trust.channel)) {
            *channel = &proxy->channels[i];
            return SLV_OK;
        }
    }
    return slv_proxy_fail(refusal, SLV_PROXY_UNKNOWN_CHANNEL, SLV_NO_HINT,
                          "the proxy has no trust file for channel '%.*s'", SLV_SHOW(name));
}

static slv_status load_channel(slv_proxy *proxy, size_t index, slv_error *err)
{
    const slv_proxy_channel_config *config = &proxy->config->channels[index];
    slv_proxy_channel *channel = &proxy->channels[index];
    SLV_TRY(slv_proxy_channel_load(channel, config, proxy->service.loop, err));
    SLV_TRY_IN(slv_proxy_config_check_node(proxy->config, &channel->profile, err), err, "%s",
               config->profile);
    for (size_t i = 0; i < index; i++) {
        if (strcmp(proxy->channels[i].trust.channel, channel->trust.channel) == 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("list each channel once"),
                            "two trust files are for channel %s", channel->trust.channel);
        }
    }
    return SLV_OK;
}

static slv_status link_to(const slv_proxy *proxy, const slv_connection *node, slv_peer_link **link,
                          slv_error *err)
{
    return node->peer ? slv_peer_link_new(proxy->service.loop, node, SLV_EMPTY, link, err) : SLV_OK;
}

static slv_status load_listener(slv_proxy *proxy, size_t index, slv_error *err)
{
    const slv_proxy_listener_config *config = &proxy->config->listeners[index];
    slv_proxy_listener *listener = &proxy->listeners[index];
    listener->proxy = proxy;
    listener->config = config;
    if (config->token_file) {
        SLV_TRY(slv_file_read_secret_line(config->token_file, &listener->token, err));
        if (listener->token.len < TOKEN_MIN_BYTES) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("make one with `openssl rand -hex 32`"),
                            "the token in %s has fewer than %d characters", config->token_file,
                            TOKEN_MIN_BYTES);
        }
    }
    if (config->tls.cert) {
        SLV_AUTO(slv_tls_freep) slv_tls *tls = NULL;
        SLV_TRY(slv_tls_server_new(&config->tls, SLV_TLS_HTTP2, &tls, err));
        SLV_TRY(slv_tls_check_dates(tls, err));
    }
    SLV_TRY(link_to(proxy, &config->peer, &listener->peer, err));
    return link_to(proxy, &config->orderer, &listener->orderer, err);
}

static slv_status load(const slv_proxy_config *config, slv_proxy **loaded, slv_error *err)
{
    slv_proxy *proxy = *loaded = calloc(1, sizeof *proxy);
    if (!proxy) {
        return slv_fail_memory(err);
    }
    proxy->config = config;
    proxy->service.name = "proxy";
    proxy->channels = calloc(config->channel_count, sizeof *proxy->channels);
    if (!proxy->channels) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_service_init(&proxy->service, err));
    for (size_t i = 0; i < config->channel_count; i++) {
        SLV_TRY(load_channel(proxy, i, err));
    }
    for (size_t i = 0; i < config->listener_count; i++) {
        SLV_TRY(load_listener(proxy, i, err));
    }
    return slv_signers_init(&proxy->signers, &config->signers, &proxy->service, err);
}

static slv_status check_ready(void *context, slv_error *err)
{
    const slv_proxy *proxy = context;
    for (size_t i = 0; i < proxy->config->channel_count; i++) {
        if (slv_key_view_read_status(proxy->channels[i].keys).failing) {
            return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the proxy's log says why"),
                            "no peer gives the blocks of %s", proxy->channels[i].trust.channel);
        }
    }
    return slv_signers_check_ready(&proxy->signers, err);
}

static void collect(void *context)
{
    const slv_proxy *proxy = context;
    for (size_t i = 0; i < proxy->config->channel_count; i++) {
        const slv_proxy_channel *channel = &proxy->channels[i];
        const slv_view name = slv_view_text(channel->trust.channel);
        const slv_key_view_status view = slv_key_view_read_status(channel->keys);
        slv_series_set(slv_metric_series(proxy->view_height, &name), (int64_t)view.height);
        slv_series_set(slv_metric_series(proxy->view_age, &name),
                       view.age_ms == INT64_MAX ? -1 : view.age_ms / 1000);
    }
    slv_signers_collect(&proxy->signers);
}

static slv_status add_metrics(slv_proxy *proxy, slv_error *err)
{
    static const slv_metric_spec view_height = {SLV_GAUGE, "selvage_proxy_view_height",
                                                "The blocks that the view of the keys has read.",
                                                .labels = {"channel"}};
    static const slv_metric_spec view_age = {
        SLV_GAUGE, "selvage_proxy_view_age_seconds",
        "Time since the peer reported a height that the view has reached; -1 before the first.",
        .labels = {"channel"}};
    slv_metrics *metrics = proxy->service.metrics;
    SLV_TRY(slv_proxy_counters_init(&proxy->counters, metrics, err));
    SLV_TRY(slv_metrics_add(metrics, &view_height, &proxy->view_height, err));
    return slv_metrics_add(metrics, &view_age, &proxy->view_age, err);
}

/* The first calls would otherwise find no orderers. A view that fails says so in the log. */
static slv_status start_views(slv_proxy *proxy, slv_error *err)
{
    SLV_TRY(slv_key_store_open(proxy->config->state, &proxy->store, err));
    for (size_t i = 0; i < proxy->config->channel_count; i++) {
        slv_proxy_channel *channel = &proxy->channels[i];
        const slv_trust_use use = {proxy->config->channels[i].trust, &channel->first_trust,
                                   &channel->trust, .view = channel->keys};
        SLV_TRY(slv_proxy_channel_start(channel, proxy->store, err));
        SLV_TRY(slv_service_watch_trust(&proxy->service, &use, err));
    }
    const int64_t until_ms = slv_clock_steady_ms() + FIRST_VIEW_MS;
    for (size_t i = 0; i < proxy->config->channel_count; i++) {
        int64_t left_ms = until_ms - slv_clock_steady_ms();
        if (left_ms <= 0 ||
            slv_key_view_await(proxy->channels[i].keys, left_ms, NULL) == SLV_E_TIMEOUT) {
            break;
        }
    }
    return SLV_OK;
}

static bool is_busy(void *proxy)
{
    return slv_proxy_calls_are_busy(proxy);
}

static void abort_work(void *proxy)
{
    slv_proxy_calls_abort(proxy);
}

slv_status slv_proxy_serve(const slv_proxy_config *config, slv_error *err)
{
    SLV_AUTO(proxy_freep) slv_proxy *proxy = NULL;
    SLV_TRY(load(config, &proxy, err));
    slv_service *service = &proxy->service;
    service->operations = config->has_operations ? &config->operations : NULL;
    service->context = proxy;
    service->check_ready = check_ready;
    service->collect = collect;
    service->is_busy = is_busy;
    service->abort_work = abort_work;
    SLV_TRY(add_metrics(proxy, err));
    SLV_TRY(slv_worker_new(service->loop, &proxy->for_large, err));
    SLV_TRY(slv_worker_new(service->loop, &proxy->for_newcomers, err));
    SLV_TRY(start_views(proxy, err));
    for (size_t i = 0; i < config->listener_count; i++) {
        const slv_grpc_server_config server = {.address = config->listeners[i].address,
                                               .methods = slv_proxy_methods(),
                                               .user = &proxy->listeners[i]};
        SLV_TRY(slv_service_add_grpc_listener(service, server, &config->listeners[i].tls, err));
    }
    return slv_service_run(service, err);
}

slv_status slv_proxy_check(const slv_proxy_config *config, slv_error *err)
{
    SLV_AUTO(proxy_freep) slv_proxy *proxy = NULL;
    SLV_TRY(load(config, &proxy, err));
    return config->state ? slv_key_store_check(config->state, err) : SLV_OK;
}
