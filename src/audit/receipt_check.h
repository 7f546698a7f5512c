/* The final verdict on a receipt: by itself, by its witness, and against other checkpoints. */
#ifndef SLV_AUDIT_RECEIPT_CHECK_H
#define SLV_AUDIT_RECEIPT_CHECK_H

#include "audit/history.h"
#include "evidence/receipt.h"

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
