#include "signer/key_standing.h"

#include "signer/ledger_standing.h"
#include "signer/stored_keys.h"
#include "signer/stored_states.h"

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

static slv_standing_state state_of(const slv_key_standing *standing, bool revoked, int64_t now_s)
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
    return now_s >= standing->enrolment.valid_until_s ? SLV_STANDING_EXPIRED : SLV_STANDING_GOOD;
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
    return slv_ledgers_amend(sources.ledgers, key->role, msp_id, genesis, standing, revoked, err);
}

slv_status slv_key_standing_read(slv_key_sources sources, const slv_key_info *key, int64_t version,
                                 slv_view genesis, int64_t now_s, slv_key_standing *standing,
                                 slv_error *err)
{
    slv_key_standing_clear(standing);
    standing->version = version;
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
    standing->state = state_of(standing, revoked, now_s);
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
