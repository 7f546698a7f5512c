/* Whether a key is good at some block and time. Worked out afresh for each question, because a
 * later revocation can change the answer for an earlier block. */
#include "evidence/keys/keyring_entry.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"

uint64_t slv_key_entry_revoked_by_root(const slv_key_entry *entry)
{
    uint64_t first = SLV_NO_LAST_BLOCK;
    for (const slv_kept_revocation *kept = entry->revocations; kept; kept = kept->next_of_key) {
        if (!kept->issuer && kept->from_block < first) {
            first = kept->from_block;
        }
    }
    return first;
}

int64_t slv_key_entry_issues_until(const slv_key_entry *entry, uint64_t block)
{
    int64_t latest_s = 0;
    for (const slv_kept_enrolment *kept = entry->enrolments; kept; kept = kept->next_of_key) {
        const slv_enrolment *enrolment = &kept->credential.enrolment;
        if (enrolment->role == SLV_ROLE_ISSUER && kept->credential.block <= block &&
            enrolment->expires_s > latest_s) {
            latest_s = enrolment->expires_s;
        }
    }
    return latest_s;
}

bool slv_issuer_is_void_in(const slv_key_entry *issuer, uint64_t landed_in)
{
    return issuer && slv_key_entry_revoked_by_root(issuer) <= landed_in;
}

static bool is_void(const slv_kept_revocation *revocation)
{
    for (const slv_kept_revocation *kept = revocation->issuer ? revocation->issuer->revocations
                                                              : NULL;
         kept; kept = kept->next_of_key) {
        if (!kept->issuer && !kept->lost && kept->from_block <= revocation->block) {
            return true;
        }
    }
    return false;
}

/* Only a root revokes an issuer. Otherwise two issuers could void each other's revocations. */
static uint64_t revoked_from(const slv_key_entry *entry, slv_role role)
{
    uint64_t first = slv_key_entry_revoked_by_root(entry);
    for (const slv_kept_revocation *kept = entry->revocations; kept && role != SLV_ROLE_ISSUER;
         kept = kept->next_of_key) {
        if (kept->from_block < first && !is_void(kept)) {
            first = kept->from_block;
        }
    }
    return first;
}

uint64_t slv_keyring_revoked_from(const slv_keyring *keyring, slv_view msp_id, slv_view key_id,
                                  slv_role role)
{
    const slv_key_entry *entry = slv_keyring_entry(keyring, msp_id, key_id);
    return entry ? revoked_from(entry, role) : SLV_NO_LAST_BLOCK;
}

bool slv_credential_is_void(const slv_credential *credential)
{
    return slv_issuer_is_void_in(((const slv_kept_enrolment *)credential)->issuer,
                                 credential->block);
}

bool slv_keyring_voids(const slv_keyring *keyring, slv_view msp_id, slv_view signer_id,
                       uint64_t block)
{
    return !slv_trust_find_root(keyring->trust, msp_id, signer_id, block) &&
           slv_issuer_is_void_in(slv_keyring_entry(keyring, msp_id, signer_id), block);
}

bool slv_credential_is_by_root(const slv_credential *credential)
{
    return !((const slv_kept_enrolment *)credential)->issuer;
}

/* A key has one role. A root's word ranks above an issuer's, so that no issuer can stand in the way
 * of a root, and among equals the first holds, so that none can end a key that is in use. */
static const slv_kept_enrolment *earlier_of(const slv_kept_enrolment *so_far,
                                            const slv_kept_enrolment *next)
{
    return so_far && so_far->credential.block <= next->credential.block ? so_far : next;
}

const slv_kept_enrolment *slv_key_entry_role(const slv_key_entry *entry, uint64_t block)
{
    const slv_kept_enrolment *by_root = NULL;
    const slv_kept_enrolment *by_issuer = NULL;
    for (const slv_kept_enrolment *kept = entry->enrolments; kept; kept = kept->next_of_key) {
        if (kept->credential.block > block || slv_credential_is_void(&kept->credential)) {
            continue;
        }
        if (kept->issuer) {
            by_issuer = earlier_of(by_issuer, kept);
        } else {
            by_root = earlier_of(by_root, kept);
        }
    }
    return by_root ? by_root : by_issuer;
}

const slv_credential *slv_keyring_role_of(const slv_keyring *keyring, slv_view msp_id,
                                          slv_view key_id, uint64_t block)
{
    const slv_key_entry *entry = slv_keyring_entry(keyring, msp_id, key_id);
    const slv_kept_enrolment *kept = entry ? slv_key_entry_role(entry, block) : NULL;
    return kept ? &kept->credential : NULL;
}

