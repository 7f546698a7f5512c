/* What a gate asks of a `put` that has no seal. Its records stand in for one, so a forger must be
 * unable to make any up. */
#ifndef SLV_EVIDENCE_RULES_GATE_RECORDS_H
#define SLV_EVIDENCE_RULES_GATE_RECORDS_H

#include "evidence/formats/posting.h"
#include "evidence/formats/rollup.h"
#include "evidence/keys/keyring.h"

/* Appends the ids of the keys that signed its roll-ups and posted signatures. */
void slv_gate_list_record_signers(slv_posting posting, slv_writer *key_ids);

bool slv_gate_posting_only_revokes(slv_posting posting);

/* SLV_E_VERIFY unless it has records, a trusted key signed each, and its envelope has little else.
 * They are taken to land in block `height`. */
SLV_MUST_CHECK slv_status slv_gate_check_records(slv_posting posting, size_t envelope_bytes,
                                                 const slv_trust *rules, const slv_keyring *keyring,
                                                 uint64_t height, slv_error *err);

/* SLV_E_VERIFY unless it is a whole roll-up or posted signature, by a key that is not revoked in
 * `block`. `rollup` borrows from the record. */
SLV_MUST_CHECK slv_status slv_gate_check_rollup(const slv_record *record,
                                                const slv_keyring *keyring, uint64_t block,
                                                slv_rollup *rollup, const slv_key **signer,
                                                slv_error *err);

#endif
