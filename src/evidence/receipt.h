/* A receipt: one transaction with its seal, its key's chain, and its path to a checkpoint. It
 * proves that transaction to someone who has the trust file and no ledger. */
#ifndef SLV_EVIDENCE_RECEIPT_H
#define SLV_EVIDENCE_RECEIPT_H

#include "evidence/checkpoint.h"
#include "evidence/verdict.h"
#include "fabric/transaction.h"

#define SLV_RECEIPT_MAX_BYTES ((size_t)128 << 20)
/* A key's chain is its issuer's two enrolments and its own. There are two chains and a roll-up. */
#define SLV_RECEIPT_RECORDS_MAX 7

/* Where a leaf is in its tree. */
typedef struct slv_inclusion {
    uint64_t position;
    slv_view path;
} slv_inclusion;

/* A record, with the standing that the witness gave it. */
typedef struct slv_vouched {
    slv_view record;
    uint64_t block;
    uint64_t revoked_from;
    slv_inclusion inclusion;
} slv_vouched;

/* Borrows from the file's bytes, or from whoever filled it in. */
typedef struct slv_receipt {
    slv_testimony testimony;
    bool by_successor; /* another key signed the roll-up: the receipt is of version 2 */
    slv_view envelope;
    uint64_t block;
    uint64_t index;
    slv_inclusion inclusion;
    slv_vouched records[SLV_RECEIPT_RECORDS_MAX]; /* a signer's before what it signed */
    size_t record_count;
    slv_inclusion digest; /* in the roll-up, if there is one */
} slv_receipt;

SLV_MUST_CHECK slv_status slv_receipt_parse(slv_view file, slv_receipt *receipt, slv_error *err);
void slv_write_receipt(slv_writer *out, const slv_receipt *receipt);

/* What a good receipt shows. Start from {0}. It borrows from the receipt. */
typedef struct slv_proven {
    slv_envelope envelope;
    slv_transaction transaction;
    slv_verdict verdict;
    const slv_credential *successor; /* of the key that signed the roll-up, if not the seal's */
    uint64_t rollup_block;           /* or 0, for an inline seal */
    slv_keyring *keyring;            /* owns the keys and the credentials */
} slv_proven;

/* SLV_OK only for a valid transaction with a good post-quantum seal. Otherwise SLV_E_VERIFY. */
SLV_MUST_CHECK slv_status slv_receipt_verify(const slv_receipt *receipt, const slv_trust *trust,
                                             slv_proven *proven, slv_error *err);
void slv_proven_clear(slv_proven *proven);

/* For a good receipt: SLV_E_VERIFY if another checkpoint is not trusted, or ends before the
 * transaction's block and shows that its key had expired by then. */
SLV_MUST_CHECK slv_status slv_receipt_check_date(const slv_receipt *receipt,
                                                 const slv_proven *proven, const slv_trust *trust,
                                                 const slv_testimony *other, slv_error *err);

/* After that call: SLV_E_VERIFY if the checkpoint lists a revocation that would undo the receipt,
 * and the receipt does not show it to be void. */
SLV_MUST_CHECK slv_status slv_receipt_check_revocations(const slv_receipt *receipt,
                                                        const slv_proven *proven,
                                                        const slv_trust *trust,
                                                        const slv_checkpoint *other,
                                                        slv_error *err);

#endif
