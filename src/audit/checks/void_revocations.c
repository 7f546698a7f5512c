#include "audit/checks/void_revocations.h"

#include "evidence/formats/revocation.h"

static bool is_by_revoked_issuer(const slv_trust *trust, const slv_keyring *keyring,
                                 const slv_record *record, uint64_t block)
{
    slv_record_origin origin;
    if (slv_record_origin_parse(record->body, &origin, NULL) != SLV_OK ||
        !slv_view_equal(origin.genesis, SLV_VIEW_OF(trust->genesis)) ||
        !slv_keyring_voids(keyring, origin.msp_id, origin.signer_id, block)) {
        return false;
    }
    const slv_credential *signer =
        slv_keyring_role_of(keyring, origin.msp_id, origin.signer_id, block);
    const slv_record_type type = {record->kind, record->version, slv_revocation_type.name};
    return signer && signer->enrolment.role == SLV_ROLE_ISSUER &&
           slv_record_verify(record, &type, signer->key, NULL) == SLV_OK;
}

/* Anyone can post again what the issuer signed while it was good. */
static bool changes_nothing(const slv_keyring *keyring, const slv_record *record)
{
    slv_revocation revocation;
    return slv_revocation_parse(record, &revocation, NULL) == SLV_OK &&
           slv_keyring_revoked_from(keyring, revocation.origin.msp_id, revocation.key_id,
                                    SLV_ROLE_CLIENT) <= revocation.from_block;
}

bool slv_void_revocations_add(slv_void_revocations *all, const slv_trust *trust,
                              const slv_keyring *keyring, slv_view bytes, uint64_t block)
{
    slv_record record;
    if (all->count == SLV_VOID_REVOCATIONS_SHOWN ||
        slv_record_parse(bytes, &record, NULL) != SLV_OK || record.kind != SLV_RECORD_REVOCATION ||
        changes_nothing(keyring, &record) ||
        !is_by_revoked_issuer(trust, keyring, &record, block) ||
        slv_hash_once(SLV_SHA384, record.body, all->shown[all->count], NULL) != SLV_OK) {
        return false;
    }
    for (size_t i = 0; i < all->count; i++) {
        if (memcmp(all->shown[i], all->shown[all->count], SLV_SHA384_BYTES) == 0) {
            return false;
        }
    }
    all->count++;
    return true;
}
