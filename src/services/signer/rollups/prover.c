/* Which version of a key signs a lane's roll-ups: the one that made the seals, or once that is
 * revoked a later one. The answers are those of the keystore and of the view as it stands. */
#include "services/signer/rollups/internal.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/secret.h"
#include "evidence/rules/rollup_proof.h"
#include "fabric/name.h"
#include "services/signer/store/enrolments.h"
#include "services/signer/store/keys.h"

void slv_prover_clear(slv_prover *prover)
{
    slv_key_lease_release(&prover->lease);
}

/* The name alone is not enough: the keystore may have been restored, or made anew. */
static slv_status find_key(slv_keystore *store, const slv_lane_row *row, slv_key_info *info,
                           slv_error *err)
{
    SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
    SLV_TRY(slv_keystore_find_key(store, &row->key, info, err));
    SLV_TRY(slv_keystore_read_version(store, info, row->version, &version, err));
    if (!slv_view_equal(SLV_VIEW_OF(version.id), row->origin.signer_id)) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "the keystore has another key under that name");
    }
    return SLV_OK;
}

/* The first block in which the key's roll-up would be a finding, or SLV_NO_LAST_BLOCK. */
static slv_status read_end(const slv_lane *lane, slv_role role, slv_view key_id, uint64_t *end,
                           slv_error *err)
{
    slv_view msp_id = lane->row.origin.msp_id;
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup lookup = {0};
    SLV_TRY(slv_key_view_lookup(lane->poster->view, key_id, &lookup, err));
    *end = slv_keyring_first_of_key(lookup.keyring, msp_id, key_id)
               ? slv_keyring_enrolled_until(lookup.keyring, msp_id, key_id, role)
               : slv_keyring_revoked_from(lookup.keyring, msp_id, key_id, role);
    return SLV_OK;
}

/* From whatever block: nobody can tell in which one a roll-up will land. */
static slv_status is_revoked(const slv_lane *lane, const slv_key_info *key, int64_t version,
                             slv_view key_id, bool *revoked, slv_error *err)
{
    uint64_t end = 0;
    SLV_TRY(slv_keystore_is_revoked_on(lane->poster->rollups->keys.store, key, version,
                                       lane->row.origin.genesis, revoked, err));
    SLV_TRY(read_end(lane, key->role, key_id, &end, err));
    *revoked = *revoked || end != SLV_NO_LAST_BLOCK;
    return SLV_OK;
}

/* By the rule that the audit will apply, for the identity that the lane's seals were made for.
 * Where the journal does not name that, it may be any that the key has had. */
static slv_status may_succeed(const slv_lane *lane, slv_view key_id, bool *may, slv_error *err)
{
    const slv_record_origin *origin = &lane->row.origin;
    const slv_view ids[] = {origin->signer_id, key_id};
    SLV_AUTO(slv_keyring_freep) slv_keyring *keyring = NULL;
    SLV_TRY(slv_key_view_copy(lane->poster->view, ids, SLV_COUNT(ids), &keyring, err));
    uint64_t next_block = slv_key_view_read_status(lane->poster->view).height;
    slv_rollup_case succession = {NULL, next_block, slv_clock_unix_s(), key_id, next_block};
    slv_view cert_issuer = lane->row.cert_issuer;
    *may = false;
    for (const slv_credential *at = slv_keyring_first_of_key(keyring, origin->msp_id, ids[0]); at;
         at = slv_credential_next_of_key(at)) {
        if (cert_issuer.len && !slv_names_equal(cert_issuer, at->enrolment.cert_issuer)) {
            continue;
        }
        succession.sealer = at;
        *may = slv_rollup_find_successor(&succession, keyring) != NULL;
        if (!*may) {
            break;
        }
    }
    return SLV_OK;
}

