#include "services/signer/sealing/key_standing.h"

#include "services/signer/store/keys.h"
#include "services/signer/store/states.h"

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

/* While both last, the later version binds more, and serves every rule. */
static bool is_better(const slv_credential *one, const slv_credential *other, int64_t now_s)
{
    if (slv_credential_is_void(one) != slv_credential_is_void(other)) {
        return slv_credential_is_void(other);
    }
    if (one->enrolment.version != other->enrolment.version && expiry_of(one) > now_s &&
        expiry_of(other) > now_s) {
        return one->enrolment.version > other->enrolment.version;
    }
    return expiry_of(one) > expiry_of(other);
}

/* For two enrolments of one key to one identity. */
static bool is_same(const slv_enrolment *one, const slv_enrolment *other)
{
    return one->expires_s == other->expires_s && one->version == other->version &&
           slv_view_equal(one->origin.signer_id, other->origin.signer_id);
}

/* The best enrolment to the identity that the signer was told of or, without one, to the newest. */
static const slv_credential *find_best(const slv_credential *first, slv_role role,
                                       const slv_enrolment *told, int64_t now_s, bool *told_landed)
{
    const slv_enrolment *identity = told;
    for (const slv_credential *at = first; !told && at; at = slv_credential_next_of_key(at)) {
        if (at->enrolment.role == role) {
            identity = &at->enrolment;
        }
    }
    const slv_credential *best = NULL;
    for (const slv_credential *at = first; at; at = slv_credential_next_of_key(at)) {
        if (at->enrolment.role == role && slv_enrolments_share_identity(&at->enrolment, identity)) {
            if (!best || is_better(at, best, now_s)) {
                best = at;
            }
            if (told && is_same(&at->enrolment, told)) {
                *told_landed = true;
            }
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
                  role, told, standing->as_of_s, &told_landed);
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
        if (is_here) {
            standing->revoked_here = true;
        }
    }
    return is_here ? amend_enrolment(&lookup, role, *msp_id, standing, err) : SLV_OK;
}

/* Brings all of `standing` but its state up to date with the ledger of that channel, and sets
 * `revoked` if any ledger revokes the version. `msp_id` is the key's organisation, or empty if the
 * signer was never told: another organisation's records about the same key say nothing of ours. */
