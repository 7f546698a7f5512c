#include "evidence/rules/verdict.h"

#include "base/encoding.h"

/* Each step fails into verdict->why, and names its fault. */
static slv_status blame(slv_verdict *verdict, slv_fault fault, slv_status status)
{
    if (status != SLV_OK) {
        verdict->fault = fault;
    }
    return status;
}

const slv_key *slv_key_source_find(const slv_key_source *source, slv_view msp_id, slv_view key_id)
{
    if (source->keyring) {
        const slv_credential *first = slv_keyring_first_of_key(source->keyring, msp_id, key_id);
        return first ? first->key : NULL;
    }
    for (size_t i = 0; i < source->key_count; i++) {
        if (slv_view_equal(slv_key_id(source->keys[i]), key_id)) {
            return source->keys[i];
        }
    }
    return NULL;
}

slv_verdict_outcome slv_outcome_under(const slv_key *key)
{
    return slv_algorithm_is_post_quantum(slv_key_algorithm(key)) ? SLV_OUTCOME_VERIFIED
                                                                 : SLV_OUTCOME_CLASSICAL;
}

/* A guard sees a proposal, and can ask for no more than a request seal. */
static bool asks_for_transaction_seal(const slv_case *subject)
{
    return subject->envelope && subject->requirement.level != SLV_SEAL_REQUESTS;
}

static const slv_creator *signer_of(const slv_case *subject)
{
    return subject->endorsed ? &subject->endorsed->endorser : &subject->header->creator;
}

slv_status slv_due_seal_read(const slv_envelope *envelope, slv_view input, slv_seal_level level,
                             slv_seal *seal, slv_error *err)
{
    return level == SLV_SEAL_REQUESTS ? slv_creator_seal_read(envelope, input, seal, err)
                                      : slv_transaction_seal_read(envelope, seal, err);
}

static slv_status read_seal(const slv_case *subject, slv_seal *seal, slv_error *err)
{
    if (subject->seal) {
        *seal = *subject->seal;
        return SLV_OK;
    }
    if (subject->endorsed) {
        return slv_endorsement_seal_read(subject->endorsed, seal, err);
    }
    if (!subject->envelope) {
        return slv_seal_read(subject->input, seal, err);
    }
    return slv_due_seal_read(subject->envelope, subject->input, subject->requirement.level, seal,
                             err);
}

static slv_status digest_of(const slv_case *subject, const slv_seal *seal,
                            uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    if (subject->endorsed) {
        return slv_endorsement_seal_digest(subject->endorsed, subject->genesis, seal, digest, err);
    }
    return subject->envelope
               ? slv_creator_seal_digest(subject->envelope, subject->genesis, seal, digest, err)
               : slv_seal_digest(subject->header, seal->covered, digest, err);
}

static slv_status find_key(const slv_case *subject, const slv_key_source *source,
                           slv_verdict *verdict)
{
    if (!source->keyring) {
        verdict->key = slv_key_source_find(source, SLV_EMPTY, verdict->seal.key_id);
        if (verdict->key) {
            return SLV_OK;
        }
        verdict->fault = SLV_FAULT_UNKNOWN_KEY;
        return slv_fail(&verdict->why, SLV_E_VERIFY, SLV_NO_HINT, "key %s is not among those given",
                        slv_hex(verdict->seal.key_id).text);
    }
    const slv_key_use use = {
        .msp_id = signer_of(subject)->msp_id,
        .key_id = verdict->seal.key_id,
        .role = subject->endorsed && !subject->endorsed->is_of_update ? SLV_ROLE_ENDORSER
                                                                      : SLV_ROLE_CLIENT,
        .creator = signer_of(subject),
        .bound = subject->done ? subject->done->bound : NULL,
        .block = subject->block,
        .time_s = subject->time_s,
        .binds_attributes = asks_for_transaction_seal(subject),
    };
    slv_fault fault = slv_keyring_check(source->keyring, &use, &verdict->credential, &verdict->why);
    if (fault != SLV_FAULT_NONE && fault != SLV_FAULT_REVOKED_KEY) {
        return blame(verdict, fault, slv_never_ok(verdict->why.status));
    }
    verdict->fault = fault;
    verdict->key = verdict->credential->key;
    return SLV_OK;
}