static slv_status find_successor(const slv_lane *lane, slv_prover *prover, slv_error *err)
{
    slv_keystore *store = lane->poster->rollups->keys.store;
    for (int64_t number = prover->key.latest_version; number > lane->row.version; number--) {
        SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
        bool revoked = false;
        bool may = false;
        SLV_TRY(slv_keystore_read_version(store, &prover->key, number, &version, err));
        SLV_TRY(is_revoked(lane, &prover->key, number, SLV_VIEW_OF(version.id), &revoked, err));
        SLV_TRY(revoked ? SLV_OK : may_succeed(lane, SLV_VIEW_OF(version.id), &may, err));
        if (may) {
            prover->version = number;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_DENIED,
                    SLV_HINT("rotate the key, and see that this replica has the new version; after "
                             "a change of CA, enrol that with the old certificate too"),
                    "version %" PRId64 " is revoked on %s, and this signer has no later version "
                    "that is enrolled there to the same identity",
                    lane->row.version, lane->poster->registry.trust->channel);
}

slv_status slv_prover_find(const slv_lane *lane, slv_prover *prover, slv_error *err)
{
    const slv_rollups_keys *keys = &lane->poster->rollups->keys;
    bool revoked = false;
    prover->version = lane->row.version;
    SLV_TRY(find_key(keys->store, &lane->row, &prover->key, err));
    SLV_TRY(
        is_revoked(lane, &prover->key, prover->version, lane->row.origin.signer_id, &revoked, err));
    SLV_TRY(revoked ? find_successor(lane, prover, err) : SLV_OK);
    return slv_key_cache_lease(keys->cache, &prover->key, prover->version, &prover->lease, err);
}

slv_status slv_prover_was_late(const slv_lane *lane, slv_view key_id, uint64_t block, bool *late,
                               slv_error *err)
{
    uint64_t end = 0;
    slv_key_info key;
    SLV_TRY(find_key(lane->poster->rollups->keys.store, &lane->row, &key, err));
    SLV_TRY(read_end(lane, key.role, key_id, &end, err));
    *late = end <= block;
    return SLV_OK;
}

slv_status slv_prover_sign(const slv_prover *prover, const slv_lane *lane, slv_rollup rollup,
                           slv_writer *out, uint8_t link[SLV_ROLLUP_LINK_BYTES], slv_error *err)
{
    rollup.origin = lane->row.origin;
    rollup.predecessor_id =
        prover->version == lane->row.version ? SLV_EMPTY : lane->row.origin.signer_id;
    slv_record record;
    SLV_TRY(slv_rollup_sign(&rollup, prover->lease.key, out, err));
    SLV_TRY(slv_record_parse(slv_writer_view(out), &record, err));
    SLV_TRY(slv_rollup_link(&record, link, err));

    static const slv_name no_token = {"-"};
    slv_signing_event event = {slv_clock_unix_s(), "rollup",        &no_token,
                               &lane->row.key,     prover->version, .digest = link};
    slv_signing_log *log = lane->poster->rollups->keys.log;
    return log ? slv_signing_log_append(log, &event, err) : SLV_OK;
}

static slv_status check_signed(const slv_record *record, const slv_rollup *rollup,
                               const slv_key *key, slv_error *err)
{
    SLV_TRY(slv_rollup_verify(record, key, err));
    return slv_rollup_check_digests(rollup, NULL, NULL, err);
}

/* An altered one would be a finding if it were posted, and a forgery if it were signed anew. The
 * signature of a revoked version shows nothing, as that may have leaked: only the tag does. A
 * roll-up without one can still be posted under the version that signed it. */
static slv_status read_stored(const slv_prover *prover, const slv_lane *lane, slv_view bytes,
                              slv_view tag, slv_record *record, slv_rollup *rollup, bool *intact,
                              slv_error *err)
{
    const slv_record_origin *origin = &lane->row.origin;
    slv_status status = slv_record_parse(bytes, record, err);
    if (status == SLV_OK) {
        status = slv_rollup_parse(record, rollup, err);
    }
    *intact = false;
    if (status != SLV_OK) {
        return status == SLV_E_MEMORY ? status : SLV_OK;
    }
    if (!slv_view_equal(rollup->origin.genesis, origin->genesis) ||
        !slv_view_equal(rollup->origin.msp_id, origin->msp_id) ||
        !slv_view_equal(slv_rollup_sealer_id(rollup), origin->signer_id)) {
        return SLV_OK;
    }
    if (!slv_view_equal(rollup->origin.signer_id, slv_key_id(prover->lease.key))) {
        uint8_t due[SLV_ROW_TAG_BYTES];
        SLV_TRY(slv_lane_tag_rollup(lane->poster->rollups, lane, bytes, due, err));
        *intact = slv_secret_equal(SLV_VIEW_OF(due), tag);
        return SLV_OK;
    }
    status = check_signed(record, rollup, prover->lease.key, err);
    *intact = status == SLV_OK;
    return status == SLV_E_VERIFY ? SLV_OK : status;
}

slv_status slv_prover_adopt(const slv_prover *prover, const slv_lane *lane, slv_view stored,
                            slv_view tag, slv_writer *out, bool *intact, slv_error *err)
{
    slv_record record;
    slv_rollup rollup;
    SLV_TRY(read_stored(prover, lane, stored, tag, &record, &rollup, intact, err));
    if (!*intact) {
        return SLV_OK;
    }
    bool may_follow_a_gap = lane->lost && rollup.number > 1;
    if (slv_view_equal(rollup.origin.signer_id, slv_key_id(prover->lease.key)) &&
        !may_follow_a_gap) {
        slv_write(out, stored);
        return slv_writer_check(out, err);
    }
    /* A series of its own, named after the stored one, so that each try posts the same body. */
    uint8_t stored_link[SLV_ROLLUP_LINK_BYTES];
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
    SLV_TRY(slv_rollup_link(&record, stored_link, err));
    const slv_rollup anew = {.series = SLV_VIEW(stored_link, SLV_ROLLUP_SERIES_BYTES),
                             .number = 1,
                             .digests = rollup.digests};
    return slv_prover_sign(prover, lane, anew, out, link, err);
}
