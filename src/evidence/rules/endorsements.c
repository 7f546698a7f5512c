#include "evidence/rules/endorsements.h"

#include "base/encoding.h"
#include "evidence/rules/registry_writes.h"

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
    if (!other->credential || slv_view_equal(one->endorsed.signer, other->endorsed.signer)) {
        return false;
    }
    return slv_view_equal(slv_key_id(one->credential->key), slv_key_id(other->credential->key)) ||
           slv_enrolments_share_identity(&one->credential->enrolment,
                                         &other->credential->enrolment);
}

static const char *noun_for(const slv_endorsed *endorsed)
{
    return endorsed->is_of_update ? "signature" : "endorsement";
}

static const slv_trust *trust_of(const slv_call_case *subject, const slv_key_source *source)
{
    return subject->trust || !source->keyring ? subject->trust : slv_keyring_trust(source->keyring);
}

static void check_signs_once(const slv_judged_endorsements *so_far, slv_verdict *verdict)
{
    const slv_judged_endorsement *last = &so_far->each[so_far->count - 1];
    for (const slv_judged_endorsement *other = so_far->each; other < last; other++) {
        if (signs_twice(last, other)) {
            slv_error_set(&verdict->why, SLV_E_VERIFY, SLV_NO_HINT,
                          "two %ss by %.*s have other certificates, but one identity or one key",
                          noun_for(&last->endorsed), SLV_SHOW(last->endorsed.endorser.msp_id));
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
    const slv_trust *trust = trust_of(subject, source);
    const slv_creator *signer = &judged->endorsed.endorser;
    own.requirement = judged->endorsed.is_of_update
                          ? slv_administrator_requirement(trust, signer, own.block)
                          : slv_endorsement_requirement(trust, own.header, subject->effects,
                                                        own.block, signer->msp_id);
    if (!own.requirement.rule) {
        return SLV_OK;
    }
    /* `peer channel update` adds the submitter's own signature, which the transaction seal covers.
     */
    if (judged->endorsed.is_of_update && !judged->endorsed.seal.len &&
        slv_view_equal(judged->endorsed.signer, own.header->creator_bytes)) {
        judged->credential = verdict->credential;
        check_signs_once(so_far, verdict);
        return SLV_OK;
    }
    slv_verdict seal;
    SLV_TRY(slv_judge(&own, source, &seal, err));
    if (seal.fault != SLV_FAULT_NONE) {
        verdict->why = seal.why;
        slv_error_prefix(&verdict->why, "%s %zu, by %.*s", noun_for(&judged->endorsed),
                         position + 1, SLV_SHOW(judged->endorsed.endorser.msp_id));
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

static slv_status judge_each(const slv_call_case *subject, const slv_key_source *source,
                             slv_endorsements rest, slv_verdict *verdict,
                             slv_judged_endorsements *judged, slv_error *err)
{
    for (slv_endorsed next; !is_final(verdict) && slv_endorsements_next(&rest, &next);) {
        judged->each[judged->count++] = (slv_judged_endorsement){.endorsed = next};
        SLV_TRY(judge_last(subject, source, judged, verdict, err));
    }
    if (verdict->fault == SLV_FAULT_NONE) {
        verdict->outcome = verdict->unless_revoked;
    }
    return SLV_OK;
}

/* No seal makes up for such a write, and no exemption. */
static slv_status judge_registry_writes(const slv_call_case *subject, const slv_trust *trust,
                                        slv_verdict *verdict, slv_error *err)
{
    if (!trust || !slv_trust_covers_channel(trust, subject->creator.block)) {
        return SLV_OK;
    }
    slv_error why;
    slv_status status = slv_call_check_registry_writes(
        subject->creator.header, subject->transaction, subject->effects, trust->registry, &why);
    if (status == SLV_E_VERIFY) {
        verdict->why = why;
        verdict->ignored = false;
        reject(verdict, SLV_FAULT_BAD_REGISTRY_WRITE);
    } else if (status != SLV_OK) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    return SLV_OK;
}

slv_status slv_judge_update(const slv_call_case *subject, const slv_config_update *update,
                            const slv_key_source *source, slv_verdict *verdict,
                            slv_judged_endorsements *signatures, slv_error *err)
{
    signatures->count = 0;
    SLV_TRY(slv_judge(&subject->creator, source, verdict, err));
    if (subject->creator.requirement.level != SLV_SEAL_EVERYTHING || is_final(verdict)) {
        return SLV_OK;
    }
    slv_endorsements rest;
    if (slv_update_signatures_open(update, &rest, &verdict->why) != SLV_OK) {
        reject(verdict, SLV_FAULT_INVALID_SEAL);
        return SLV_OK;
    }
    SLV_TRY(judge_each(subject, source, rest, verdict, signatures, err));
    /* The submitter's own was a signer among the others, but has no seal to keep or to count. */
    for (size_t i = 0; i < signatures->count; i++) {
        if (!signatures->each[i].endorsed.seal.len) {
            signatures->each[i].credential = NULL;
        }
    }
    return SLV_OK;
}

slv_status slv_judge_call(const slv_call_case *subject, const slv_key_source *source,
                          slv_verdict *verdict, slv_judged_endorsements *endorsements,
                          slv_error *err)
{
    const slv_case *creator = &subject->creator;
    endorsements->count = 0;
    SLV_TRY(slv_judge(creator, source, verdict, err));
    SLV_TRY(judge_registry_writes(subject, trust_of(subject, source), verdict, err));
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
    return judge_each(subject, source, rest, verdict, endorsements, err);
}
