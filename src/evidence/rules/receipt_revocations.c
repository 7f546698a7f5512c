/* Holding a good receipt against the revocations that another checkpoint lists. The list does not
 * say who signed each, and an issuer's is void once a root revokes that issuer. */
#include "evidence/rules/receipt_check.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "evidence/rules/witness_roots.h"

/* A key that the receipt rests on, which must not be revoked from `block` or earlier. */
typedef struct reliance {
    const char *part;
    slv_view msp_id;
    slv_view key_id;
    uint64_t block;
    bool is_issuer;  /* whom only a root revokes */
    bool is_witness; /* who has no say about itself */
} reliance;

typedef struct comparison {
    const slv_statement *own; /* the receipt's */
    const slv_checkpoint *other;
    const slv_trust *trust;
} comparison;

/* False if the reader's own audit, up to the later of the two heights, is certain to count it. */
static bool may_not_count(const comparison *both, const reliance *key,
                          const slv_noted_revocation *noted)
{
    const slv_statement *other = &both->other->signed_statement.statement;
    if (key->is_issuer || other->height < both->own->height || !other->scopes.len ||
        slv_witness_check_roots(other, both->trust, key->msp_id, NULL) != SLV_OK) {
        return true;
    }
    slv_view item;
    for (slv_pb_list rest = both->other->revocations; slv_pb_list_next(&rest, &item);) {
        slv_noted_revocation voider;
        if (slv_noted_revocation_parse(item, &voider, NULL) == SLV_OK &&
            slv_view_equal(voider.msp_id, key->msp_id) &&
            !slv_view_equal(voider.key_id, key->key_id) && voider.from_block <= noted->block) {
            return true;
        }
    }
    return false;
}

/* Then the receipt's witness has found that it does not count. */
static bool was_weighed(const comparison *both, const reliance *key,
                        const slv_noted_revocation *noted)
{
    const slv_statement *own = both->own;
    const slv_statement *other = &both->other->signed_statement.statement;
    return !key->is_witness && noted->block < own->height &&
           (own->scopes.len || slv_view_equal(own->revocations_hash, other->revocations_hash));
}

static slv_status check_key(const comparison *both, const reliance *key, slv_error *err)
{
    slv_view item;
    for (slv_pb_list rest = both->other->revocations; slv_pb_list_next(&rest, &item);) {
        slv_noted_revocation noted;
        SLV_TRY(slv_noted_revocation_parse(item, &noted, err));
        if (!slv_view_equal(noted.msp_id, key->msp_id) ||
            !slv_view_equal(noted.key_id, key->key_id) || noted.from_block > key->block) {
            continue;
        }
        if (!may_not_count(both, key, &noted)) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "%s, key %s, is revoked from block %" PRIu64, key->part,
                            slv_hex(key->key_id).text, noted.from_block);
        }
        if (!was_weighed(both, key, &noted)) {
            return slv_fail(err, SLV_E_VERIFY,
                            SLV_HINT("ask for a receipt under a new checkpoint: that settles it"),
                            "it lists a revocation of %s, key %s, from block %" PRIu64
                            ", and the receipt does not show that to be void",
                            key->part, slv_hex(key->key_id).text, noted.from_block);
        }
    }
    return SLV_OK;
}

/* An enrolment is void if its issuer is revoked from the block in which it landed. */
static slv_status check_chain(const comparison *both, const char *part,
                              const slv_credential *credential, uint64_t block, slv_error *err)
{
    const slv_record_origin *origin = &credential->enrolment.origin;
    const reliance key = {part, origin->msp_id, slv_key_id(credential->key), .block = block};
    const reliance issuer = {"an issuer of the receipt's keys", origin->msp_id, origin->signer_id,
                             credential->block, .is_issuer = true};
    SLV_TRY(check_key(both, &key, err));
    return slv_credential_is_by_root(credential) ? SLV_OK : check_key(both, &issuer, err);
}

slv_status slv_receipt_check_revocations(const slv_receipt *receipt, const slv_proven *proven,
                                         const slv_trust *trust, const slv_checkpoint *other,
                                         slv_error *err)
{
    const slv_statement *own = &receipt->signed_statement.statement;
    const comparison both = {own, other, trust};
    uint64_t last = proven->rollup_block > receipt->block ? proven->rollup_block : receipt->block;
    SLV_TRY(check_chain(&both, "the sealer", proven->verdict.credential,
                        proven->successor ? receipt->block : last, err));
    if (proven->successor) {
        SLV_TRY(check_chain(&both, "the successor", proven->successor, last, err));
    }
    const reliance witness = {"the receipt's witness", own->origin.msp_id, own->origin.signer_id,
                              own->height - 1, .is_witness = true};
    return check_key(&both, &witness, err);
}
