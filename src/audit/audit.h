/* The audit itself. It reads no input: whoever has the blocks feeds them in, in rising order. */
#ifndef SLV_AUDIT_AUDIT_H
#define SLV_AUDIT_AUDIT_H

#include "audit/input/batch.h"
#include "audit/observer.h"
#include "base/thread_pool.h"
#include "crypto/keys/key.h"
#include "evidence/formats/trust.h"

/* What seals are checked against: a trust file or bare keys or neither. It outlasts the audit. */
typedef struct slv_audit_basis {
    const slv_trust *trust;
    const slv_key *const
        *keys; /* taken on the caller's word: no enrolment, no revocation, no rule */
    size_t key_count;
    struct slv_history *history; /* for checkpoints and receipts, with a trust file; or NULL */
    const slv_audit_observer *observers; /* the first of a list, or NULL */
    slv_thread_pool *pool;               /* or NULL for one core */
    /* A path in whose folder to keep what grows with the ledger; or NULL, for the heap. */
    const char *tables_beside;
} slv_audit_basis;

typedef struct slv_audit slv_audit;

/* `result` starts zeroed, is brought up to date by each call below, and outlasts the audit. */
SLV_MUST_CHECK slv_status slv_audit_new(const slv_audit_basis *basis, slv_audit_result *result,
                                        slv_audit **audit, slv_error *err);
void slv_audit_free(slv_audit *audit);
SLV_DEFINE_AUTO(slv_audit, slv_audit_free)

/* Before the first block: says which block it must follow, as a peer's snapshot does. */
void slv_audit_start_after(slv_audit *audit, uint64_t number,
                           const uint8_t hash[SLV_BLOCK_HASH_BYTES]);

/* A broken rule is a finding, not a failure. Takes up to SLV_BATCH_BLOCKS, and borrows nothing of
 * them after the call. */
SLV_MUST_CHECK slv_status slv_audit_add_blocks(slv_audit *audit, const slv_block *blocks,
                                               size_t count, slv_error *err);

/* Adds all that `source` has. It is called on any thread, while the blocks before are examined, and
 * may then write to the result. */
SLV_MUST_CHECK slv_status slv_audit_add_all(slv_audit *audit, slv_batch_source source,
                                            slv_error *err);

/* Once, after the last block: applies revocations that reach back, and adds the notices. */
SLV_MUST_CHECK slv_status slv_audit_finish(slv_audit *audit, slv_error *err);

#endif
