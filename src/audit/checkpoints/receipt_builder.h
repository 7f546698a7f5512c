/* Gathers, as an audit goes by, what the receipt of one transaction needs. */
#ifndef SLV_AUDIT_CHECKPOINTS_RECEIPT_BUILDER_H
#define SLV_AUDIT_CHECKPOINTS_RECEIPT_BUILDER_H

#include "audit/checkpoints/history.h"
#include "evidence/formats/receipt.h"

/* One seal of the transaction. */
typedef struct slv_wanted_seal {
    slv_creator signer;
    slv_seal seal;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    slv_inclusion *inclusion;                   /* its place in the receipt */
    struct slv_receipt_builder_rollup *rollups; /* those that have the digest */
} slv_wanted_seal;

/* Set the first two and zero the rest. It may go through a second audit of the same blocks, and
 * must if `needs_second_pass`: a roll-up can come before the seal that tells which one is wanted.
 */
typedef struct slv_receipt_builder {
    const char *tx_id;
    const slv_trust *trust;
    bool needs_second_pass;

    slv_receipt receipt; /* `envelope` is empty until the transaction is met */
    int64_t time_s;
    bool binds_attributes;
    slv_wanted_seal
        seals[1 + SLV_ENDORSEMENTS_MAX]; /* the creator's, and the others that are due */
    size_t seal_count;
    slv_arena arena;
} slv_receipt_builder;

void slv_receipt_builder_clear(slv_receipt_builder *builder);

/* A valid transaction, just before it is added to `tree`. */
SLV_MUST_CHECK slv_status slv_receipt_builder_add_transaction(slv_receipt_builder *builder,
                                                              slv_view envelope, uint64_t block,
                                                              size_t index, slv_merkle *tree,
                                                              slv_error *err);
/* A roll-up that the audit accepted. */
SLV_MUST_CHECK slv_status slv_receipt_builder_add_rollup(slv_receipt_builder *builder,
                                                         const slv_record *record, uint64_t block,
                                                         slv_error *err);

/* At the audit's end. Fills in the receipt, but for its signed statement, if the transaction was
 * met. */
SLV_MUST_CHECK slv_status slv_receipt_builder_finish(slv_receipt_builder *builder,
                                                     const slv_history *history,
                                                     const slv_keyring *keyring, slv_error *err);

#endif
