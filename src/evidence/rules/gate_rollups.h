/* A seal in roll-up mode brings its signature as far as the gate, which takes it off and keeps it
 * until the ledger proves the seal. */
#ifndef SLV_EVIDENCE_RULES_GATE_ROLLUPS_H
#define SLV_EVIDENCE_RULES_GATE_ROLLUPS_H

#include "evidence/formats/rollup.h"
#include "evidence/rules/gate_admission.h"

/* These three are for what slv_gate_read has passed. */
bool slv_gate_has_rollup_signatures(const slv_submitted *read);

/* Appends the envelope without them. That rests on its bytes alone, so all gates emit the same. */
SLV_MUST_CHECK slv_status slv_gate_strip(const slv_submitted *read, slv_writer *envelope,
                                         slv_error *err);

/* Appends a posted signature for each, with a varint length. With the decision that `admitted` the
 * envelope, only for those that it verified: no rule asks for the others. */
SLV_MUST_CHECK slv_status slv_gate_list_signatures(const slv_submitted *read,
                                                   const slv_trust *trust,
                                                   const slv_gate_decision *admitted,
                                                   slv_writer *records, slv_error *err);

/* Whether a record in `block` of an orderer's ledger proves its digests, however peers judge its
 * call. `rollup` then has them. */
bool slv_gate_record_proves(const slv_record *record, const slv_keyring *keyring, uint64_t block,
                            int64_t now_s, slv_rollup *rollup);

#endif
