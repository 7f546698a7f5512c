/* Making checkpoints and receipts. Each begins with an audit of the blocks. */
#ifndef SLV_AUDIT_CHECKPOINTS_WITNESS_H
#define SLV_AUDIT_CHECKPOINTS_WITNESS_H

#include "audit/checkpoints/history.h"
#include "audit/input/input.h"

/* A witness whose key is kept elsewhere. The key is asked for before each checkpoint, as it may
 * have been replaced; `find_key` gets the signer's context, and its caller frees the public key. */
typedef struct slv_remote_witness {
    slv_status (*find_key)(void *context, const slv_trust *trust, slv_key **key, slv_error *err);
    slv_statement_signer signer;
} slv_remote_witness;

typedef struct slv_witness {
    const slv_key *key;
    slv_view enrolment; /* by a root; empty when the witness is enrolled on the ledger */
    const slv_remote_witness *remote; /* in place of the other two, or NULL */
} slv_witness;

/* Appends a checkpoint of all the blocks to `file`. SLV_E_VERIFY unless their hash chain is whole,
 * starts at the pinned genesis block, is signed by the orderers, and agrees with every one of
 * `earlier`. Findings about seals do not stand in its way: they are history too. */
SLV_MUST_CHECK slv_status slv_audit_write_checkpoint(
    const slv_audit_input *input, const slv_trust *trust, const slv_witness *witness,
    slv_given_checkpoint *earlier, size_t earlier_count, slv_writer *file, slv_error *err);

/* The last step of that call alone, for an audit that goes on. */
typedef struct slv_checkpoint_signing {
    const slv_trust *trust;
    const slv_witness *witness;
    const slv_history *history; /* closed, and compared with any earlier checkpoints */
    slv_writer *file;
} slv_checkpoint_signing;

SLV_MUST_CHECK slv_status slv_audit_sign_checkpoint(const slv_checkpoint_signing *by,
                                                    const slv_keyring *keyring,
                                                    const slv_audit_result *result, slv_error *err);

/* Appends a receipt that has been checked. SLV_E_NOT_FOUND unless the checkpoint covers a valid
 * transaction with this id, and SLV_E_VERIFY unless its seal is good. */
SLV_MUST_CHECK slv_status slv_audit_write_receipt(const slv_audit_input *input,
                                                  const slv_trust *trust,
                                                  slv_given_checkpoint *checkpoint,
                                                  const char *tx_id, slv_writer *file,
                                                  slv_error *err);

#endif
