/* A checkpoint file: a witness's signed statement, and the revocations that it had seen. */
#ifndef SLV_EVIDENCE_FORMATS_CHECKPOINT_H
#define SLV_EVIDENCE_FORMATS_CHECKPOINT_H

#include "evidence/formats/revocation.h"
#include "evidence/formats/statement.h"

#define SLV_CHECKPOINT_MAX_BYTES ((size_t)64 << 20) /* some 600,000 revocations */

/* Borrows from the file's bytes. */
typedef struct slv_checkpoint {
    slv_signed_statement signed_statement;
    slv_pb_list revocations;
} slv_checkpoint;

/* Checks the form, and that the revocations are the signed ones. The signature is for
 * slv_signed_statement_verify. */
SLV_MUST_CHECK slv_status slv_checkpoint_parse(slv_view file, slv_checkpoint *checkpoint,
                                               slv_error *err);

/* One item of `revocations`. */
typedef struct slv_noted_revocation {
    slv_view body_hash;
    uint64_t block; /* where it landed */
    slv_view msp_id;
    slv_view key_id;
    uint64_t from_block;
} slv_noted_revocation;

SLV_MUST_CHECK slv_status slv_noted_revocation_parse(slv_view item, slv_noted_revocation *noted,
                                                     slv_error *err);
/* Appends to a list, as slv_checkpoint_sign takes it. */
void slv_write_noted_revocation(slv_writer *list, const slv_noted_revocation *noted);

/* Appends the file. The statement's hash of the revocations and its roots are filled
 * in. */
SLV_MUST_CHECK slv_status slv_checkpoint_sign(const slv_statement *statement,
                                              const slv_trust *trust, slv_view revocations,
                                              slv_statement_signer witness, const slv_view *chain,
                                              size_t chain_count, slv_writer *out, slv_error *err);

typedef struct slv_given_checkpoint {
    const char *name; /* for messages */
    slv_checkpoint checkpoint;
    /* Set by the audit: what the ledger had at the checkpoint's height, and the verdict. */
    bool reached;
    bool compared; /* its transactions too, which takes every block and every code */
    bool same_tip;
    bool same_transactions;
    bool trusted;
} slv_given_checkpoint;

#endif
