#include "evidence/rules/hindsight.h"

#include "evidence/rules/rollup_proof.h"

slv_ruling slv_ruling_in_turn(const slv_verdict *verdict, bool may_lack_keys)
{
    if (verdict->fault == SLV_FAULT_NONE && verdict->outcome == SLV_OUTCOME_UNSEALED) {
        return SLV_RULING_UNSEALED;
    }
    /* Revocations are left to the review: a root may yet revoke the issuer that signed one. */
    if (verdict->fault == SLV_FAULT_NONE || verdict->fault == SLV_FAULT_REVOKED_KEY) {
        return SLV_RULING_ACCEPTED;
    }
    if (verdict->fault == SLV_FAULT_UNKNOWN_KEY && may_lack_keys) {
        return SLV_RULING_UNDECIDED;
    }
    return verdict->ignored ? SLV_RULING_IGNORED : SLV_RULING_FAULTY;
}

/* In roll-up mode anyone can name any key. */
slv_ruling slv_ruling_on_lapse(slv_seal_due due, bool in_rollup_mode)
{
    return in_rollup_mode && due != SLV_DUE_REQUIRED ? SLV_RULING_IGNORED : SLV_RULING_FAULTY;
}

slv_ruling slv_ruling_on_unproven(const slv_trust *trust, slv_seal_due due, uint64_t waited_blocks,
                                  bool saw_every_rollup)
{
    /* Anyone can claim roll-up mode, and must not fail the audit by that. */
    if (due != SLV_DUE_REQUIRED) {
        return SLV_RULING_IGNORED;
    }
    if (saw_every_rollup && slv_rollup_is_overdue(trust, waited_blocks)) {
        return SLV_RULING_FAULTY;
    }
    return SLV_RULING_UNDECIDED;
}
