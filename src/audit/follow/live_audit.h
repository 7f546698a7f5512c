/* An audit without an end: each run of blocks is judged, reported and stored as one step. */
#ifndef SLV_AUDIT_FOLLOW_LIVE_AUDIT_H
#define SLV_AUDIT_FOLLOW_LIVE_AUDIT_H

#include "audit/findings/result.h"
#include "audit/follow/follow.h"
#include "audit/follow/state.h"
#include "service/metrics.h"

/* What it tells Prometheus. docs/follow.md lists it. */
typedef enum slv_follow_metric {
    SLV_METRIC_FOLLOWING,
    SLV_METRIC_PARTIAL,
    SLV_METRIC_HEIGHT,
    SLV_METRIC_TRANSACTIONS,
    SLV_METRIC_EXCUSED_WRITES,
    SLV_METRIC_SEALS,
    SLV_METRIC_EXCUSED_ENDORSEMENTS,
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

/* Start from {.config = ..., .state.lock = -1}. It must not move. */
typedef struct slv_live_audit {
    const slv_follow_config *config;
    slv_follow_state state;
    slv_follow_metrics metrics;
    slv_history history;
    slv_audit_result result;
    slv_audit_observer recorder;
    slv_audit_observer signatures;
    slv_audit *audit;
    slv_writer summary; /* of the block under way */

    uint64_t finding_count; /* each once, those of earlier runs included */
    bool partial_reported;
    bool unvalidated_reported;
    bool caught_up;
    bool replaying;    /* its notices have been given before */
    bool comparing;    /* its findings are about this run's checkpoints, and are not stored */
    slv_error failure; /* the first in reporting or storing a finding */
} slv_live_audit;

/* Opens the state, and resumes from it. */
SLV_MUST_CHECK slv_status slv_live_audit_start(slv_live_audit *live, slv_error *err);
/* Goes back to block 0 under another trust file. What the state has seen of the history stays. */
SLV_MUST_CHECK slv_status slv_live_audit_start_over(slv_live_audit *live,
                                                    const slv_follow_config *config,
                                                    slv_error *err);
void slv_live_audit_clear(slv_live_audit *live);

/* `batch` may be empty. Until the audit first reaches `peer_height`, it holds back whatever later
 * blocks could clear, so that its start finds what an audit of those blocks would. */
SLV_MUST_CHECK slv_status slv_live_audit_add(slv_live_audit *live, const slv_batch *batch,
                                             uint64_t peer_height, slv_error *err);

/* Appends a checkpoint of the blocks so far. Only once it has caught up. */
SLV_MUST_CHECK slv_status slv_live_audit_sign_checkpoint(slv_live_audit *live, slv_writer *file,
                                                         slv_error *err);
/* Once that is written: later blocks are judged by its time. */
SLV_MUST_CHECK slv_status slv_live_audit_note_checkpoint(slv_live_audit *live,
                                                         const slv_statement *statement,
                                                         slv_error *err);

#endif
