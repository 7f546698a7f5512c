/* An audit without an end: each run of blocks is judged, reported and stored as one step. */
#ifndef SLV_AUDIT_VIGIL_H
#define SLV_AUDIT_VIGIL_H

#include "audit/follow.h"
#include "audit/follow_metrics.h"
#include "audit/follow_state.h"

/* Start from {.config = ..., .state.lock = -1}. It must not move. */
typedef struct slv_vigil {
    const slv_follow_config *config;
    slv_follow_state state;
    slv_follow_metrics metrics;
    slv_history history;
    slv_audit_result result;
    slv_audit_observer scribe;
    slv_audit_observer signatures;
    slv_audit *audit;
    slv_writer minutes; /* of the block under way */

    uint64_t finding_count; /* each once, those of earlier runs included */
    int omissions_told;
    bool caught_up;
    bool replaying;    /* its notices have been given before */
    bool comparing;    /* its findings are about this run's checkpoints, and are not stored */
    slv_error failure; /* the first in reporting or storing a finding */
} slv_vigil;

/* Opens the state, and resumes from it. */
SLV_MUST_CHECK slv_status slv_vigil_start(slv_vigil *vigil, slv_error *err);
void slv_vigil_clear(slv_vigil *vigil);

/* `batch` may be empty. Until the audit first reaches `peer_height`, it holds back whatever later
 * blocks could clear, so that its start finds what an audit of those blocks would. */
SLV_MUST_CHECK slv_status slv_vigil_add(slv_vigil *vigil, const slv_batch *batch,
                                        uint64_t peer_height, slv_error *err);

/* Appends a checkpoint of the blocks so far. Only once it has caught up. */
SLV_MUST_CHECK slv_status slv_vigil_testify(slv_vigil *vigil, slv_writer *file, slv_error *err);

#endif
