#include "services/guard/counters.h"

#include "base/log.h"
#include "fabric/certificate.h"

enum {
    QUIET_MS = 60000, /* between two lines about one caller and one code */
    CALLERS_MAX = 1024,
};

static slv_status add_unlabelled(slv_metrics *metrics, const slv_metric_spec *spec,
                                 slv_series **series, slv_error *err)
{
    slv_metric *metric;
    SLV_TRY(slv_metrics_add(metrics, spec, &metric, err));
    *series = slv_metric_series(metric, NULL);
    return SLV_OK;
}

slv_status slv_guard_counters_init(slv_guard_counters *counters, slv_metrics *metrics,
                                   slv_error *err)
{
    static const slv_metric_spec transactions = {SLV_COUNTER, "selvage_guard_transactions_total",
                                                 "Transactions that have ended.",
                                                 .labels = {"outcome"}};
    static const slv_metric_spec refusals = {
        SLV_COUNTER, "selvage_guard_refusals_total",
        "Transactions that were refused, or in observe mode would have been.",
        .labels = {"code", "msp_id", "subject"}, .series_max = CALLERS_MAX};
    static const slv_metric_spec peers = {SLV_GAUGE, "selvage_guard_peers",
                                          .help = "Peers that are connected."};
    static const slv_metric_spec running = {SLV_GAUGE, "selvage_guard_running",
                                            .help = "Transactions that the chaincode is running."};
    static const slv_metric_spec connect_failures = {
        SLV_COUNTER, "selvage_guard_connect_failures_total",
        .help = "Times that a peer dialled, and could not be joined to the chaincode."};
    SLV_TRY(slv_metrics_add(metrics, &transactions, &counters->transactions, err));
    SLV_TRY(slv_metrics_add(metrics, &refusals, &counters->refusals, err));
    SLV_TRY(add_unlabelled(metrics, &peers, &counters->peers, err));
    SLV_TRY(add_unlabelled(metrics, &running, &counters->running, err));
    return add_unlabelled(metrics, &connect_failures, &counters->connect_failures, err);
}

static const char *outcome_of(const slv_filter_report *report)
{
    if (report->refusal != SLV_CAUSE_NONE) {
        return report->failed ? "refused" : "would_refuse";
    }
    if (report->admission == SLV_ADMIT_SEALED) {
        return "sealed";
    }
    return report->admission == SLV_ADMIT_EXCUSED ? "excused" : "read_only";
}

/* With every place in use the line is dropped too: the counts still have it. */
static bool may_log(slv_guard_counters *counters, const slv_series *caller, int64_t steady_ms)
{
    size_t vacant = SLV_GUARD_RECENT_CALLERS;
    for (size_t i = 0; i < SLV_GUARD_RECENT_CALLERS; i++) {
        if (!counters->recent[i].caller || steady_ms - counters->recent[i].at_ms >= QUIET_MS) {
            vacant = i;
        } else if (counters->recent[i].caller == caller) {
            return false;
        }
    }
    if (vacant < SLV_GUARD_RECENT_CALLERS) {
        counters->recent[vacant].caller = caller;
        counters->recent[vacant].at_ms = steady_ms;
    }
    return vacant < SLV_GUARD_RECENT_CALLERS;
}

static void name_caller(slv_guard_counters *counters, const slv_filter_report *report,
                        int64_t steady_ms)
{
    slv_creator creator = {0};
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (slv_creator_parse(report->creator, &creator, NULL) == SLV_OK &&
        slv_certificate_parse(creator.certificate, &certificate, NULL) == SLV_OK) {
        slv_write_name(&subject, certificate.subject);
    }
    slv_series *caller = slv_metric_series(
        counters->refusals, SLV_LABELS(slv_view_text(slv_guard_cause_name(report->refusal)),
                                       creator.msp_id, slv_writer_view(&subject)));
    slv_series_add(caller, 1);
    if (may_log(counters, caller, steady_ms)) {
        slv_log_warning("%s '%.300s' of '%.*s': %.*s", report->failed ? "refused" : "would refuse",
                        slv_writer_text(&subject), SLV_SHOW(creator.msp_id),
                        (int)report->reason.len, (const char *)report->reason.data);
    }
}

void slv_guard_counters_count(slv_guard_counters *counters, const slv_filter_report *report,
                              int64_t steady_ms)
{
    slv_series_add(
        slv_metric_series(counters->transactions, SLV_LABELS(slv_view_text(outcome_of(report)))),
        1);
    if (report->refusal != SLV_CAUSE_NONE) {
        name_caller(counters, report, steady_ms);
    }
}
