/* When a witness is believed. */
#ifndef SLV_EVIDENCE_RULES_WITNESS_H
#define SLV_EVIDENCE_RULES_WITNESS_H

#include "evidence/formats/checkpoint.h"
#include "fabric/block.h"

/* SLV_E_VERIFY unless a witness signed it who is good at the statement's last block and time. The
 * chain counts as if it had landed in that block. With `ledger_keys`, which may be NULL, a
 * revocation on the ledger counts too, of the witness or of its issuer. */
SLV_MUST_CHECK slv_status slv_signed_statement_verify(const slv_signed_statement *signed_statement,
                                                      const slv_trust *trust,
                                                      const slv_keyring *ledger_keys,
                                                      slv_error *err);

/* Appends a statement's `scopes`. */
SLV_MUST_CHECK slv_status slv_witness_write_scopes(slv_writer *out, const slv_trust *trust,
                                                   uint64_t height, slv_error *err);

/* SLV_E_VERIFY if the witness's roots for this MSP differ from the reader's, in a block that the
 * statement covers. With one that is missing or ends sooner it has missed revocations, and with one
 * more it may have voided some. Without scopes, this can tell only whether a root was missing. */
SLV_MUST_CHECK slv_status slv_witness_check_roots(const slv_statement *statement,
                                                  const slv_trust *trust, slv_view msp_id,
                                                  slv_error *err);

/* What a checkpoint records. A configuration block commits or stops the peer, so an orderer's copy
 * of one will do. */
bool slv_witness_takes_as_valid(const slv_block *block, slv_validation_code code);

/* What it records of an enrolment: the first block in which that is no good. */
uint64_t slv_witness_revoked_from(const slv_keyring *keyring, const slv_credential *credential);

/* The latest time at which one of these shows that `block` had not yet been made; or 0. */
int64_t slv_witnessed_before(const slv_given_checkpoint *all, size_t count, uint64_t block);

static inline bool slv_checkpoint_holds(const slv_given_checkpoint *given)
{
    return given->trusted && given->same_tip && given->same_transactions;
}

#endif
