/* A key has one role. A root's word ranks above an issuer's, so that no issuer can stand in the way
 * of a root, and among equals the first holds, so that none can end a key that is in use. */
#include "evidence/keyring_entry.h"

static const slv_grant *earlier_of(const slv_grant *so_far, const slv_grant *next)
{
    return so_far && so_far->credential.block <= next->credential.block ? so_far : next;
}

const slv_grant *slv_key_entry_role(const slv_key_entry *entry, uint64_t block)
{
    const slv_grant *by_root = NULL;
    const slv_grant *by_issuer = NULL;
    for (const slv_grant *grant = entry->grants; grant; grant = grant->next_of_key) {
        if (grant->credential.block > block || slv_credential_is_void(&grant->credential)) {
            continue;
        }
        if (grant->issuer) {
            by_issuer = earlier_of(by_issuer, grant);
        } else {
            by_root = earlier_of(by_root, grant);
        }
    }
    return by_root ? by_root : by_issuer;
}

const slv_credential *slv_keyring_role_of(const slv_keyring *keyring, slv_view msp_id,
                                          slv_view key_id, uint64_t block)
{
    const slv_key_entry *entry = slv_keyring_entry(keyring, msp_id, key_id);
    const slv_grant *grant = entry ? slv_key_entry_role(entry, block) : NULL;
    return grant ? &grant->credential : NULL;
}

uint64_t slv_grant_displaced_from(const slv_grant *grant)
{
    const slv_role role = grant->credential.enrolment.role;
    const slv_grant *on_landing = slv_key_entry_role(grant->entry, grant->credential.block);
    if (on_landing && on_landing->credential.enrolment.role != role) {
        return 0;
    }
    const slv_grant *in_the_end = slv_key_entry_role(grant->entry, SLV_NO_LAST_BLOCK);
    if (in_the_end && in_the_end->credential.enrolment.role != role) {
        return in_the_end->credential.block;
    }
    return SLV_NO_LAST_BLOCK;
}
