/* Whether a key is good at some block and time. Worked out afresh for each question, because a
 * later revocation can change the answer for an earlier block. */
#include "evidence/keyring_entry.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"

uint64_t slv_key_entry_banned_by_root(const slv_key_entry *entry)
{
    uint64_t first = SLV_NO_LAST_BLOCK;
    for (const slv_ban *ban = entry->bans; ban; ban = ban->next_of_key) {
        if (!ban->issuer && ban->from_block < first) {
            first = ban->from_block;
        }
    }
    return first;
}

int64_t slv_key_entry_issues_until(const slv_key_entry *entry, uint64_t block)
{
    int64_t latest_s = 0;
    for (const slv_grant *grant = entry->grants; grant; grant = grant->next_of_key) {
        const slv_enrolment *enrolment = &grant->credential.enrolment;
        if (enrolment->role == SLV_ROLE_ISSUER && grant->credential.block <= block &&
            enrolment->expires_s > latest_s) {
            latest_s = enrolment->expires_s;
        }
    }
    return latest_s;
}

bool slv_issuer_is_void_in(const slv_key_entry *issuer, uint64_t landed_in)
{
    return issuer && slv_key_entry_banned_by_root(issuer) <= landed_in;
}

static bool is_void(const slv_ban *revocation)
{
    for (const slv_ban *ban = revocation->issuer ? revocation->issuer->bans : NULL; ban;
         ban = ban->next_of_key) {
        if (!ban->issuer && !ban->lost && ban->from_block <= revocation->block) {
            return true;
        }
    }
    return false;
}

/* Only a root revokes an issuer. Otherwise two issuers could void each other's revocations. */
static uint64_t banned_from(const slv_key_entry *entry, slv_role role)
{
    uint64_t first = slv_key_entry_banned_by_root(entry);
    for (const slv_ban *ban = entry->bans; ban && role != SLV_ROLE_ISSUER; ban = ban->next_of_key) {
        if (ban->from_block < first && !is_void(ban)) {
            first = ban->from_block;
        }
    }
    return first;
}

uint64_t slv_keyring_revoked_from(const slv_keyring *keyring, slv_view msp_id, slv_view key_id,
                                  slv_role role)
{
    const slv_key_entry *entry = slv_keyring_entry(keyring, msp_id, key_id);
    return entry ? banned_from(entry, role) : SLV_NO_LAST_BLOCK;
}

bool slv_credential_is_void(const slv_credential *credential)
{
    return slv_issuer_is_void_in(((const slv_grant *)credential)->issuer, credential->block);
}

bool slv_keyring_voids(const slv_keyring *keyring, slv_view msp_id, slv_view signer_id,
                       uint64_t block)
{
    return !slv_trust_find_root(keyring->trust, msp_id, signer_id, block) &&
           slv_issuer_is_void_in(slv_keyring_entry(keyring, msp_id, signer_id), block);
}

bool slv_credential_is_by_root(const slv_credential *credential)
{
    return !((const slv_grant *)credential)->issuer;
}

uint64_t slv_credential_revoked_from(const slv_credential *credential)
{
    const slv_grant *grant = (const slv_grant *)credential;
    if (slv_credential_is_void(credential)) {
        return 0;
    }
    uint64_t banned = banned_from(grant->entry, credential->enrolment.role);
    uint64_t displaced = slv_grant_displaced_from(grant);
    return banned < displaced ? banned : displaced;
}

bool slv_credential_is_revived(const slv_credential *credential)
{
    return ((const slv_grant *)credential)->entry->bans &&
           credential->enrolment.role != SLV_ROLE_ISSUER &&
           slv_credential_revoked_from(credential) == SLV_NO_LAST_BLOCK;
}

/* A key ends with its issuer, so an expired issuer gains nothing by signing enrolments. */
int64_t slv_credential_expiry(const slv_credential *credential, uint64_t block)
{
    const slv_key_entry *issuer = ((const slv_grant *)credential)->issuer;
    int64_t issuer_s = issuer ? slv_key_entry_issues_until(issuer, block) : INT64_MAX;
    return credential->enrolment.expires_s < issuer_s ? credential->enrolment.expires_s : issuer_s;
}

slv_chain slv_credential_chain(const slv_credential *credential, uint64_t block)
{
    const slv_key_entry *issuer = ((const slv_grant *)credential)->issuer;
    slv_chain chain = {0};
    for (const slv_grant *grant = issuer ? issuer->grants : NULL; grant;
         grant = grant->next_of_key) {
        const slv_credential *next = &grant->credential;
        if (next->enrolment.role == SLV_ROLE_ISSUER && next->block <= block &&
            (!chain.count ||
             next->enrolment.expires_s > chain.links[chain.count - 1]->enrolment.expires_s)) {
            chain.count = chain.count ? 2 : 1;
            chain.links[chain.count - 1] = next;
        }
    }
    chain.links[chain.count++] = credential;
    return chain;
}

