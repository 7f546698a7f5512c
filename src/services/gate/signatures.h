/* The signatures that the gate has stripped, on disk until the ledger proves their seals. Each is
 * kept as the record that would post it. Any thread may call these. */
#ifndef SLV_SERVICES_GATE_SIGNATURES_H
#define SLV_SERVICES_GATE_SIGNATURES_H

#include "base/arena.h"
#include "base/database.h"
#include "evidence/formats/rollup.h"
#include "services/gate/recent.h"

/* Of those that were not verified, which only a gate that observes lets by: 2 GB. */
#define SLV_GATE_UNVERIFIED_MAX 500000
#define SLV_GATE_BATCH_MAX      100 /* 350 KB, which fits Fabric's usual PreferredMaxBytes */

/* Start from {.lock = -1}. */
typedef struct slv_gate_signatures {
    int lock;
    slv_database *database;
    /* A signer often posts a digest before its transaction is submitted. Under the database's turn.
     */
    slv_gate_recent proven;
} slv_gate_signatures;

extern const slv_database_kind slv_gate_signatures_kind;

SLV_MUST_CHECK slv_status slv_gate_signatures_open(slv_gate_signatures *signatures,
                                                   const char *path, slv_error *err);
void slv_gate_signatures_clear(slv_gate_signatures *signatures);

/* Within a transaction of the database. `records` are as slv_gate_list_signatures gives them.
 * SLV_E_LIMIT adds none. */
SLV_MUST_CHECK slv_status slv_gate_signatures_add(slv_gate_signatures *signatures, slv_view records,
                                                  bool are_verified, uint64_t block,
                                                  slv_error *err);

/* Drops those whose seals this proves. */
SLV_MUST_CHECK slv_status slv_gate_signatures_release(slv_gate_signatures *signatures,
                                                      const slv_rollup *proof, slv_error *err);

/* Start from {0}. */
typedef struct slv_gate_batch {
    size_t count;
    struct slv_gate_kept {
        int64_t id;
        slv_view record;
        bool was_verified;
        bool is_proven;  /* and could not be dropped then */
        int64_t retry_s; /* for slv_gate_signatures_settle; 0 drops it */
    } each[SLV_GATE_BATCH_MAX];
    slv_arena arena;
} slv_gate_batch;

void slv_gate_batch_clear(slv_gate_batch *batch);

/* Which of a channel's are due. One that has been tried before waits for its own time. */
typedef struct slv_gate_due {
    slv_view genesis;
    int64_t now_s;
    int64_t kept_by_s;     /* those that were stripped by this time, */
    int64_t kept_by_block; /* or at this height or below */
} slv_gate_due;

/* Both fill an empty batch. */
SLV_MUST_CHECK slv_status slv_gate_signatures_find_due(slv_gate_signatures *signatures,
                                                       const slv_gate_due *due,
                                                       slv_gate_batch *batch, slv_error *err);
SLV_MUST_CHECK slv_status slv_gate_signatures_find_by_sealer(slv_gate_signatures *signatures,
                                                             slv_view genesis, slv_view sealer,
                                                             slv_gate_batch *batch, slv_error *err);

/* A sealer is a key's id and then its MSP's. This walks those that have untried signatures: it
 * replaces `sealer` by the next, and both starts and ends with an empty one. */
SLV_MUST_CHECK slv_status slv_gate_signatures_next_sealer(slv_gate_signatures *signatures,
                                                          slv_view genesis, slv_writer *sealer,
                                                          slv_error *err);

/* After a failure, as of a full disk, none of them is found again before `else_retry_s`. */
SLV_MUST_CHECK slv_status slv_gate_signatures_settle(slv_gate_signatures *signatures,
                                                     const slv_gate_batch *batch,
                                                     int64_t else_retry_s, slv_error *err);

/* `overdue` have been tried, and are not proven yet. */
SLV_MUST_CHECK slv_status slv_gate_signatures_count(slv_gate_signatures *signatures,
                                                    slv_view genesis, uint64_t *all,
                                                    uint64_t *overdue, slv_error *err);
/* Of every channel, also of those that the gate no longer has. */
SLV_MUST_CHECK slv_status slv_gate_signatures_count_all(slv_gate_signatures *signatures,
                                                        uint64_t *all, slv_error *err);

#endif