static slv_status check_algorithm(const slv_requirement *requirement, slv_verdict *verdict)
{
    slv_algorithm algorithm = slv_key_algorithm(verdict->key);
    if (requirement->forbidden & SLV_ALGORITHM_BIT(algorithm)) {
        verdict->fault = SLV_FAULT_FORBIDDEN_ALGORITHM;
        return slv_fail(&verdict->why, SLV_E_VERIFY,
                        SLV_HINT("enrol a key of an algorithm that the trust file allows"),
                        "key %s is %s, which the rules do not allow here",
                        slv_hex(verdict->seal.key_id).text, slv_algorithm_name(algorithm));
    }
    return SLV_OK;
}

static const char *subject_name(slv_seal_kind kind)
{
    if (kind == SLV_ENDORSEMENT_SEAL) {
        return "result";
    }
    return kind == SLV_CONFIGURATION_SEAL ? "update" : "transaction";
}

static slv_status check_signature(slv_view signature, slv_verdict *verdict)
{
    slv_status status = slv_seal_verify(verdict->seal.kind, verdict->key, verdict->digest,
                                        signature, &verdict->why);
    if (status == SLV_E_VERIFY) {
        verdict->fault = SLV_FAULT_BAD_SIGNATURE;
        return slv_fail(&verdict->why, SLV_E_VERIFY, SLV_HINT("change nothing after sealing"),
                        "the %s is not what key %s signed", subject_name(verdict->seal.kind),
                        slv_hex(verdict->seal.key_id).text);
    }
    return status;
}

static slv_status check_proposal(const slv_proposal *proposal, slv_verdict *verdict)
{
    const slv_seal *seal = &verdict->seal;
    slv_seal_extension extension;
    SLV_TRY(blame(verdict, SLV_FAULT_INVALID_SEAL,
                  slv_seal_extension_parse(proposal->extension, &extension, &verdict->why)));
    SLV_TRY(check_signature(seal->mode == SLV_SEAL_INLINE ? seal->signature : extension.signature,
                            verdict));
    return blame(
        verdict, SLV_FAULT_CHANGED_TRANSIENT,
        slv_seal_check_transient(seal, proposal->payload.transient, extension.salt, &verdict->why));
}

static slv_status check_unsealed(const slv_case *subject, slv_verdict *verdict)
{
    verdict->outcome = SLV_OUTCOME_UNSEALED;
    if (!subject->requirement.rule) {
        return SLV_OK;
    }
    verdict->fault = SLV_FAULT_MISSING_SEAL;
    const char *chaincode = subject->requirement.rule->chaincode;
    const bool on_channel = slv_rule_is_whole_channel(subject->requirement.rule);
    const char *verb = on_channel ? "submits to" : "writes to";
    const char *place = on_channel ? "the channel" : chaincode;
    const slv_view msp_id = subject->header->creator.msp_id;
    if (subject->endorsed && subject->endorsed->is_of_update) {
        return slv_fail(&verdict->why, SLV_E_VERIFY,
                        SLV_HINT("run `selvage config sign` after `peer channel signconfigtx`"),
                        "it has no seal");
    }
    if (subject->header->type == SLV_HEADER_CONFIG_UPDATE) {
        return slv_fail(
            &verdict->why, SLV_E_VERIFY, SLV_HINT("send it through `selvage proxy`"),
            "a member of %.*s submits a configuration update without a transaction seal",
            SLV_SHOW(msp_id));
    }
    if (subject->endorsed) {
        return slv_fail(&verdict->why, SLV_E_VERIFY,
                        SLV_HINT("run `selvage endorser` beside that peer"),
                        "it has no seal, and a rule on %s asks for one", chaincode);
    }
    if (asks_for_transaction_seal(subject)) {
        return slv_fail(&verdict->why, SLV_E_VERIFY, SLV_HINT("send it through `selvage proxy`"),
                        "a member of %.*s %s %s without a transaction seal", SLV_SHOW(msp_id), verb,
                        place);
    }
    return slv_fail(&verdict->why, SLV_E_VERIFY, SLV_HINT("seal the proposal before signing it"),
                    "a member of %.*s %s %s without a seal", SLV_SHOW(msp_id), verb, place);
}

