#include "evidence/rules/admission.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "evidence/rules/verdict.h"

static bool claims_seal(const slv_admission_case *subject)
{
    return !subject->seal || subject->seal->present;
}

/* An old view may miss a revocation, and cannot say which of the rules to come have begun. */
static void admit_without_view(const slv_admission_case *subject, slv_decision *decision)
{
    const char *hint = "the guard's log says why it cannot follow its peer";
    if (subject->has_view && subject->view_age_ms == INT64_MAX) {
        slv_error_set(&decision->why, SLV_E_UNAVAILABLE, hint,
                      "the guard has not read the keys yet");
    } else if (subject->has_view) {
        slv_error_set(&decision->why, SLV_E_UNAVAILABLE, hint,
                      "the guard's view of the keys is %" PRId64 " ms old; the limit is %" PRId64,
                      subject->view_age_ms, subject->max_view_age_ms);
    }
    slv_requirement requirement = {0};
    const slv_block_range possible = {subject->height, SLV_NO_LAST_BLOCK};
    slv_requirement_add_within(&requirement, subject->trust, subject->chaincode, possible,
                               &subject->proposal->header.creator);
    if (claims_seal(subject)) {
        slv_decide(decision, SLV_ADMIT_NOT, SLV_CAUSE_STALE_VIEW);
    } else if (requirement.rule) {
        slv_decide(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_STALE_VIEW);
    }
}

/* A seal from the future would outlive the limit, so the limit holds in both directions. */
static void admit_if_fresh(const slv_admission_case *subject, slv_decision *decision)
{
    int64_t made_s = subject->proposal->header.time_s;
    int64_t max_s = subject->max_seal_age_ms / 1000;
    if (made_s < subject->now_s - max_s || made_s > subject->now_s + max_s) {
        slv_error_set(&decision->why, SLV_E_VERIFY,
                      SLV_HINT("make a new proposal, and check the clocks"),
                      "the proposal is dated %s, more than %" PRId64 " s from the guard's %s",
                      slv_time_text(made_s).text, max_s, slv_time_text(subject->now_s).text);
        slv_decide(decision, SLV_ADMIT_NOT, SLV_CAUSE_STALE_SEAL);
    } else {
        slv_decide(decision, SLV_ADMIT_SEALED, SLV_CAUSE_NONE);
    }
}

void slv_admit(const slv_admission_case *subject, slv_decision *decision)
{
    const slv_proposal *proposal = subject->proposal;
    const slv_creator *creator = &proposal->header.creator;
    const slv_keyring *keyring = subject->keyring;
    slv_decide(decision, SLV_ADMIT_EXCUSED, SLV_CAUSE_NONE);
    if (!subject->has_view || subject->view_age_ms > subject->max_view_age_ms) {
        admit_without_view(subject, decision);
        return;
    }
    if (slv_keyring_check_understood(keyring, creator->msp_id, &decision->why) != SLV_OK &&
        claims_seal(subject)) {
        slv_decide(decision, SLV_ADMIT_NOT, SLV_CAUSE_NEWER_RECORD);
        return;
    }

    slv_case call = {.header = &proposal->header,
                     .input = proposal->payload.input,
                     .seal = subject->seal,
                     .block = subject->height,
                     .time_s = subject->now_s,
                     .proposal = proposal};
    slv_requirement_add(&call.requirement, subject->trust, subject->chaincode, call.block, creator);
    slv_verdict verdict;
    if (slv_judge(&call, &(slv_key_source){.keyring = keyring}, &verdict, &decision->why) !=
        SLV_OK) {
        slv_decide(decision, SLV_ADMIT_NOT, SLV_CAUSE_OVERLOADED);
    } else if (verdict.fault == SLV_FAULT_UNKNOWN_KEY &&
               slv_keyring_revoked_from(keyring, creator->msp_id, verdict.seal.key_id,
                                        SLV_ROLE_CLIENT) <= call.block) {
        /* A peer that was rolled back may have lost the enrolment too; a retry will not help. */
        slv_error_set(&decision->why, SLV_E_VERIFY, SLV_HINT("enrol a new key"),
                      "key %s is revoked", slv_hex(verdict.seal.key_id).text);
        slv_decide(decision, SLV_ADMIT_NOT, SLV_FAULT_REVOKED_KEY);
    } else if (verdict.fault != SLV_FAULT_NONE && !verdict.ignored) {
        decision->why = verdict.why;
        slv_decide(decision,
                   verdict.outcome == SLV_OUTCOME_REJECTED ? SLV_ADMIT_NOT : SLV_ADMIT_READ_ONLY,
                   (int)verdict.fault);
    } else if (verdict.fault == SLV_FAULT_NONE && verdict.outcome != SLV_OUTCOME_UNSEALED) {
        admit_if_fresh(subject, decision);
    }
}
