#include "services/signer/telemetry.h"

#include <stdlib.h>

#include "base/clock.h"

#define PREFIX "selvage_signer_"

typedef enum metric_id {
    REQUESTS,
    DURATION,
    TURNED_AWAY,
    CONNECTIONS,
    WORKERS,
    CACHED_KEYS,
    KEY_LOADS,
    BACKLOG,
    BACKLOG_AGE,
    POSTED,
    POST_FAILURES,
    STRANDED,
    ABANDONED,
    FALLBACKS,
    VIEW_HEIGHT,
    VIEW_AGE,
    VIEW_CAUGHT_UP,
    METRIC_COUNT,
} metric_id;

static const slv_metric_spec specs[METRIC_COUNT] = {
    [REQUESTS] = {SLV_COUNTER, PREFIX "requests_total", "Requests answered",
                  .labels = {"route", "outcome"}, .series_max = 1024},
    [DURATION] = {SLV_HISTOGRAM, PREFIX "request_duration_seconds",
                  "Time from a whole request to its answer", .labels = {"route"},
                  .bounds = {25e-6, 50e-6, 1e-4, 25e-5, 5e-4, 1e-3, 25e-4, 5e-3, 0.01, 0.05, 0.25,
                             1, 5}},
    [TURNED_AWAY] = {SLV_COUNTER, PREFIX "turned_away_total",
                     "Clients turned away before any route", .labels = {"reason"}},
    [CONNECTIONS] = {SLV_GAUGE, PREFIX "connections", .help = "Open connections"},
    [WORKERS] = {SLV_GAUGE, PREFIX "workers", .help = "Threads that serve requests"},
    [CACHED_KEYS] = {SLV_GAUGE, PREFIX "cached_keys", .help = "Keys held expanded"},
    [KEY_LOADS] = {SLV_COUNTER, PREFIX "key_loads_total",
                   .help = "Times that a key had to be decrypted and expanded"},
    [BACKLOG] = {SLV_GAUGE, PREFIX "rollup_backlog_seals",
                 .help = "Seals whose roll-up is in no block yet"},
    [BACKLOG_AGE] = {SLV_GAUGE, PREFIX "rollup_backlog_age_seconds",
                     .help = "How long the oldest of them has waited"},
    [POSTED] = {SLV_COUNTER, PREFIX "rollups_posted_total",
                .help = "Roll-ups that reached a valid transaction"},
    [POST_FAILURES] = {SLV_COUNTER, PREFIX "rollup_failures_total",
                       .help = "Failed tries to make or post a roll-up"},
    [STRANDED] = {SLV_GAUGE, PREFIX "rollup_stranded_seals",
                  .help = "Seals of a revoked version that wait for the key's next one"},
    [ABANDONED] = {SLV_COUNTER, PREFIX "rollup_abandoned_seals_total",
                   .help = "Seals that will never be rolled up"},
    [FALLBACKS] = {SLV_COUNTER, PREFIX "rollup_fallbacks_total", "Seals that had to be inline",
                   .labels = {"reason"}},
    [VIEW_HEIGHT] = {SLV_GAUGE, PREFIX "view_height", "Blocks of a followed channel that were read",
                     .labels = {"channel"}},
    [VIEW_AGE] = {SLV_GAUGE, PREFIX "view_age_seconds",
                  "Since it last had all of the peer's blocks, or else since the start",
                  .labels = {"channel"}},
    [VIEW_CAUGHT_UP] = {SLV_GAUGE, PREFIX "view_caught_up",
                        "1 once it has had all of the peer's blocks", .labels = {"channel"}},
};

static const char *const reasons[SLV_HTTP_EVENT_COUNT] = {
    [SLV_HTTP_OVERLOADED] = "overloaded",
    [SLV_HTTP_TOO_LARGE] = "body_too_large",
    [SLV_HTTP_TIMED_OUT] = "too_slow",
    [SLV_HTTP_TLS_FAILED] = "tls_failed",
};

struct slv_telemetry {
    slv_metric *of[METRIC_COUNT];
    int64_t started_ms;
};

/* For the metrics with one label or none. */
static slv_series *series(slv_telemetry *telemetry, metric_id id, const char *value)
{
    return slv_metric_series(telemetry->of[id], SLV_LABELS(slv_view_text(value)));
}

slv_status slv_telemetry_new(slv_metrics *metrics, slv_telemetry **telemetry, slv_error *err)
{
    slv_telemetry *made = *telemetry = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        SLV_TRY(slv_metrics_add(metrics, &specs[i], &made->of[i], err));
    }
    made->started_ms = slv_clock_steady_ms();
    return SLV_OK;
}

void slv_telemetry_request(slv_telemetry *telemetry, const char *route, const char *outcome,
                           int64_t duration_ns)
{
    const slv_view *labels = SLV_LABELS(slv_view_text(route), slv_view_text(outcome));
    slv_series_add(slv_metric_series(telemetry->of[REQUESTS], labels), 1);
    slv_series_observe(series(telemetry, DURATION, route), (double)duration_ns / 1e9);
}

void slv_telemetry_collect(slv_telemetry *telemetry, slv_http_stats http, slv_key_cache *cache,
                           slv_ledgers *ledgers, slv_rollup_service *rollups)
{
    slv_key_cache_stats keys = slv_key_cache_count(cache);
    for (size_t i = 0; i < SLV_HTTP_EVENT_COUNT; i++) {
        slv_series_set(series(telemetry, TURNED_AWAY, reasons[i]), (int64_t)http.counts[i]);
    }
    slv_series_set(series(telemetry, CONNECTIONS, NULL), http.connections);
    slv_series_set(series(telemetry, WORKERS, NULL), http.workers);
    slv_series_set(series(telemetry, CACHED_KEYS, NULL), (int64_t)keys.held);
    slv_series_set(series(telemetry, KEY_LOADS, NULL), (int64_t)keys.loads);

    slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(ledgers, i)); i++) {
        const char *channel = slv_key_view_trust(view)->channel;
        slv_key_view_status status = slv_key_view_read_status(view);
        int64_t age_ms = status.age_ms == INT64_MAX ? slv_clock_steady_ms() - telemetry->started_ms
                                                    : status.age_ms;
        slv_series_set(series(telemetry, VIEW_HEIGHT, channel), (int64_t)status.height);
        slv_series_set(series(telemetry, VIEW_AGE, channel), age_ms / 1000);
        slv_series_set(series(telemetry, VIEW_CAUGHT_UP, channel),
                       slv_ledgers_caught_up(ledgers, view));
    }

    if (!rollups) {
        return;
    }
    slv_rollups_stats stats = slv_rollups_count(rollups);
    slv_series_set(series(telemetry, BACKLOG, NULL), (int64_t)stats.backlog_seals);
    slv_series_set(series(telemetry, BACKLOG_AGE, NULL), stats.backlog_age_s);
    slv_series_set(series(telemetry, POSTED, NULL), (int64_t)stats.posted);
    slv_series_set(series(telemetry, POST_FAILURES, NULL), (int64_t)stats.failures);
    slv_series_set(series(telemetry, STRANDED, NULL), (int64_t)stats.stranded_seals);
    slv_series_set(series(telemetry, ABANDONED, NULL), (int64_t)stats.abandoned_seals);
    for (slv_fallback i = SLV_NO_FALLBACK + 1; i < SLV_FALLBACK_COUNT; i++) {
        slv_series_set(series(telemetry, FALLBACKS, slv_fallback_name(i)),
                       (int64_t)stats.fallbacks[i]);
    }
}