/* The first block in which the key has another role than this one, or SLV_NO_LAST_BLOCK. */
static uint64_t displaced_from(const slv_kept_enrolment *kept)
{
    const slv_role role = kept->credential.enrolment.role;
    const slv_kept_enrolment *on_landing = slv_key_entry_role(kept->entry, kept->credential.block);
    if (on_landing && on_landing->credential.enrolment.role != role) {
        return 0;
    }
    const slv_kept_enrolment *in_the_end = slv_key_entry_role(kept->entry, SLV_NO_LAST_BLOCK);
    if (in_the_end && in_the_end->credential.enrolment.role != role) {
        return in_the_end->credential.block;
    }
    return SLV_NO_LAST_BLOCK;
}

uint64_t slv_credential_revoked_from(const slv_credential *credential)
{
    const slv_kept_enrolment *kept = (const slv_kept_enrolment *)credential;
    if (slv_credential_is_void(credential)) {
        return 0;
    }
    uint64_t revoked = revoked_from(kept->entry, credential->enrolment.role);
    uint64_t displaced = displaced_from(kept);
    return revoked < displaced ? revoked : displaced;
}

uint64_t slv_keyring_enrolled_until(const slv_keyring *keyring, slv_view msp_id, slv_view key_id,
                                    slv_role role)
{
    uint64_t last = 0;
    for (const slv_credential *at = slv_keyring_first_of_key(keyring, msp_id, key_id); at;
         at = slv_credential_next_of_key(at)) {
        uint64_t from = slv_credential_revoked_from(at);
        last = at->enrolment.role == role && from > last ? from : last;
    }
    return last;
}

bool slv_credential_is_revived(const slv_credential *credential)
{
    return ((const slv_kept_enrolment *)credential)->entry->revocations &&
           credential->enrolment.role != SLV_ROLE_ISSUER &&
           slv_credential_revoked_from(credential) == SLV_NO_LAST_BLOCK;
}

/* A key ends with its issuer, so an expired issuer gains nothing by signing enrolments. */
int64_t slv_credential_expiry(const slv_credential *credential, uint64_t block)
{
    const slv_key_entry *issuer = ((const slv_kept_enrolment *)credential)->issuer;
    int64_t issuer_s = issuer ? slv_key_entry_issues_until(issuer, block) : INT64_MAX;
    return credential->enrolment.expires_s < issuer_s ? credential->enrolment.expires_s : issuer_s;
}

slv_chain slv_credential_chain(const slv_credential *credential, uint64_t block)
{
    const slv_key_entry *issuer = ((const slv_kept_enrolment *)credential)->issuer;
    slv_chain chain = {0};
    for (const slv_kept_enrolment *kept = issuer ? issuer->enrolments : NULL; kept;
         kept = kept->next_of_key) {
        const slv_credential *next = &kept->credential;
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

static slv_fault check_enrolment(const slv_kept_enrolment *kept, uint64_t block, int64_t time_s,
                                 slv_error *why)
{
    const slv_view id = SLV_VIEW_OF(kept->entry->name.id);
    const slv_enrolment *enrolment = &kept->credential.enrolment;
    uint64_t from_block = revoked_from(kept->entry, enrolment->role);
    if (from_block <= block) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("enrol a new key"),
                      "key %s is revoked from block %" PRIu64, slv_hex(id).text, from_block);
        return SLV_FAULT_REVOKED_KEY;
    }
    if (slv_issuer_is_void_in(kept->issuer, kept->credential.block)) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("have a good issuer enrol the key again"),
                      "key %s was enrolled in block %" PRIu64 " by an issuer that is revoked there",
                      slv_hex(id).text, kept->credential.block);
        return SLV_FAULT_REVOKED_KEY;
    }
    if (displaced_from(kept) <= block) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                      "key %s is enrolled in another role than %s", slv_hex(id).text,
                      slv_role_name(enrolment->role));
        return SLV_FAULT_REVOKED_KEY;
    }
    int64_t expires_s = slv_credential_expiry(&kept->credential, block);
    bool own = expires_s == enrolment->expires_s;
    if (expires_s <= time_s) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("enrol it again, with a later expiry"),
                      "%skey %s expired at %s", own ? "" : "the issuer of ", slv_hex(id).text,
                      slv_time_text(expires_s).text);
        return SLV_FAULT_EXPIRED_KEY;
    }
    return SLV_FAULT_NONE;
}

static bool is_candidate(const slv_kept_enrolment *kept, slv_role role, uint64_t block)
{
    return kept->credential.enrolment.role == role && kept->credential.block <= block;
}

