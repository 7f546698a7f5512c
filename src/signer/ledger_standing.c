#include "signer/ledger_standing.h"

/* A public key is known only to its holder until it is enrolled, so the first to do that is the
 * holder's organisation. The result is the trust file's own text. */
static slv_view first_to_enrol(const slv_keyring *keyring, const slv_trust *trust, slv_view key_id)
{
    slv_view msp_id = SLV_EMPTY;
    uint64_t block = SLV_NO_LAST_BLOCK;
    for (size_t i = 0; i < trust->root_count; i++) {
        slv_view each = slv_view_text(trust->roots[i].msp_id);
        const slv_credential *first = slv_keyring_first_of_key(keyring, each, key_id);
        if (first && first->block < block) {
            msp_id = each;
            block = first->block;
        }
    }
    return msp_id;
}

static int64_t expiry_of(const slv_credential *credential)
{
    return slv_credential_expiry(credential, SLV_NO_LAST_BLOCK);
}

static bool is_better(const slv_credential *one, const slv_credential *other)
{
    if (slv_credential_is_void(one) != slv_credential_is_void(other)) {
        return slv_credential_is_void(other);
    }
    return expiry_of(one) > expiry_of(other);
}

/* For two enrolments of one key to one identity. */
static bool is_same(const slv_enrolment *one, const slv_enrolment *other)
{
    return one->expires_s == other->expires_s &&
           slv_view_equal(one->origin.signer_id, other->origin.signer_id);
}

/* The best enrolment to the identity that the signer was told of or, without one, to the newest. */
static const slv_credential *find_best(const slv_credential *first, slv_role role,
                                       const slv_enrolment *told, bool *told_landed)
{
    const slv_enrolment *identity = told;
    for (const slv_credential *at = first; !told && at; at = slv_credential_next_of_key(at)) {
        identity = at->enrolment.role == role ? &at->enrolment : identity;
    }
    const slv_credential *best = NULL;
    for (const slv_credential *at = first; at; at = slv_credential_next_of_key(at)) {
        if (at->enrolment.role == role && slv_enrolments_share_identity(&at->enrolment, identity)) {
            best = !best || is_better(at, best) ? at : best;
            *told_landed |= told && is_same(&at->enrolment, told);
        }
    }
    return best;
}

static slv_status adopt(const slv_credential *credential, slv_key_standing *standing,
                        slv_error *err)
{
    slv_stored_enrolment *enrolment = &standing->enrolment;
    standing->is_void = slv_credential_is_void(credential);
    enrolment->valid_until_s = expiry_of(credential);
    if (enrolment->record.len && is_same(&credential->enrolment, &enrolment->fields)) {
        return SLV_OK;
    }
    slv_writer_truncate(&enrolment->record, 0);
    slv_write(&enrolment->record, credential->record);
    SLV_TRY(slv_writer_check(&enrolment->record, err));
    return slv_stored_enrolment_parse(enrolment, err);
}

/* The view may be behind, so an enrolment that was told stands until the view has it too. But one
 * whose issuer is revoked can never count: the view has dropped it, or will. */
static slv_status amend_enrolment(const slv_key_lookup *lookup, slv_role role, slv_view msp_id,
                                  slv_key_standing *standing, slv_error *err)
{
    const slv_stored_enrolment *stored = &standing->enrolment;
    const slv_enrolment *told = stored->record.len ? &stored->fields : NULL;
    bool told_landed = false;
    const slv_credential *best =
        find_best(slv_keyring_first_of_key(lookup->keyring, msp_id, SLV_VIEW_OF(standing->key_id)),
                  role, told, &told_landed);
    standing->on_ledger = best != NULL;
    if (told && !told_landed) {
        standing->is_void =
            slv_keyring_revoked_from(lookup->keyring, msp_id, told->origin.signer_id,
                                     SLV_ROLE_ISSUER) < lookup->status.height;
        if (!best || slv_credential_is_void(best) ||
            (!standing->is_void && expiry_of(best) <= stored->valid_until_s)) {
            return SLV_OK;
        }
    }
    return best ? adopt(best, standing, err) : SLV_OK;
}

static slv_status amend_from(slv_key_view *view, bool is_here, slv_role role, slv_view *msp_id,
                             slv_key_standing *standing, bool *revoked, slv_error *err)
{
    const slv_view key_id = SLV_VIEW_OF(standing->key_id);
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup lookup = {0};
    SLV_TRY(slv_key_view_lookup(view, key_id, &lookup, err));
    if (!msp_id->len) {
        *msp_id = first_to_enrol(lookup.keyring, slv_key_view_trust(view), key_id);
    }
    if (slv_keyring_revoked_from(lookup.keyring, *msp_id, key_id, role) != SLV_NO_LAST_BLOCK) {
        *revoked = true;
        standing->revoked_here |= is_here;
    }
    return is_here ? amend_enrolment(&lookup, role, *msp_id, standing, err) : SLV_OK;
}

slv_status slv_ledgers_amend(const slv_ledgers *ledgers, slv_role role, slv_view msp_id,
                             slv_view genesis, slv_key_standing *standing, bool *revoked,
                             slv_error *err)
{
    slv_key_view *here = slv_ledgers_view(ledgers, genesis);
    if (here) {
        SLV_TRY(amend_from(here, true, role, &msp_id, standing, revoked, err));
        if (standing->enrolment.record.len) {
            msp_id = standing->enrolment.fields.origin.msp_id; /* the record may be another now */
        }
    }
    slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(ledgers, i)); i++) {
        if (view != here) {
            SLV_TRY(amend_from(view, false, role, &msp_id, standing, revoked, err));
        }
    }
    return SLV_OK;
}
