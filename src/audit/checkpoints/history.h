/* What an audit gathers for checkpoints, and how it holds the ledger against them. */
#ifndef SLV_AUDIT_CHECKPOINTS_HISTORY_H
#define SLV_AUDIT_CHECKPOINTS_HISTORY_H

#include "audit/checks/examined.h"
#include "audit/findings/result.h"
#include "base/table.h"
#include "evidence/rules/witness.h"

#define SLV_CHECKPOINTS_MAX 1024

/* Start from {0}, and set what is asked for. It needs a trust file. */
typedef struct slv_history {
    slv_given_checkpoint *checkpoints; /* the audit leaves them sorted by height */
    size_t checkpoint_count;
    struct slv_receipt_builder *builder; /* of a receipt, or NULL */

    /* The last checkpoint that this audit wrote itself, or 0. */
    uint64_t own_height;
    int64_t own_time_s;

    bool has_gaps; /* blocks or validation codes are missing, and the rest means nothing */
    slv_merkle transactions;
    /* The standings are the roll-ups', and then once closed the keys'. Only a receipt needs a path
     * to a roll-up's, so without one they go straight into a tree. */
    slv_merkle first_standings;
    slv_writer standings;   /* the others: slv_leaf, end to end */
    size_t rollup_count;    /* of those */
    slv_writer revocations; /* those that count, as a checkpoint lists them */
    slv_table seen;         /* every one, whether it counts or not */
} slv_history;

/* The audit calls it. `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_history_start(slv_history *history, const char *beside,
                                            slv_error *err);
void slv_history_clear(slv_history *history);

SLV_MUST_CHECK slv_status slv_history_add_transaction(slv_history *history, const slv_examined *tx,
                                                      slv_error *err);
/* After each block, which is then the result's tip. */
SLV_MUST_CHECK slv_status slv_history_end_block(slv_history *history,
                                                const slv_audit_result *result, slv_error *err);
/* What that call does with the checkpoints, for one who knows the root already. That is empty
 * where there are gaps. */
void slv_history_reach(slv_history *history, uint64_t height, slv_view tip_hash, uint64_t leaves,
                       slv_view root);
SLV_MUST_CHECK slv_status slv_history_add_record(slv_history *history, slv_view bytes,
                                                 uint64_t block, bool accepted, slv_error *err);

/* Brings the standings up to date, as a checkpoint needs them. More blocks may follow. */
SLV_MUST_CHECK slv_status slv_history_close(slv_history *history, const slv_keyring *keyring,
                                            slv_error *err);

/* Sets each checkpoint's `trusted` by the records so far, and reports nothing. */
void slv_history_authenticate(slv_history *history, const slv_trust *trust,
                              const slv_keyring *keyring);
void slv_history_note_own(slv_history *history, const slv_statement *statement);

/* The time by which to judge a call: what it claims, unless a checkpoint that ends before its block
 * shows that to be false. `history` may be NULL. */
int64_t slv_history_time_of(const slv_history *history, uint64_t block, int64_t claimed_s);

/* Holds the ledger so far against the checkpoints. */
SLV_MUST_CHECK slv_status slv_history_compare(slv_history *history, const slv_trust *trust,
                                              const slv_keyring *keyring, slv_audit_result *result,
                                              slv_error *err);

static inline uint64_t slv_history_standings_count(const slv_history *history)
{
    return history->first_standings.count + history->standings.len / sizeof(slv_leaf);
}

/* With `leaf`, also gives its path, or SLV_E_NOT_FOUND. */
SLV_MUST_CHECK slv_status slv_history_standings_root(const slv_history *history,
                                                     const slv_leaf *leaf, slv_merkle_node *root,
                                                     slv_merkle_path *path, slv_error *err);

#endif
