/* Signing a roll-up, and making one that was stored fit to post. */
#include "base/clock.h"
#include "base/secret.h"
#include "services/signer/rollups/prover.h"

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
