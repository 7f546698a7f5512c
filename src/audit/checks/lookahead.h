/* Examines a run of blocks on all cores, and hands the transactions back in ledger order.
 *
 * The pool works only while the audit's own thread is inside one of these calls. So it reads the
 * keyring without a lock, and the result is the same on any number of cores. */
#ifndef SLV_AUDIT_CHECKS_LOOKAHEAD_H
#define SLV_AUDIT_CHECKS_LOOKAHEAD_H

#include "audit/checks/seals.h"
#include "audit/input/batch.h"

typedef struct slv_lookahead slv_lookahead;

/* `seals` outlasts it. */
SLV_MUST_CHECK slv_status slv_lookahead_new(const slv_seals *seals, slv_lookahead **ahead,
                                            slv_error *err);
void slv_lookahead_free(slv_lookahead *ahead);

/* Other work, for one of the pool's threads to do meanwhile. */
typedef struct slv_side_task {
    void (*run)(void *context);
    void *context;
} slv_side_task;

/* Up to SLV_BATCH_BLOCKS, which last until their last transaction has been taken. */
SLV_MUST_CHECK slv_status slv_lookahead_start(slv_lookahead *ahead, const slv_block *blocks,
                                              size_t count, slv_side_task side_task,
                                              slv_error *err);

/* Whether that block's envelopes have the hash in its header. */
bool slv_lookahead_is_intact(const slv_lookahead *ahead, size_t block);

/* False if the transaction `distance` after the next is known to post no record. */
bool slv_lookahead_may_post(const slv_lookahead *ahead, size_t distance);

/* There must be one. It lasts until the next call. */
SLV_MUST_CHECK slv_status slv_lookahead_next(slv_lookahead *ahead, slv_examined **tx,
                                             slv_error *err);

#endif
