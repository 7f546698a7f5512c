/* The audit's side of evidence/: learns keys from the ledger, and asks for a verdict on each seal.
 */
#ifndef SLV_AUDIT_SEALS_H
#define SLV_AUDIT_SEALS_H

#include "audit/audit.h"
#include "audit/rollups.h"
#include "evidence/verdict.h"
#include "fabric/transaction.h"

typedef struct slv_seals {
    slv_audit_basis basis;
    slv_keyring *keyring; /* only with a trust file */
    slv_rollups rollups;  /* likewise */
    bool *rule_met;       /* for each rule, whether anything was written in its chaincode */
    slv_audit_result *result;
} slv_seals;

SLV_MUST_CHECK slv_status slv_seals_init(slv_seals *seals, const slv_audit_basis *basis,
                                         slv_audit_result *result, slv_tx_index *index,
                                         slv_error *err);
void slv_seals_clear(slv_seals *seals);

/* Whether there is anything to check a seal against. */
bool slv_seals_are_checked(const slv_seals *seals);

/* Reads the block's records. It comes before the block's seals, which they may bear on. */
SLV_MUST_CHECK slv_status slv_seals_learn(slv_seals *seals, const slv_block *block, slv_error *err);

/* Judges a valid transaction of `entry->block`, and sets the entry's class and credential. `digest`
 * is set for a pending seal, which slv_rollups_await must get once the entry is in the index. */
SLV_MUST_CHECK slv_status slv_seals_judge(slv_seals *seals, const slv_header *header,
                                          slv_view input, slv_effects effects, slv_tx_entry *entry,
                                          uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err);

/* At the end: rejects the seals of revoked keys, and notes what the trust file's reader may not
 * expect. */
void slv_seals_review(slv_seals *seals, slv_tx_index *index);

#endif