static void explain_unknown(const slv_keyring *keyring, const slv_key_use *use, bool has_version_1,
                            slv_error *why)
{
    if (has_version_1) {
        slv_error_set(why, SLV_E_VERIFY, SLV_HINT("run `selvage upgrade-keys`"),
                      "key %s has only an enrolment of version 1, which serves no rule on more than"
                      " requests",
                      slv_hex(use->key_id).text);
        return;
    }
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

static slv_status check_binds(const slv_credential *credential, const slv_key_use *use,
                              slv_error *why)
{
    if (!use->creator || use->bound == credential ||
        (use->bound &&
         slv_enrolments_share_identity(&use->bound->enrolment, &credential->enrolment))) {
        return SLV_OK;
    }
    return slv_enrolment_binds(&credential->enrolment, use->creator, why);
}

/* A key may have several enrolments, as renewal adds one. Any that is good will do. Failing that,
 * the fault is that of the newest which is for this identity. */
slv_fault slv_keyring_check(const slv_keyring *keyring, const slv_key_use *use,
                            const slv_credential **credential, slv_error *why)
{
    *credential = NULL;
    slv_fault fault = SLV_FAULT_UNKNOWN_KEY;
    bool has_version_1 = false;
    const slv_key_entry *entry = slv_keyring_entry(keyring, use->msp_id, use->key_id);
    for (const slv_kept_enrolment *kept = entry ? entry->enrolments : NULL; kept;
         kept = kept->next_of_key) {
        if (!is_candidate(kept, use->role, use->block)) {
            continue;
        }
        if (use->binds_attributes && kept->credential.enrolment.version < 2) {
            has_version_1 = true;
            continue;
        }
        bool first = fault == SLV_FAULT_UNKNOWN_KEY;
        if (check_binds(&kept->credential, use, first ? why : NULL) != SLV_OK) {
            fault = first ? SLV_FAULT_WRONG_IDENTITY : fault;
            continue;
        }
        *credential = &kept->credential;
        fault = check_enrolment(kept, use->block, use->time_s, why);
        if (fault == SLV_FAULT_NONE) {
            break;
        }
    }
    if (fault == SLV_FAULT_UNKNOWN_KEY) {
        explain_unknown(keyring, use, has_version_1, why);
    }
    return fault;
}

const slv_credential *slv_credential_closest(const slv_credential *credential,
                                             const slv_key_use *use)
{
    for (const slv_kept_enrolment *kept =
             ((const slv_kept_enrolment *)credential)->entry->enrolments;
         kept && credential->enrolment.version < 2; kept = kept->next_of_key) {
        if (kept->credential.enrolment.version >= 2 && is_candidate(kept, use->role, use->block) &&
            check_binds(&kept->credential, use, NULL) == SLV_OK) {
            return &kept->credential;
        }
    }
    return credential;
}

static bool stands_in(const slv_enrolment *other, const slv_enrolment *bound, slv_stand_ins allowed)
{
    if (other->version >= 2 && allowed != SLV_STAND_INS_BY_NAME) {
        return slv_enrolments_share_identity(bound, other);
    }
    return allowed != SLV_STAND_INS_OF_VERSION_2 && slv_enrolments_share_names(bound, other);
}

const slv_credential *slv_credential_first_good(const slv_credential *credential,
                                                slv_stand_ins allowed, uint64_t block,
                                                int64_t time_s)
{
    const slv_kept_enrolment *used = (const slv_kept_enrolment *)credential;
    for (const slv_kept_enrolment *kept = used->entry->enrolments; kept; kept = kept->next_of_key) {
        bool counts = kept == used ||
                      (is_candidate(kept, credential->enrolment.role, block) &&
                       stands_in(&kept->credential.enrolment, &credential->enrolment, allowed));
        if (counts && check_enrolment(kept, block, time_s, NULL) == SLV_FAULT_NONE) {
            return &kept->credential;
        }
    }
    return NULL;
}

slv_fault slv_keyring_recheck_among(const slv_credential *credential, slv_stand_ins allowed,
                                    uint64_t block, int64_t time_s, slv_error *why)
{
    slv_fault fault = check_enrolment((const slv_kept_enrolment *)credential, block, time_s, why);
    if (fault != SLV_FAULT_NONE && slv_credential_first_good(credential, allowed, block, time_s)) {
        return SLV_FAULT_NONE;
    }
    return fault;
}

slv_fault slv_keyring_recheck(const slv_credential *credential, uint64_t block, int64_t time_s,
                              slv_error *why)
{
    const slv_stand_ins allowed =
        credential->enrolment.version < 2 ? SLV_STAND_INS_BY_NAME : SLV_STAND_INS_OF_VERSION_2;
    return slv_keyring_recheck_among(credential, allowed, block, time_s, why);
}
