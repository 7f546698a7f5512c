/* What an audit gathers for checkpoints, and how it holds the ledger against them. */
#ifndef SLV_AUDIT_HISTORY_H
#define SLV_AUDIT_HISTORY_H

#include "audit/result.h"
#include "evidence/checkpoint.h"

typedef struct slv_given_checkpoint {
    const char *name; /* for messages */
    slv_checkpoint checkpoint;
    /* Set by the audit: what the ledger had at the checkpoint's height, and the verdict. */
    bool reached;
    bool same_tip;
    bool same_transactions;
    bool trusted;
} slv_given_checkpoint;

static inline bool slv_checkpoint_holds(const slv_given_checkpoint *given)
{
    return given->trusted && given->same_tip && given->same_transactions;
}

/* Start from {0}, and set what is asked for. It needs a trust file. */
typedef struct slv_history {
    slv_given_checkpoint *checkpoints; /* the audit leaves them sorted by height */
    size_t checkpoint_count;
    struct slv_quest *quest; /* a transaction to prove, or NULL */
    /* Is shown the ledger's keys at the end. May be NULL. */
    slv_status (*read_keys)(void *context, const slv_keyring *keyring, slv_error *err);
    void *context;

    bool has_gaps; /* blocks or validation codes are missing, and the rest means nothing */
    slv_merkle transactions;
    slv_writer standings;   /* slv_leaf, end to end */
    slv_writer revocations; /* those that count, as a checkpoint lists them */
    slv_writer seen;        /* the body's hash of every revocation, whether it counts or not */
} slv_history;

void slv_history_clear(slv_history *history);

/* `block` is the result's tip. */
SLV_MUST_CHECK slv_status slv_history_add_block(slv_history *history, const slv_block *block,
                                                const slv_audit_result *result, slv_error *err);
SLV_MUST_CHECK slv_status slv_history_add_record(slv_history *history, slv_view bytes,
                                                 uint64_t block, bool accepted, slv_error *err);

/* At the very end of the audit, as it adds the checkpoints' witnesses to the keyring. */
SLV_MUST_CHECK slv_status slv_history_finish(slv_history *history, const slv_trust *trust,
                                             slv_keyring *keyring, slv_audit_result *result,
                                             slv_error *err);

/* With `leaf`, also gives its path, or SLV_E_NOT_FOUND. */
SLV_MUST_CHECK slv_status slv_history_standings_root(const slv_history *history,
                                                     const slv_leaf *leaf, slv_merkle_node *root,
                                                     slv_merkle_path *path, slv_error *err);

#endif