static slv_fault check_grant(const slv_grant *grant, uint64_t block, int64_t time_s, slv_error *why)
{
    const slv_view id = SLV_VIEW_OF(grant->entry->name.id);
    const slv_enrolment *enrolment = &grant->credential.enrolment;
    uint64_t from_block = banned_from(grant->entry, enrolment->role);
    if (from_block <= block) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("enrol a new key"),
                      "key %s is revoked from block %" PRIu64, slv_hex(id).text, from_block);
        return SLV_FAULT_REVOKED_KEY;
    }
    if (slv_issuer_is_void_in(grant->issuer, grant->credential.block)) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("have a good issuer enrol the key again"),
                      "key %s was enrolled in block %" PRIu64 " by an issuer that is revoked there",
                      slv_hex(id).text, grant->credential.block);
        return SLV_FAULT_REVOKED_KEY;
    }
    if (slv_grant_displaced_from(grant) <= block) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                      "key %s is enrolled in another role than %s", slv_hex(id).text,
                      slv_role_name(enrolment->role));
        return SLV_FAULT_REVOKED_KEY;
    }
    int64_t expires_s = slv_credential_expiry(&grant->credential, block);
    bool own = expires_s == enrolment->expires_s;
    if (expires_s <= time_s) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("enrol it again, with a later expiry"),
                      "%skey %s expired at %s", own ? "" : "the issuer of ", slv_hex(id).text,
                      slv_time_text(expires_s).text);
        return SLV_FAULT_EXPIRED_KEY;
    }
    return SLV_FAULT_NONE;
}

static bool is_candidate(const slv_grant *grant, slv_role role, uint64_t block)
{
    return grant->credential.enrolment.role == role && grant->credential.block <= block;
}

static void explain_unknown(const slv_keyring *keyring, const slv_key_use *use, slv_error *why)
{
    if (!slv_trust_find_msp(keyring->trust, use->msp_id)) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("add that organisation's root to the trust file"),
                      "key %s is unknown: the trust file has no root for %.*s",
                      slv_hex(use->key_id).text, SLV_SHOW(use->msp_id));
        return;
    }
    slv_error_set(why, SLV_E_VERIFY, SLV_HINT("enrol the key before using it"),
                  "key %s has no %s enrolment that chains to a root of %.*s",
                  slv_hex(use->key_id).text, slv_role_name(use->role), SLV_SHOW(use->msp_id));
}

/* A key may have several enrolments, as renewal adds one. Any that is good will do. Failing that,
 * the fault is that of the newest which is for this identity. */
slv_fault slv_keyring_check(const slv_keyring *keyring, const slv_key_use *use,
                            const slv_credential **credential, slv_error *why)
{
    *credential = NULL;
    slv_fault fault = SLV_FAULT_UNKNOWN_KEY;
    const slv_key_entry *entry = slv_keyring_entry(keyring, use->msp_id, use->key_id);
    for (const slv_grant *grant = entry ? entry->grants : NULL; grant; grant = grant->next_of_key) {
        if (!is_candidate(grant, use->role, use->block)) {
            continue;
        }
        bool first = fault == SLV_FAULT_UNKNOWN_KEY;
        if (use->creator && use->bound != &grant->credential &&
            slv_enrolment_binds(&grant->credential.enrolment, use->creator, first ? why : NULL) !=
                SLV_OK) {
            fault = first ? SLV_FAULT_WRONG_IDENTITY : fault;
            continue;
        }
        *credential = &grant->credential;
        fault = check_grant(grant, use->block, use->time_s, why);
        if (fault == SLV_FAULT_NONE) {
            break;
        }
    }
    if (fault == SLV_FAULT_UNKNOWN_KEY) {
        explain_unknown(keyring, use, why);
    }
    return fault;
}

slv_fault slv_keyring_recheck(const slv_credential *credential, uint64_t block, int64_t time_s,
                              slv_error *why)
{
    const slv_grant *used = (const slv_grant *)credential;
    const slv_enrolment *bound = &credential->enrolment;
    slv_fault fault = check_grant(used, block, time_s, why);
    for (const slv_grant *other = used->entry->grants; other && fault; other = other->next_of_key) {
        if (is_candidate(other, bound->role, block) &&
            slv_enrolments_share_identity(&other->credential.enrolment, bound) &&
            check_grant(other, block, time_s, NULL) == SLV_FAULT_NONE) {
            fault = SLV_FAULT_NONE;
        }
    }
    return fault;
}
