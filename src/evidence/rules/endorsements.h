/* The one rule: every signature that Fabric relies on in a call or an update has a seal beside it,
 * by a key that is enrolled to the same identity. Fabric judges the policies, and has only those to
 * count. */
#ifndef SLV_EVIDENCE_RULES_ENDORSEMENTS_H
#define SLV_EVIDENCE_RULES_ENDORSEMENTS_H

#include "evidence/rules/verdict.h"

/* An endorsement, and what became of its seal. */
typedef struct slv_judged_endorsement {
    slv_endorsed endorsed;
    const slv_credential *credential; /* NULL if it needs no seal of its own */
    bool is_pending;                  /* in roll-up mode; `digest` is what a roll-up must have */
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
} slv_judged_endorsement;

/* In the transaction's order. There are none unless a rule on everything applies. */
typedef struct slv_judged_endorsements {
    size_t count;
    slv_judged_endorsement each[SLV_ENDORSEMENTS_MAX];
} slv_judged_endorsements;

/* A whole call. `creator` has its envelope, and the requirement of slv_call_requirement. */
typedef struct slv_call_case {
    slv_case creator;
    const slv_transaction *transaction;
    const slv_effects *effects;
    const slv_seal_work *done; /* for its first endorsements */
    size_t done_count;
    const slv_trust *trust; /* whose rules hold; NULL for the keyring's */
} slv_call_case;

/* As slv_judge, for all the seals that are due. The verdict is that on the creator's seal, but has
 * the fault of any other, and is pending if any other is. */
SLV_MUST_CHECK slv_status slv_judge_call(const slv_call_case *subject, const slv_key_source *source,
                                         slv_verdict *verdict,
                                         slv_judged_endorsements *endorsements, slv_error *err);

/* The same for a configuration update, with the requirement of slv_update_requirement. The case has
 * no transaction and no effects. */
SLV_MUST_CHECK slv_status slv_judge_update(const slv_call_case *subject,
                                           const slv_config_update *update,
                                           const slv_key_source *source, slv_verdict *verdict,
                                           slv_judged_endorsements *signatures, slv_error *err);

#endif
