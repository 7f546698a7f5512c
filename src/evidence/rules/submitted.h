/* An envelope as a client hands it to an orderer: a whole call, or a configuration update. The
 * proxy and the gate judge one before it is ordered, and the audit afterwards. */
#ifndef SLV_EVIDENCE_RULES_SUBMITTED_H
#define SLV_EVIDENCE_RULES_SUBMITTED_H

#include "evidence/rules/endorsements.h"

/* Borrows from the bytes that it was read from. */
typedef struct slv_submitted {
    slv_envelope envelope;
    bool is_call;
    slv_transaction transaction; /* these two for a call, */
    slv_effects effects;
    slv_config_update update; /* and this one otherwise */
} slv_submitted;

/* Strictly, and with all that must hold of it whatever the rules: SLV_E_FORMAT or SLV_E_VERIFY. It
 * reads no seal, and does not check the creator's signature. */
SLV_MUST_CHECK slv_status slv_submitted_read(slv_view bytes, slv_submitted *read, slv_error *err);

/* What the rules ask of its creator, if it lands in `block`. */
slv_requirement slv_submitted_requirement(const slv_submitted *read, const slv_trust *trust,
                                          uint64_t block);

typedef struct slv_submitted_case {
    const slv_trust *trust; /* for its rules, which may be stricter than the keyring's */
    const slv_keyring *keyring;
    uint64_t block;
    int64_t time_s;
} slv_submitted_case;

/* As slv_judge_call. It must be for the trust file's channel. */
SLV_MUST_CHECK slv_status slv_submitted_judge(const slv_submitted *read,
                                              const slv_submitted_case *subject,
                                              slv_verdict *verdict, slv_judged_endorsements *others,
                                              slv_error *err);

#endif