static slv_status examine(const slv_case *subject, const slv_key_source *source,
                          slv_verdict *verdict)
{
    const slv_seal *seal = &verdict->seal;
    SLV_TRY(
        blame(verdict, SLV_FAULT_INVALID_SEAL, read_seal(subject, &verdict->seal, &verdict->why)));
    if (!seal->present) {
        return check_unsealed(subject, verdict);
    }
    SLV_TRY(find_key(subject, source, verdict));
    SLV_TRY(check_algorithm(&subject->requirement, verdict));
    const slv_seal_work *done =
        subject->done && subject->done->key == verdict->key ? subject->done : NULL;
    if (done) {
        memcpy(verdict->digest, done->digest, sizeof verdict->digest);
    } else {
        SLV_TRY(digest_of(subject, seal, verdict->digest, &verdict->why));
    }

    slv_verdict_outcome outcome = slv_outcome_under(verdict->key);
    if (subject->proposal) {
        SLV_TRY(check_proposal(subject->proposal, verdict));
    } else if (!seal->signature.len) {
        outcome = SLV_OUTCOME_PENDING;
    } else if (!done || !done->signature_is_good) {
        SLV_TRY(check_signature(seal->signature, verdict));
    }
    verdict->unless_revoked = outcome;
    verdict->outcome = verdict->fault == SLV_FAULT_NONE ? outcome : SLV_OUTCOME_REJECTED;
    return SLV_OK;
}

/* For a seal with a fault. Most faults are found before the signature is read. */
static bool enrolled_key_signed(const slv_case *subject, const slv_keyring *keyring,
                                const slv_verdict *verdict)
{
    if (verdict->fault == SLV_FAULT_INVALID_SEAL || verdict->fault == SLV_FAULT_UNKNOWN_KEY ||
        verdict->fault == SLV_FAULT_BAD_SIGNATURE) {
        return false;
    }
    if (verdict->fault == SLV_FAULT_REVOKED_KEY) {
        return verdict->unless_revoked != SLV_OUTCOME_PENDING;
    }
    /* In roll-up mode a proposal has the signature, and a block does not. */
    const slv_seal *seal = &verdict->seal;
    slv_view signature = seal->signature;
    slv_seal_extension extension;
    if (!signature.len && subject->proposal &&
        slv_seal_extension_parse(subject->proposal->extension, &extension, NULL) == SLV_OK) {
        signature = extension.signature;
    }
    if (!signature.len) {
        return false;
    }
    const slv_credential *enrolled =
        slv_keyring_first_of_key(keyring, signer_of(subject)->msp_id, seal->key_id);
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    /* A check that could not be made excuses nothing. */
    return digest_of(subject, seal, digest, NULL) != SLV_OK ||
           slv_seal_verify(seal->kind, enrolled->key, digest, signature, NULL) != SLV_E_VERIFY;
}

slv_status slv_judge(const slv_case *subject, const slv_key_source *source, slv_verdict *verdict,
                     slv_error *err)
{
    *verdict = (slv_verdict){.outcome = SLV_OUTCOME_REJECTED};
    slv_status status = examine(subject, source, verdict);
    bool unexplained = verdict->fault == SLV_FAULT_NONE || verdict->fault == SLV_FAULT_REVOKED_KEY;
    if (status == SLV_E_MEMORY || status == SLV_E_INTERNAL || (status != SLV_OK && unexplained)) {
        return slv_fail(err, status, verdict->why.hint, "%s", verdict->why.message);
    }
    if (verdict->fault != SLV_FAULT_NONE && source->keyring && !subject->requirement.rule) {
        verdict->ignored = !enrolled_key_signed(subject, source->keyring, verdict);
    }
    return SLV_OK;
}
