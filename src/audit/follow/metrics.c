#include "audit/follow/live_audit.h"

static const slv_metric_spec specs[SLV_FOLLOW_METRICS] = {
    [SLV_METRIC_FOLLOWING] = {SLV_GAUGE, "selvage_audit_following",
                              .help = "1 while it is connected to the peer and has caught up."},
    [SLV_METRIC_PARTIAL] = {SLV_GAUGE, "selvage_audit_partial",
                            .help = "1 once something in the ledger could not be checked."},
    [SLV_METRIC_HEIGHT] = {SLV_GAUGE, "selvage_audit_height", .help = "Blocks audited."},
    [SLV_METRIC_TRANSACTIONS] = {SLV_GAUGE, "selvage_audit_transactions",
                                 "Transactions in the whole ledger, by class.",
                                 .labels = {"class"}},
    [SLV_METRIC_EXCUSED_WRITES] = {SLV_GAUGE, "selvage_audit_excused_writes",
                                   "Writes to a protected chaincode of which no seal was required.",
                                   .labels = {"reason"}},
    [SLV_METRIC_SEALS] = {SLV_GAUGE, "selvage_audit_seals",
                          "Seals on transactions and on endorsements that passed in their turn.",
                          .labels = {"kind"}},
    [SLV_METRIC_EXCUSED_ENDORSEMENTS] =
        {SLV_GAUGE, "selvage_audit_excused_endorsements",
         .help = "Endorsements of which a rule on everything asked no seal."},
    [SLV_METRIC_FINDINGS] = {SLV_GAUGE, "selvage_audit_findings",
                             .help = "Findings in the whole ledger."},
    [SLV_METRIC_FINDINGS_BY_KIND] = {SLV_GAUGE, "selvage_audit_findings_by_kind",
                                     "The same, by kind.", .labels = {"kind"}},
    [SLV_METRIC_ACKNOWLEDGED] = {SLV_GAUGE, "selvage_audit_acknowledged_findings",
                                 .help = "Further findings, which the trust file acknowledges."},
    [SLV_METRIC_UNMATCHED] = {SLV_GAUGE, "selvage_audit_unmatched_acknowledgements",
                              .help = "Entries of the trust file that match no finding."},
    [SLV_METRIC_CHECKPOINT_HEIGHT] =
        {SLV_GAUGE, "selvage_audit_checkpoint_height",
         .help = "Blocks under the last checkpoint that this process wrote."},
    [SLV_METRIC_CHECKPOINT_TIME] = {SLV_GAUGE, "selvage_audit_checkpoint_timestamp_seconds",
                                    .help = "When it wrote that checkpoint; 0 before the first."},
    [SLV_METRIC_CHECKPOINT_FAILURES] = {SLV_COUNTER, "selvage_audit_checkpoint_failures_total",
                                        .help =
                                            "Checkpoints that were due and could not be written."},
};

slv_status slv_follow_metrics_init(slv_follow_metrics *metrics, slv_metrics *all, slv_error *err)
{
    for (slv_follow_metric i = 0; i < SLV_FOLLOW_METRICS; i++) {
        SLV_TRY(slv_metrics_add(all, &specs[i], &metrics->each[i], err));
        if (!specs[i].labels[0]) {
            (void)slv_follow_series(metrics, i, NULL); /* so that an alert sees it rise from 0 */
        }
    }
    return SLV_OK;
}

slv_series *slv_follow_series(const slv_follow_metrics *metrics, slv_follow_metric which,
                              const char *label)
{
    const slv_view value = slv_view_text(label);
    return slv_metric_series(metrics->each[which], label ? &value : NULL);
}

static void set(const slv_follow_metrics *metrics, slv_follow_metric which, const char *label,
                uint64_t value)
{
    slv_series_set(slv_follow_series(metrics, which, label), (int64_t)value);
}

void slv_follow_metrics_mirror(const slv_follow_metrics *metrics, const slv_audit_result *result)
{
    const slv_audit_counts *counts = &result->transactions;
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        set(metrics, SLV_METRIC_TRANSACTIONS, slv_seal_class_name(each), counts->by_class[each]);
    }
    set(metrics, SLV_METRIC_TRANSACTIONS, "invalid", counts->invalid);
    set(metrics, SLV_METRIC_TRANSACTIONS, "unvalidated", counts->unvalidated);
    set(metrics, SLV_METRIC_EXCUSED_WRITES, "exempt", counts->exempt_writes);
    set(metrics, SLV_METRIC_EXCUSED_WRITES, "unlisted_msp", counts->unlisted_msp_writes);
    set(metrics, SLV_METRIC_SEALS, "transaction", counts->transaction_seals);
    set(metrics, SLV_METRIC_SEALS, "endorsement", counts->endorsement_seals);
    set(metrics, SLV_METRIC_EXCUSED_ENDORSEMENTS, NULL, counts->excused_endorsements);
    set(metrics, SLV_METRIC_PARTIAL, NULL, result->partial || result->misnamed_rule);
    const slv_acknowledged *acknowledged = &result->acknowledged;
    set(metrics, SLV_METRIC_ACKNOWLEDGED, NULL, acknowledged->finding_count);
    set(metrics, SLV_METRIC_UNMATCHED, NULL,
        acknowledged->entries.count - acknowledged->matched_count);
    set(metrics, SLV_METRIC_HEIGHT, NULL, result->height);
}