static slv_status amend_from_ledgers(const slv_ledgers *ledgers, slv_role role, slv_view msp_id,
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

const char *slv_standing_state_name(slv_standing_state state)
{
    static const char *const names[] = {
        [SLV_STANDING_GOOD] = "good",       [SLV_STANDING_EXPIRED] = "expired",
        [SLV_STANDING_VOID] = "void",       [SLV_STANDING_NOT_ENROLLED] = "not_enrolled",
        [SLV_STANDING_STOPPED] = "stopped", [SLV_STANDING_REVOKED] = "revoked",
    };
    return names[state];
}

void slv_key_standing_clear(slv_key_standing *standing)
{
    slv_stored_enrolment_clear(&standing->enrolment);
    *standing = (slv_key_standing){0};
}

typedef struct held_issuer {
    int64_t expires_s; /* 0 unless the keystore has the issuer, with its own enrolment */
    slv_version_state state;
} held_issuer;

static slv_status read_issuer(slv_keystore *store, const slv_record_origin *origin,
                              held_issuer *issuer, slv_error *err)
{
    slv_key_info info;
    int64_t version;
    slv_status status = slv_keystore_find_key_by_id(store, origin->signer_id, &info, &version, err);
    if (status == SLV_E_NOT_FOUND || (status == SLV_OK && info.role != SLV_ROLE_ISSUER)) {
        return SLV_OK;
    }
    SLV_TRY(status);
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment own = {0};
    SLV_TRY(slv_keystore_read_enrolment(store, &info.name, version, origin->genesis, &own, err));
    issuer->expires_s = own.fields.expires_s;
    return slv_keystore_read_state(store, &info.name, version, &issuer->state, err);
}

/* An issuer that the keystore holds gives the time where none was told. It also moves a told one,
 * if it has been renewed since; but not once it is revoked, which may be why that time was told. */
static slv_status settle_expiry(slv_keystore *store, slv_stored_enrolment *enrolment,
                                slv_error *err)
{
    int64_t own_s = enrolment->fields.expires_s;
    int64_t until_s = enrolment->valid_until_s;
    held_issuer issuer = {0};
    if (until_s < own_s) {
        SLV_TRY(read_issuer(store, &enrolment->fields.origin, &issuer, err));
    }
    if (!until_s || (issuer.expires_s > until_s && !slv_version_has_ended(issuer.state))) {
        until_s = issuer.expires_s;
    }
    enrolment->valid_until_s = until_s && until_s < own_s ? until_s : own_s;
    return SLV_OK;
}

static slv_standing_state state_of(const slv_key_standing *standing, bool revoked)
{
    if (revoked) {
        return SLV_STANDING_REVOKED;
    }
    if (standing->stopped) {
        return SLV_STANDING_STOPPED;
    }
    if (!standing->enrolment.record.len) {
        return SLV_STANDING_NOT_ENROLLED;
    }
    if (standing->is_void) {
        return SLV_STANDING_VOID;
    }
    return standing->as_of_s >= standing->enrolment.valid_until_s ? SLV_STANDING_EXPIRED
                                                                  : SLV_STANDING_GOOD;
}

static slv_status ask_ledgers(slv_key_sources sources, const slv_key_info *key, slv_view genesis,
                              slv_key_standing *standing, bool *revoked, slv_error *err)
{
    SLV_AUTO(slv_key_channels_clear) slv_key_channels channels = {0};
    slv_view msp_id = standing->enrolment.fields.origin.msp_id;
    if (!msp_id.len) {
        SLV_TRY(slv_keystore_read_channels(sources.store, &key->name, &channels, err));
        msp_id = channels.count ? channels.at[0].msp_id : SLV_EMPTY;
    }
    return amend_from_ledgers(sources.ledgers, key->role, msp_id, genesis, standing, revoked, err);
}

slv_status slv_key_standing_read(slv_key_sources sources, const slv_key_info *key, int64_t version,
                                 slv_view genesis, int64_t now_s, slv_key_standing *standing,
                                 slv_error *err)
{
    slv_key_standing_clear(standing);
    standing->version = version;
    standing->as_of_s = now_s;
    slv_stored_enrolment *enrolment = &standing->enrolment;
    slv_version_state told;
    SLV_TRY(slv_keystore_read_key_id(sources.store, key, version, standing->key_id, err));
    SLV_TRY(slv_keystore_read_state(sources.store, &key->name, version, &told, err));
    if (told.present && genesis.len) {
        SLV_TRY(slv_keystore_read_enrolment(sources.store, &key->name, version, genesis, enrolment,
                                            err));
    }
    SLV_TRY(enrolment->record.len ? settle_expiry(sources.store, enrolment, err) : SLV_OK);
    standing->stopped = told.stopped_s != 0;
    standing->revoked_here = enrolment->revocation.len > 0;
    bool revoked = told.revoked || standing->revoked_here;
    if (sources.ledgers && key->role != SLV_NO_ROLE) {
        SLV_TRY(ask_ledgers(sources, key, genesis, standing, &revoked, err));
    }
    standing->state = state_of(standing, revoked);
    return SLV_OK;
}

slv_status slv_key_standing_find(slv_key_sources sources, const slv_key_info *key, slv_view genesis,
                                 int64_t now_s, slv_key_standing *standing, slv_error *err)
{
    SLV_AUTO(slv_key_channels_clear) slv_key_channels channels = {0};
    SLV_TRY(slv_keystore_read_channels(sources.store, &key->name, &channels, err));
    const slv_key_channel *told = slv_key_channels_find(&channels, genesis);
    int64_t version = told ? told->version : key->sealing_version;
    SLV_TRY(slv_key_standing_read(sources, key, version, genesis, now_s, standing, err));
    if ((told && standing->state == SLV_STANDING_GOOD) ||
        !slv_ledgers_view(sources.ledgers, genesis)) {
        return SLV_OK;
    }
    for (int64_t other = key->latest_version;
         other > (told ? version : 0) && other > key->latest_version - SLV_UNTOLD_VERSIONS_MAX;
         other--) {
        SLV_AUTO(slv_key_standing_clear) slv_key_standing next = {0};
        SLV_TRY(slv_key_standing_read(sources, key, other, genesis, now_s, &next, err));
        /* Failing a good one, one that is enrolled has the better reason for a refusal. */
        if (next.state == SLV_STANDING_GOOD ||
            (next.on_ledger && !standing->enrolment.record.len)) {
            slv_key_standing_clear(standing);
            *standing = next;
            next = (slv_key_standing){0};
        }
        if (standing->state == SLV_STANDING_GOOD && standing->version >= other) {
            break;
        }
    }
    return SLV_OK;
}
