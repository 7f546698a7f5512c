#include "evidence/rules/endorsements.h"

#include "base/encoding.h"

/* A revocation may yet turn out void, so every other fault must still be looked for. */
static bool is_final(const slv_verdict *verdict)
{
    return verdict->fault != SLV_FAULT_NONE && verdict->fault != SLV_FAULT_REVOKED_KEY;
}

/* `verdict->why` has the reason. */
static void reject(slv_verdict *verdict, slv_fault fault)
{
    verdict->fault = fault;
    verdict->outcome = SLV_OUTCOME_REJECTED;
}

/* Fabric counts two certificates as two signers, and whoever forges ECDSA can have any number of
 * them issued. The same bytes twice count once. */
static bool signs_twice(const slv_judged_endorsement *one, const slv_judged_endorsement *other)
{
    if (!other->credential || slv_view_equal(one->endorsed.identity, other->endorsed.identity)) {
        return false;
    }
    return slv_view_equal(slv_key_id(one->credential->key), slv_key_id(other->credential->key)) ||
           slv_enrolments_share_identity(&one->credential->enrolment,
                                         &other->credential->enrolment);
}

static void check_signs_once(const slv_judged_endorsements *so_far, slv_verdict *verdict)
{
    const slv_judged_endorsement *last = &so_far->each[so_far->count - 1];
    for (const slv_judged_endorsement *other = so_far->each; other < last; other++) {
        if (signs_twice(last, other)) {
            slv_error_set(
                &verdict->why, SLV_E_VERIFY, SLV_NO_HINT,
                "two endorsements by %.*s have other certificates, but one identity or one key",
                SLV_SHOW(last->endorsed.endorser.msp_id));
            reject(verdict, SLV_FAULT_DUPLICATE_SIGNER);
            return;
        }
    }
}

static slv_status judge_last(const slv_call_case *subject, const slv_key_source *source,
                             slv_judged_endorsements *so_far, slv_verdict *verdict, slv_error *err)
{
    const size_t position = so_far->count - 1;
    slv_judged_endorsement *judged = &so_far->each[position];
    slv_case own = subject->creator;
    own.endorsed = &judged->endorsed;
    own.seal = NULL;
    own.done = position < subject->done_count ? &subject->done[position] : NULL;
    own.requirement =
        slv_endorsement_requirement(slv_keyring_trust(source->keyring), own.header,
                                    subject->effects, own.block, judged->endorsed.endorser.msp_id);
    if (!own.requirement.rule) {
        return SLV_OK;
    }
    slv_verdict seal;
    SLV_TRY(slv_judge(&own, source, &seal, err));
    if (seal.fault != SLV_FAULT_NONE) {
        verdict->why = seal.why;
        slv_error_prefix(&verdict->why, "endorsement %zu, by %.*s", position + 1,
                         SLV_SHOW(judged->endorsed.endorser.msp_id));
        reject(verdict, seal.fault);
    }
    if (is_final(verdict)) {
        return SLV_OK;
    }
    judged->credential = seal.credential;
    judged->is_pending = seal.unless_revoked == SLV_OUTCOME_PENDING;
    memcpy(judged->digest, seal.digest, sizeof judged->digest);
    if (judged->is_pending) {
        verdict->unless_revoked = SLV_OUTCOME_PENDING;
    }
    check_signs_once(so_far, verdict);
    return SLV_OK;
}

slv_status slv_judge_call(const slv_call_case *subject, const slv_key_source *source,
                          slv_verdict *verdict, slv_judged_endorsements *endorsements,
                          slv_error *err)
{
    const slv_case *creator = &subject->creator;
    endorsements->count = 0;
    SLV_TRY(slv_judge(creator, source, verdict, err));
    if (creator->requirement.level != SLV_SEAL_EVERYTHING || is_final(verdict)) {
        return SLV_OK;
    }

    /* An endorser seals its response alone, and that names the request only by this hash. */
    bool answered;
    SLV_TRY(slv_transaction_is_answered(creator->header, subject->transaction, subject->effects,
                                        &answered, err));
    if (!answered) {
        slv_error_set(&verdict->why, SLV_E_VERIFY, SLV_NO_HINT,
                      "its results are the answer to another request");
        reject(verdict, SLV_FAULT_WRONG_RESPONSE);
        return SLV_OK;
    }
    if (subject->transaction->endorsements.count == 0) {
        slv_error_set(&verdict->why, SLV_E_VERIFY, SLV_NO_HINT, "nobody endorsed its results");
        reject(verdict, SLV_FAULT_MISSING_SEAL);
        return SLV_OK;
    }
    slv_endorsements rest;
    if (slv_endorsements_open(creator->envelope, subject->transaction, &rest, &verdict->why) !=
        SLV_OK) {
        reject(verdict, SLV_FAULT_INVALID_SEAL);
        return SLV_OK;
    }
    for (slv_endorsed next; !is_final(verdict) && slv_endorsements_next(&rest, &next);) {
        endorsements->each[endorsements->count++] = (slv_judged_endorsement){.endorsed = next};
        SLV_TRY(judge_last(subject, source, endorsements, verdict, err));
    }
    if (verdict->fault == SLV_FAULT_NONE) {
        verdict->outcome = verdict->unless_revoked;
    }
    return SLV_OK;
}
