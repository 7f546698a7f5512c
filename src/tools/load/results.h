/* What became of each transaction of a load, and the figures that follow from that. No I/O. */
#ifndef SLV_TOOLS_LOAD_RESULTS_H
#define SLV_TOOLS_LOAD_RESULTS_H

#include "crypto/hash.h"
#include "tools/load/workload.h"

/* The first four follow each other, and make up the last. */
typedef enum slv_phase {
    SLV_PHASE_WAIT, /* from the scheduled moment to the call of the signer, or to where that would
                       be */
    SLV_PHASE_SIGN,
    SLV_PHASE_ENDORSE,
    SLV_PHASE_COMMIT,
    SLV_PHASE_TOTAL,
    SLV_PHASES,
} slv_phase;

const char *slv_phase_name(slv_phase phase);

/* Times count from the start of the load, and are 0 for a phase that did not end. */
typedef struct slv_load_entry {
    int64_t ended_ns[SLV_PHASE_TOTAL];
    uint64_t block;
    uint8_t tx_id[SLV_SHA256_BYTES];
    uint8_t payload_hash[SLV_SHA256_BYTES];
    const struct slv_load_cause *cause; /* NULL for a valid commit */
} slv_load_entry;

typedef struct slv_load_cause {
    char name[64]; /* the phase and the reason, such as "commit.mvcc_read_conflict" */
    size_t count;
    slv_error first;
} slv_load_cause;

#define SLV_LOAD_CAUSES_MAX 32 /* the last takes any further ones */

/* Start from {0}. */
typedef struct slv_load_results {
    const slv_workload *work;
    slv_load_entry *entries;
    size_t count; /* that were scheduled: fewer than the workload's after an interruption */
    slv_load_cause causes[SLV_LOAD_CAUSES_MAX];
    size_t cause_count;
    bool interrupted;
    double cpu_s; /* of this process, from the first scheduled moment to the last commit */
} slv_load_results;

SLV_MUST_CHECK slv_status slv_load_results_init(slv_load_results *results, const slv_workload *work,
                                                slv_error *err);
void slv_load_results_clear(slv_load_results *results);

/* `reason` is NULL to go by `why`. */
void slv_load_results_fail(slv_load_results *results, size_t number, slv_phase phase,
                           const char *reason, const slv_error *why);

/* Negative if the phase did not end. */
int64_t slv_load_results_phase_ns(const slv_load_results *results, size_t number, slv_phase phase);

typedef struct slv_latency {
    double p50_ms;
    double p95_ms;
    double p99_ms;
    double max_ms;
} slv_latency;

typedef struct slv_load_figures {
    size_t scheduled;
    size_t valid;
    double asked_rate;
    /* Valid commits, over the time from the first scheduled moment to the last of them or, if that
     * is later, to the end of the schedule. */
    double achieved_rate;
    slv_latency latency[SLV_PHASES]; /* of the valid ones, by nearest rank */
} slv_load_figures;

/* Of the transactions that were scheduled in these steps. */
SLV_MUST_CHECK slv_status slv_load_results_figures(const slv_load_results *results,
                                                   size_t first_step, size_t step_count,
                                                   slv_load_figures *figures, slv_error *err);

#endif
