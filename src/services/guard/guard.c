#include "services/guard/guard.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/trust_file.h"
#include "fabric/proto.h"
#include "service/trust_watch.h"
#include "services/guard/session.h"

enum {
    STEP_MS = 20,
    FIRST_VIEW_MS = 2000,
    PACKAGES_MS = 500, /* between two looks at what the organisation has approved */
};

typedef struct guard {
    const slv_guard_config *config;
    slv_service service;
    slv_key_store *state;
    slv_trust first_trusts[SLV_GUARD_CHANNELS_MAX];
    slv_trust trusts[SLV_GUARD_CHANNELS_MAX]; /* in force; they own nothing */
    slv_connection connections[SLV_GUARD_CHANNELS_MAX];
    slv_key_view *views[SLV_GUARD_CHANNELS_MAX];
    slv_packages packages;
    struct event *packages_timer;
    slv_metric *view_age;
    slv_metric *bypassed;
    slv_guard_counters counters;
    slv_sessions sessions;
} guard;

static void guard_clear(guard *g)
{
    slv_service_close(&g->service);
    slv_grpc_channel_freep(&g->sessions.upstream);
    slv_event_free(g->packages_timer);
    slv_packages_clear(&g->packages);
    for (size_t i = 0; i < SLV_COUNT(g->views); i++) {
        slv_key_view_free(g->views[i]);
        slv_connection_clear(&g->connections[i]);
        slv_trust_clear(&g->first_trusts[i]);
    }
    slv_key_store_close(g->state);
    slv_service_clear(&g->service);
}

static slv_status load_channel(guard *g, size_t index, slv_error *err)
{
    const slv_guard_channel *channel = &g->config->channels[index];
    const slv_key_view_config view = {&g->first_trusts[index], &g->connections[index],
                                      .poll_interval_ms = g->config->poll_interval_ms};
    SLV_TRY(slv_trust_file_read(channel->trust, &g->first_trusts[index], err));
    g->trusts[index] = g->first_trusts[index];
    SLV_TRY(slv_connection_read_profile(channel->profile, &g->connections[index], err));
    SLV_TRY(slv_key_view_new(&view, &g->views[index], err));
    for (size_t i = 0; i < index; i++) {
        if (strcmp(g->trusts[i].channel, g->trusts[index].channel) == 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("list each channel once"),
                            "two trust files are for channel %s", g->trusts[i].channel);
        }
    }
    return SLV_OK;
}

/* With a misspelt name the guard would say that it enforces, and refuse nothing. `next` takes the
 * place of its channel's trust file, unless it is NULL. */
static slv_status check_rules(void *user, const slv_trust *next, slv_error *err)
{
    const guard *g = user;
    const slv_guard_config *config = g->config;
    bool any = false;
    for (size_t i = 0; i < config->channel_count; i++) {
        const bool is_replaced = next && strcmp(next->channel, g->trusts[i].channel) == 0;
        const slv_trust *trust = is_replaced ? next : &g->trusts[i];
        if (slv_trust_has_rule(trust, slv_view_text(config->chaincode)) ||
            slv_trust_has_rule(trust, SLV_LITERAL(SLV_WHOLE_CHANNEL))) {
            any = true;
        } else {
            slv_log_warning("%s: no rule names the chaincode '%s', so every unsealed write passes",
                            g->trusts[i].channel, config->chaincode);
        }
    }
    if (!any && config->mode == SLV_GUARD_ENFORCE) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("spell 'chaincode' as `selvage trust show` does, or observe"),
                        "there is no rule to enforce for the chaincode '%s'", config->chaincode);
    }
    return SLV_OK;
}

static slv_status load(guard *g, slv_error *err)
{
    const slv_guard_config *config = g->config;
    SLV_TRY(slv_service_load_tls(&g->service, &config->listen.tls, SLV_TLS_HTTP2, err));
    SLV_TRY(slv_service_load_upstream_tls(&g->service, &config->upstream.tls, err));
    for (size_t i = 0; i < config->channel_count; i++) {
        SLV_TRY(load_channel(g, i, err));
    }
    return check_rules(g, NULL, err);
}

static slv_status check_views(const guard *g, slv_error *err)
{
    for (size_t i = 0; i < g->config->channel_count; i++) {
        if (slv_key_view_read_status(g->views[i]).age_ms > g->config->max_view_age_ms) {
            return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the guard's log says why"),
                            "the view of the keys on %s is stale", g->trusts[i].channel);
        }
    }
    return SLV_OK;
}

static slv_status check_ready(void *context, slv_error *err)
{
    guard *g = context;
    SLV_TRY(check_views(g, err));
    for (size_t i = 0; i < g->config->channel_count; i++) {
        if (g->packages.bypassed[i]) {
            return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the guard's log names it"),
                            "no peer has dialled the guard for the package that is approved on %s",
                            g->trusts[i].channel);
        }
    }
    return SLV_OK;
}

static void collect(void *context)
{
    guard *g = context;
    for (size_t i = 0; i < g->config->channel_count; i++) {
        const slv_view channel = slv_view_text(g->trusts[i].channel);
        int64_t age_ms = slv_key_view_read_status(g->views[i]).age_ms;
        slv_series_set(slv_metric_series(g->view_age, SLV_LABELS(channel)),
                       age_ms == INT64_MAX ? -1 : age_ms / 1000);
        slv_series_set(slv_metric_series(g->bypassed, SLV_LABELS(channel)),
                       g->packages.bypassed[i]);
    }
}

