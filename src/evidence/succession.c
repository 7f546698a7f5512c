#include "evidence/succession.h"

#include "evidence/keyring_entry.h"

/* The seal's own algorithm has passed the rules that apply to its call. Which those are is not
 * kept, so any other must pass every rule that holds in the seal's block. */
static bool allows_algorithm(const slv_trust *trust, const slv_succession *succession,
                             slv_algorithm algorithm)
{
    if (algorithm == slv_key_algorithm(succession->sealer->key)) {
        return true;
    }
    for (const slv_rule *rule = trust->rules; rule < trust->rules + trust->rule_count; rule++) {
        if (slv_block_range_has(rule->blocks, succession->seal_block) &&
            !(rule->algorithms & SLV_ALGORITHM_BIT(algorithm))) {
            return false;
        }
    }
    return slv_algorithm_is_post_quantum(algorithm);
}

static bool entitles(const slv_credential *successor, const slv_succession *succession)
{
    if (successor->enrolment.role != SLV_ROLE_CLIENT ||
        successor->block > succession->rollup_block) {
        return false;
    }
    if (!slv_enrolments_share_identity(&successor->enrolment, &succession->sealer->enrolment)) {
        return false;
    }
    if (slv_credential_revoked_from(successor) <= slv_succession_last_block(succession)) {
        return false;
    }
    /* A roll-up has no time, but a key that had expired when the seal was made succeeds nothing. */
    return slv_credential_expiry(successor, succession->rollup_block) > succession->seal_time_s;
}

const slv_credential *slv_succession_find(const slv_succession *succession,
                                          const slv_keyring *keyring)
{
    slv_view msp_id = succession->sealer->enrolment.origin.msp_id;
    const slv_credential *at = slv_keyring_first_of_key(keyring, msp_id, succession->successor_id);
    if (!at || !allows_algorithm(keyring->trust, succession, slv_key_algorithm(at->key))) {
        return NULL;
    }
    while (at && !entitles(at, succession)) {
        at = slv_credential_next_of_key(at);
    }
    return at;
}
