/* The final verdict on a receipt: by itself, by its witness, and against other checkpoints. */
#ifndef SLV_EVIDENCE_RULES_RECEIPT_CHECK_H
#define SLV_EVIDENCE_RULES_RECEIPT_CHECK_H

#include "evidence/formats/receipt.h"
#include "evidence/rules/endorsements.h"

/* What one good seal rests on. */
typedef struct slv_proven_seal {
    const slv_credential *credential;
    const slv_credential *successor; /* of the key that signed the roll-up, if not the seal's */
    uint64_t rollup_block;           /* or 0, for an inline seal */
} slv_proven_seal;

/* What a good receipt shows. Start from {0}. It borrows from the receipt. */
typedef struct slv_proven {
    slv_envelope envelope;
    slv_transaction transaction;
    slv_effects effects;
    slv_seal_level
        level; /* what the seals cover: the request, the transaction, or its endorsements too */
    slv_verdict verdict;
    slv_judged_endorsements endorsements;
    /* The creator's, and then that of each endorsement which has a credential. */
    slv_proven_seal seals[1 + SLV_ENDORSEMENTS_MAX];
    size_t seal_count;
    slv_keyring *keyring; /* owns the keys and the credentials */
} slv_proven;

/* SLV_OK only for a valid transaction with a good post-quantum seal, and every other that is due.
 * Otherwise SLV_E_VERIFY. */
SLV_MUST_CHECK slv_status slv_receipt_verify(const slv_receipt *receipt, const slv_trust *trust,
                                             slv_proven *proven, slv_error *err);
void slv_proven_clear(slv_proven *proven);

typedef struct slv_receipt_terms {
    const char *name; /* of the receipt, for messages */
    const slv_trust *trust;
    const slv_view *witness_ids; /* none accepts any witness that chains to a root */
    size_t witness_count;
    const char *witnesses_name; /* of that list, for messages */
    const slv_given_checkpoint *checkpoints;
    size_t checkpoint_count;
} slv_receipt_terms;

/* SLV_OK only if the receipt holds under all of the terms. */
SLV_MUST_CHECK slv_status slv_receipt_accept(const slv_receipt *receipt,
                                             const slv_receipt_terms *terms, slv_proven *proven,
                                             slv_error *err);

/* The part of that which a receipt needs when it is fresh from the ledger: its witness was chosen,
 * and the revocations were judged there. */
SLV_MUST_CHECK slv_status slv_receipt_verify_dated(const slv_receipt *receipt,
                                                   const slv_receipt_terms *terms,
                                                   slv_proven *proven, slv_error *err);

/* Then only the transaction's own date says that it was sealed in time. */
bool slv_receipt_expired_before_checkpoint(const slv_receipt *receipt, const slv_proven *proven);

#endif
