/* What a following audit tells Prometheus. docs/follow.md lists it. */
#ifndef SLV_AUDIT_FOLLOW_METRICS_H
#define SLV_AUDIT_FOLLOW_METRICS_H

#include "audit/findings/result.h"
#include "service/metrics.h"

typedef enum slv_follow_metric {
    SLV_METRIC_FOLLOWING,
    SLV_METRIC_PARTIAL,
    SLV_METRIC_HEIGHT,
    SLV_METRIC_TRANSACTIONS,
    SLV_METRIC_EXCUSED_WRITES,
    SLV_METRIC_FINDINGS,
    SLV_METRIC_FINDINGS_BY_KIND,
    SLV_METRIC_ACKNOWLEDGED,
    SLV_METRIC_UNMATCHED,
    SLV_METRIC_CHECKPOINT_HEIGHT,
    SLV_METRIC_CHECKPOINT_TIME,
    SLV_METRIC_CHECKPOINT_FAILURES,
    SLV_FOLLOW_METRICS,
} slv_follow_metric;

typedef struct slv_follow_metrics {
    slv_metric *each[SLV_FOLLOW_METRICS];
} slv_follow_metrics;

SLV_MUST_CHECK slv_status slv_follow_metrics_init(slv_follow_metrics *metrics, slv_metrics *all,
                                                  slv_error *err);

/* `label` is NULL for a metric that has none. */
slv_series *slv_follow_series(const slv_follow_metrics *metrics, slv_follow_metric which,
                              const char *label);
void slv_follow_metrics_mirror(const slv_follow_metrics *metrics, const slv_audit_result *result);

#endif
