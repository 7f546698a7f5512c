/* What a reader of the ledger makes of a verdict. Unlike admission.h, it can wait: a later block
 * may revoke a key from an earlier one, void a revocation, or bring a roll-up. */
#ifndef SLV_EVIDENCE_RULES_HINDSIGHT_H
#define SLV_EVIDENCE_RULES_HINDSIGHT_H

#include "evidence/rules/verdict.h"

typedef enum slv_ruling {
    SLV_RULING_UNSEALED,  /* and no rule asks for a seal */
    SLV_RULING_ACCEPTED,  /* as the verdict's `unless_revoked`, until a review says otherwise */
    SLV_RULING_UNDECIDED, /* for want of blocks; such a reading cannot pass */
    SLV_RULING_IGNORED,   /* it has a fault, which any member could have brought about */
    SLV_RULING_FAULTY,
} slv_ruling;

/* In the call's turn. `may_lack_keys` where blocks or validation codes were missing. */
slv_ruling slv_ruling_in_turn(const slv_verdict *verdict, bool may_lack_keys);

/* For an accepted seal, in which slv_keyring_recheck has since found a fault. */
slv_ruling slv_ruling_on_lapse(slv_seal_due due, bool in_rollup_mode);

/* For an accepted seal in roll-up mode that no roll-up proves, after `waited_blocks`. UNDECIDED
 * leaves it pending. */
slv_ruling slv_ruling_on_unproven(const slv_trust *trust, slv_seal_due due, uint64_t waited_blocks,
                                  bool saw_every_rollup);

#endif
