/* The gate's refusals, and those that it would have made: their words, and who got them. */
#ifndef SLV_SERVICES_GATE_REFUSALS_H
#define SLV_SERVICES_GATE_REFUSALS_H

#include <pthread.h>

#include "base/json.h"
#include "evidence/rules/gate_admission.h"
#include "fabric/broadcast.h"
#include "service/metrics.h"
#include "service/refusal.h"

#define SLV_GATE_REFUSED_MAX 1024 /* rows of the report */

slv_refusal_kind slv_gate_refusal_kind(slv_gate_cause cause);
/* Only 503 is tried again, and on Raft its text does not reach the application. */
slv_fabric_status slv_gate_refusal_status(slv_gate_cause cause);

/* Start from {0}. */
typedef struct slv_gate_refusals {
    slv_metric *by_code;
    slv_metric *by_sender;
    int64_t quiet_until_ms[SLV_GATE_CAUSES];

    pthread_mutex_t lock;          /* of the rest, which the report reads */
    struct slv_gate_refused *rows; /* the longest unseen first */
    int64_t forgotten;             /* refusals whose rows have made way */
} slv_gate_refusals;

SLV_MUST_CHECK slv_status slv_gate_refusals_init(slv_gate_refusals *refusals, slv_metrics *metrics,
                                                 slv_error *err);
void slv_gate_refusals_clear(slv_gate_refusals *refusals);

typedef struct slv_gate_refusal {
    slv_gate_cause cause;
    const slv_error *why;
    const slv_header *header; /* as far as it could be read; NULL if no envelope is at fault */
    const char *remote;
    bool is_enforced;
} slv_gate_refusal;

/* Counts and logs it. On the loop's thread. */
void slv_gate_refusals_note(slv_gate_refusals *refusals, const slv_gate_refusal *refusal);

/* {"refused": [...], "forgotten": N}, the latest first. For any thread. */
cJSON *slv_gate_refusals_report(slv_gate_refusals *refusals);

#endif
