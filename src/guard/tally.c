#include "guard/tally.h"

#include "base/log.h"
#include "fabric/certificate.h"

enum {
    QUIET_MS = 60000, /* between two lines about one caller and one code */
    CALLERS_MAX = 1024,
};

slv_status slv_tally_init(slv_tally *tally, slv_metrics *metrics, slv_error *err)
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
    SLV_TRY(slv_metrics_add(metrics, &transactions, &tally->transactions, err));
    SLV_TRY(slv_metrics_add(metrics, &refusals, &tally->refusals, err));
    SLV_TRY(slv_metrics_add(metrics, &peers, &tally->peers, err));
    SLV_TRY(slv_metrics_add(metrics, &running, &tally->running, err));
    SLV_TRY(slv_metrics_add(metrics, &connect_failures, &tally->connect_failures, err));
    slv_tally_connect_failures(tally, 0);
    slv_tally_peers(tally, 0);
    slv_tally_running(tally, 0);
    return SLV_OK;
}

static const char *outcome_of(const slv_relay_report *report)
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
static bool may_log(slv_tally *tally, const slv_series *caller, int64_t steady_ms)
{
    size_t vacant = SLV_TALLY_RECENT;
    for (size_t i = 0; i < SLV_TALLY_RECENT; i++) {
        if (!tally->recent[i].caller || steady_ms - tally->recent[i].at_ms >= QUIET_MS) {
            vacant = i;
        } else if (tally->recent[i].caller == caller) {
            return false;
        }
    }
    if (vacant < SLV_TALLY_RECENT) {
        tally->recent[vacant].caller = caller;
        tally->recent[vacant].at_ms = steady_ms;
    }
    return vacant < SLV_TALLY_RECENT;
}

static void name_caller(slv_tally *tally, const slv_relay_report *report, int64_t steady_ms)
{
    slv_creator creator = {0};
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (slv_creator_parse(report->creator, &creator, NULL) == SLV_OK &&
        slv_certificate_parse(creator.certificate, &certificate, NULL) == SLV_OK) {
        slv_write_name(&subject, certificate.subject);
    }
    slv_series *caller = slv_metric_series(
        tally->refusals, SLV_LABELS(slv_view_text(slv_guard_cause_name(report->refusal)),
                                    creator.msp_id, slv_writer_view(&subject)));
    slv_series_add(caller, 1);
    if (may_log(tally, caller, steady_ms)) {
        slv_log_warning("%s '%.300s' of '%.*s': %.*s", report->failed ? "refused" : "would refuse",
                        slv_writer_text(&subject), SLV_SHOW(creator.msp_id),
                        (int)report->reason.len, (const char *)report->reason.data);
    }
}

void slv_tally_count(slv_tally *tally, const slv_relay_report *report, int64_t steady_ms)
{
    slv_series_add(
        slv_metric_series(tally->transactions, SLV_LABELS(slv_view_text(outcome_of(report)))), 1);
    if (report->refusal != SLV_CAUSE_NONE) {
        name_caller(tally, report, steady_ms);
    }
}

void slv_tally_connect_failures(const slv_tally *tally, int64_t more)
{
    slv_series_add(slv_metric_series(tally->connect_failures, NULL), more);
}

void slv_tally_peers(const slv_tally *tally, int64_t change)
{
    slv_series_add(slv_metric_series(tally->peers, NULL), change);
}

void slv_tally_running(const slv_tally *tally, int64_t change)
{
    slv_series_add(slv_metric_series(tally->running, NULL), change);
}