static slv_status add_metrics(guard *g, slv_error *err)
{
    static const slv_metric_spec view_age = {
        SLV_GAUGE, "selvage_guard_view_age_seconds",
        "Time since the peer reported a height that the view has reached; -1 before the first.",
        .labels = {"channel"}};
    static const slv_metric_spec bypassed = {
        SLV_GAUGE, "selvage_guard_bypassed",
        "1 while no peer has dialled the guard for the package that is approved.",
        .labels = {"channel"}};
    static const slv_metric_spec enforcing = {SLV_GAUGE, "selvage_guard_enforcing",
                                              .help = "1 in enforce mode, 0 in observe mode."};
    slv_metric *mode;
    SLV_TRY(slv_guard_counters_init(&g->counters, g->service.metrics, err));
    SLV_TRY(slv_metrics_add(g->service.metrics, &view_age, &g->view_age, err));
    SLV_TRY(slv_metrics_add(g->service.metrics, &bypassed, &g->bypassed, err));
    SLV_TRY(slv_metrics_add(g->service.metrics, &enforcing, &mode, err));
    slv_series_set(slv_metric_series(mode, NULL), g->config->mode == SLV_GUARD_ENFORCE);
    return SLV_OK;
}

static void on_packages_timer(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    guard *g = user;
    slv_packages_refresh(&g->packages);
    slv_timer_start(g->packages_timer, PACKAGES_MS);
}

/* A guard that took calls at once would refuse the first of them, for want of a view. */
static slv_status start_views(guard *g, slv_error *err)
{
    SLV_TRY(slv_key_store_open(g->config->state, &g->state, err));
    for (size_t i = 0; i < g->config->channel_count; i++) {
        SLV_TRY_IN(slv_key_view_start(g->views[i], g->state, err), err, "%s", g->config->state);
        const slv_trust_use use = {g->config->channels[i].trust,
                                   &g->first_trusts[i],
                                   &g->trusts[i],
                                   g->views[i],
                                   check_rules,
                                   g};
        SLV_TRY(slv_service_watch_trust(&g->service, &use, err));
    }
    int64_t deadline_ms = slv_clock_steady_ms() + FIRST_VIEW_MS;
    while (g->config->mode == SLV_GUARD_ENFORCE && check_views(g, NULL) != SLV_OK &&
           slv_clock_steady_ms() < deadline_ms) {
        slv_sleep_ms(STEP_MS);
    }
    g->packages.store = g->state;
    g->packages_timer = evtimer_new(slv_loop_base(g->service.loop), on_packages_timer, g);
    if (!g->packages_timer) {
        return slv_fail_memory(err);
    }
    on_packages_timer(-1, 0, g);
    return SLV_OK;
}

static slv_status look_up(void *context, size_t channel, slv_view key_id, slv_key_lookup *keys,
                          slv_error *err)
{
    return slv_key_view_lookup(((guard *)context)->views[channel], key_id, keys, err);
}

static void on_connect(slv_grpc_stream *peer, void *user)
{
    slv_session_open(user, peer);
}

static slv_status start_relaying(guard *g, slv_error *err)
{
    static const slv_grpc_method methods[] = {{SLV_CHAINCODE_CONNECT, .open = on_connect}, {0}};
    const slv_guard_config *config = g->config;
    g->sessions.policy = (slv_guard_policy){config, g->trusts, look_up, g};
    g->sessions.loop = g->service.loop;
    g->sessions.packages = &g->packages;
    g->sessions.counters = &g->counters;
    const slv_grpc_channel_config upstream = {.address = config->upstream.address,
                                              .tls = g->service.upstream_tls,
                                              .server_name = config->upstream.tls_server_name};
    SLV_TRY(slv_grpc_channel_new(g->service.loop, &upstream, &g->sessions.upstream, err));
    SLV_TRY(
        slv_service_listen_grpc(&g->service, &config->listen.address, methods, &g->sessions, err));
    slv_log_info("%s mode, for chaincode %s at %s", slv_guard_mode_name(config->mode),
                 config->chaincode, slv_address_text(&upstream.address).text);
    return SLV_OK;
}

static bool is_busy(void *context)
{
    return slv_sessions_are_busy(&((guard *)context)->sessions);
}

static void abort_work(void *context)
{
    slv_sessions_abort(&((guard *)context)->sessions);
}

slv_status slv_guard_serve(const slv_guard_config *config, slv_error *err)
{
    SLV_AUTO(guard_clear)
    guard g = {
        .config = config,
        .service = {.name = "guard",
                    .operations = config->has_operations ? &config->operations : NULL,
                    .context = &g,
                    .check_ready = check_ready,
                    .collect = collect,
                    .is_busy = is_busy,
                    .abort_work = abort_work},
        .packages = {.config = config, .views = g.views},
    };
    SLV_TRY(load(&g, err));
    SLV_TRY(slv_service_init(&g.service, err));
    SLV_TRY(add_metrics(&g, err));
    SLV_TRY(start_views(&g, err));
    SLV_TRY(start_relaying(&g, err));
    return slv_service_run(&g.service, err);
}

slv_status slv_guard_check(const slv_guard_config *config, slv_error *err)
{
    SLV_AUTO(guard_clear) guard g = {.config = config};
    SLV_TRY(load(&g, err));
    return slv_key_store_check(config->state, err);
}
