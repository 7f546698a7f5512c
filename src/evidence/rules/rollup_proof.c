#include "evidence/rules/rollup_proof.h"

#include "base/encoding.h"
#include "evidence/keys/keyring_entry.h"

/* A successor must not be revoked up to this block. If the roll-up's alone counted, a thief could
 * prove in advance what it will seal in another key's name once the stolen one is revoked. */
static uint64_t last_block(const slv_rollup_case *subject)
{
    return subject->seal_block > subject->rollup_block ? subject->seal_block
                                                       : subject->rollup_block;
}

/* The seal's own algorithm has passed the rules that apply to its call. Which those are is not
 * kept, so any other must pass every rule that holds in the seal's block. */
static bool allows_algorithm(const slv_trust *trust, const slv_rollup_case *subject,
                             slv_algorithm algorithm)
{
    if (algorithm == slv_key_algorithm(subject->sealer->key)) {
        return true;
    }
    for (const slv_rule *rule = trust->rules; rule < trust->rules + trust->rule_count; rule++) {
        if (slv_block_range_has(rule->blocks, subject->seal_block) &&
            !(rule->algorithms & SLV_ALGORITHM_BIT(algorithm))) {
            return false;
        }
    }
    return slv_algorithm_is_post_quantum(algorithm);
}

static bool entitles(const slv_credential *successor, const slv_rollup_case *subject)
{
    if (successor->enrolment.role != subject->sealer->enrolment.role ||
        successor->block > subject->rollup_block) {
        return false;
    }
    if (!slv_enrolments_share_identity(&successor->enrolment, &subject->sealer->enrolment)) {
        return false;
    }
    if (slv_credential_revoked_from(successor) <= last_block(subject)) {
        return false;
    }
    /* A roll-up has no time, but a key that had expired when the seal was made succeeds nothing. */
    return slv_credential_expiry(successor, subject->rollup_block) > subject->seal_time_s;
}

const slv_credential *slv_rollup_find_successor(const slv_rollup_case *subject,
                                                const slv_keyring *keyring)
{
    slv_view msp_id = subject->sealer->enrolment.origin.msp_id;
    const slv_credential *at = slv_keyring_first_of_key(keyring, msp_id, subject->signer_id);
    if (!at || !allows_algorithm(keyring->trust, subject, slv_key_algorithm(at->key))) {
        return NULL;
    }
    while (at && !entitles(at, subject)) {
        at = slv_credential_next_of_key(at);
    }
    return at;
}

slv_status slv_rollup_find_prover(const slv_rollup_case *subject, slv_view msp_id,
                                  slv_view sealer_id, const slv_keyring *keyring,
                                  slv_rollup_prover *prover, slv_error *err)
{
    const slv_credential *sealer = subject->sealer;
    if (!slv_view_equal(sealer_id, slv_key_id(sealer->key)) ||
        !slv_view_equal(msp_id, sealer->enrolment.origin.msp_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the roll-up is of another key's seals");
    }
    if (slv_view_equal(subject->signer_id, sealer_id)) {
        *prover = (slv_rollup_prover){sealer, subject->rollup_block};
        return SLV_OK;
    }
    *prover = (slv_rollup_prover){slv_rollup_find_successor(subject, keyring), last_block(subject)};
    if (!prover->credential) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "key %s signed the roll-up, and may not prove the seals of key %s",
                        slv_hex(subject->signer_id).text, slv_hex(sealer_id).text);
    }
    return SLV_OK;
}

slv_status slv_rollup_find_signer(const slv_record_origin *origin, uint64_t block,
                                  const slv_keyring *keyring, const slv_credential **credential,
                                  slv_error *err)
{
    if (!slv_view_equal(origin->genesis, SLV_VIEW_OF(keyring->trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the roll-up is for another channel");
    }
    slv_key_use use = {.msp_id = origin->msp_id,
                       .key_id = origin->signer_id,
                       .role = SLV_ROLE_CLIENT,
                       .block = block};
    const slv_credential *role = slv_keyring_role_of(keyring, use.msp_id, use.key_id, block);
    if (role && role->enrolment.role == SLV_ROLE_ENDORSER) {
        use.role = SLV_ROLE_ENDORSER;
    }
    slv_fault fault = slv_keyring_check(keyring, &use, credential, err);
    return fault == SLV_FAULT_UNKNOWN_KEY ? SLV_E_VERIFY : SLV_OK;
}

bool slv_rollup_lateness_counts(uint64_t block, const slv_credential *stranded_by,
                                uint64_t stranded_in)
{
    return stranded_in > block || slv_rollup_is_late(stranded_by, stranded_in, NULL);
}

slv_series_fault slv_rollup_check_series(const slv_series_case *subject)
{
    if (subject->has_rival) {
        return SLV_SERIES_RIVAL;
    }
    if (subject->landed_before.len) {
        return slv_view_equal(subject->landed_before, subject->previous) ? SLV_SERIES_SOUND
                                                                         : SLV_SERIES_FORK;
    }
    return subject->number != 1 && subject->saw_every_rollup ? SLV_SERIES_GAP : SLV_SERIES_SOUND;
}
