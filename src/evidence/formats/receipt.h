/* A receipt: one transaction with its seals, their keys' chains, and its path to a checkpoint. It
 * proves that transaction to someone who has the trust file and no ledger. */
#ifndef SLV_EVIDENCE_FORMATS_RECEIPT_H
#define SLV_EVIDENCE_FORMATS_RECEIPT_H

#include "evidence/formats/checkpoint.h"
#include "evidence/formats/envelope_seal.h"

#define SLV_RECEIPT_MAX_BYTES ((size_t)128 << 20)
/* A key's chain is its issuer's two enrolments and its own. A seal takes up to two chains and a
 * roll-up. */
#define SLV_RECEIPT_RECORDS_MAX (7 * (1 + SLV_ENDORSEMENTS_MAX))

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
    slv_signed_statement signed_statement;
    uint64_t version; /* 2 with a successor's roll-up or a transaction seal, and otherwise 1 */
    slv_view envelope;
    uint64_t block;
    uint64_t index;
    slv_inclusion inclusion;
    slv_vouched records[SLV_RECEIPT_RECORDS_MAX]; /* a signer's before what it signed */
    size_t record_count;
    slv_inclusion digest; /* of the creator's seal in its roll-up, if there is one */
    slv_inclusion endorsed[SLV_ENDORSEMENTS_MAX]; /* the same for each endorsement */
    size_t endorsed_count;
} slv_receipt;

SLV_MUST_CHECK slv_status slv_receipt_parse(slv_view file, slv_receipt *receipt, slv_error *err);
void slv_write_receipt(slv_writer *out, const slv_receipt *receipt);

#endif
