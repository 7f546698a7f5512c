#include "services/proxy/counters.h"

#include "base/clock.h"
#include "base/log.h"

enum {
    QUIET_MS = 1000
};

slv_status slv_proxy_counters_init(slv_proxy_counters *counters, slv_metrics *metrics,
                                   slv_error *err)
{
    static const slv_metric_spec calls = {SLV_COUNTER, "selvage_proxy_calls_total",
                                          "Calls that have ended, by their gRPC status.",
                                          .labels = {"method", "status"}};
    static const slv_metric_spec envelopes = {
        SLV_COUNTER, "selvage_proxy_envelopes_total",
        "Envelopes that were sent on: sealed, sealed_unchecked or needs_no_seal.",
        .labels = {"channel", "outcome"}, .series_max = 1024};
    static const slv_metric_spec refusals = {SLV_COUNTER, "selvage_proxy_refusals_total",
                                             "The proxy's own refusals.", .labels = {"code"}};
    static const slv_metric_spec open_calls = {SLV_GAUGE, "selvage_proxy_open_calls",
                                               .help = "Calls under way, streams included."};
    static const slv_metric_spec seal_seconds = {
        SLV_HISTOGRAM, "selvage_proxy_seal_seconds",
        "From an envelope's arrival until it is sealed and checked.",
        .bounds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10}};
    slv_metric *open;
    slv_metric *seconds;
    SLV_TRY(slv_metrics_add(metrics, &calls, &counters->calls, err));
    SLV_TRY(slv_metrics_add(metrics, &envelopes, &counters->envelopes, err));
    SLV_TRY(slv_metrics_add(metrics, &refusals, &counters->refusals, err));
    SLV_TRY(slv_metrics_add(metrics, &open_calls, &open, err));
    SLV_TRY(slv_metrics_add(metrics, &seal_seconds, &seconds, err));
    counters->open_calls = slv_metric_series(open, NULL);
    counters->seal_seconds = slv_metric_series(seconds, NULL);
    return SLV_OK;
}

void slv_proxy_count_refusal(slv_proxy_counters *counters, const slv_proxy_refusal *refusal,
                             const char *method, const char *client)
{
    const char *code = slv_proxy_cause_describe(refusal->cause).code;
    slv_series_add(slv_metric_series(counters->refusals, SLV_LABELS(slv_view_text(code))), 1);
    int64_t now_ms = slv_clock_steady_ms();
    if (now_ms >= counters->quiet_until_ms[refusal->cause]) {
        counters->quiet_until_ms[refusal->cause] = now_ms + QUIET_MS;
        slv_log_warning("refused %s from %s (%s): %s", method, client, code, refusal->why.message);
    }
}
