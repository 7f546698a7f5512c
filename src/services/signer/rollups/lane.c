#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "services/signer/rollups/internal.h"
#include "services/signer/store/rows.h"

#define CERT_ISSUER_FIELD 4 /* in a lane's identity, after those of its origin */

static slv_poster *poster_for(const slv_rollup_service *rollups, slv_view genesis)
{
    for (size_t i = 0; i < rollups->poster_count; i++) {
        if (slv_view_equal(SLV_VIEW_OF(rollups->posters[i].registry.trust->genesis), genesis)) {
            return &rollups->posters[i];
        }
    }
    return NULL;
}

static void lane_free(slv_lane *lane)
{
    slv_writer_clear(&lane->identity);
    free(lane);
}
SLV_DEFINE_AUTO(slv_lane, lane_free)

static slv_status add(slv_rollup_service *rollups, const slv_lane_row *row, slv_view identity,
                      slv_lane **added, slv_error *err)
{
    SLV_AUTO(lane_freep) slv_lane *lane = calloc(1, sizeof(*lane));
    if (!lane) {
        return slv_fail_memory(err);
    }
    lane->row = *row;
    slv_write(&lane->identity, identity);
    SLV_TRY(slv_writer_check(&lane->identity, err));
    SLV_TRY(slv_record_origin_parse(slv_writer_view(&lane->identity), &lane->row.origin, err));
    SLV_TRY(SLV_PB_PARSE(slv_writer_view(&lane->identity), "lane", err,
                         SLV_PB_BYTES(CERT_ISSUER_FIELD, "cert_issuer", &lane->row.cert_issuer)));
    HASH_ADD_KEYPTR(hh, rollups->lanes, lane->identity.data, lane->identity.len, lane);
    if (!lane->hh.tbl) {
        return slv_fail_memory(err);
    }
    lane->row.id = rollups->last_lane_id = SLV_OR(row->id, rollups->last_lane_id + 1);
    lane->poster = poster_for(rollups, row->origin.genesis);
    if (lane->poster) {
        DL_APPEND(lane->poster->lanes, lane);
    }
    *added = SLV_TAKE(lane);
    return SLV_OK;
}

slv_status slv_lane_find(slv_rollup_service *rollups, const slv_lane_row *row, slv_lane **lane,
                         slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer identity = {0};
    slv_write_record_origin(&identity, &row->origin);
    slv_pb_write_bytes(&identity, CERT_ISSUER_FIELD, row->cert_issuer);
    SLV_TRY(slv_writer_check(&identity, err));
    HASH_FIND(hh, rollups->lanes, identity.data, identity.len, *lane);
    return *lane ? SLV_OK : add(rollups, row, slv_writer_view(&identity), lane, err);
}

static void log_loss(const slv_lane *lane)
{
    slv_log_error("seals of key '%s' that are lost, as they were altered in the journal: %" PRIu64,
                  lane->row.key.text, lane->lost);
}

void slv_lane_count_loss(slv_lane *lane, uint64_t seals)
{
    lane->poster->backlog -= seals;
    lane->lost += seals;
    log_loss(lane);
}

static slv_status recover(void *context, const slv_lane_state *state, slv_error *err)
{
    slv_rollup_service *rollups = context;
    slv_lane *lane = NULL;
    SLV_TRY(slv_lane_find(rollups, &state->row, &lane, err));
    lane->stored = true;
    lane->loose = state->loose;
    lane->rolled = state->rolled;
    lane->hurried_stamp = state->last_stamp;
    if (state->last_stamp > rollups->last_stamp) {
        rollups->last_stamp = state->last_stamp;
    }
    lane->lost = state->lost;
    if (lane->lost) {
        log_loss(lane);
    }
    uint64_t seals = state->loose.seals + state->rolled.seals;
    if (!seals) {
        return SLV_OK;
    }
    slv_log_info("seals of key '%s' left in the journal: %" PRIu64, lane->row.key.text, seals);
    if (lane->poster) {
        lane->poster->backlog += seals;
        return SLV_OK;
    }
    slv_error_set(&lane->trouble, SLV_E_NOT_FOUND, SLV_NO_HINT,
                  "no --rollup-trust is for their channel");
    slv_log_error("seals of key '%s' stay unproven: %s", lane->row.key.text, lane->trouble.message);
    return SLV_OK;
}

slv_status slv_lanes_recover(slv_rollup_service *rollups, slv_error *err)
{
    return slv_journal_recover(&rollups->journal, recover, rollups, err);
}

static slv_status refuse_waiting(void *path, const slv_lane_state *state, slv_error *err)
{
    if (!state->loose.seals && !state->rolled.seals) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("move the file away once that is noted"),
                        "%s shows that seals of key '%s' are lost: %" PRIu64, (const char *)path,
                        state->row.key.text, state->lost);
    }
    return slv_fail(
        err, SLV_E_USAGE,
        SLV_HINT("pass --rollup-trust and drain, or move the file away to give them up"),
        "seals of key '%s' wait in %s for their roll-up", state->row.key.text, (const char *)path);
}

/* Such a signer would answer every drain with "nothing waits", and a rotation would then revoke. */
slv_status slv_rollups_check_none_wait(const char *journal, slv_error *err)
{
    SLV_AUTO(slv_journal_close) slv_journal opened = {.lock = -1};
    slv_status status = slv_journal_open(journal, &opened, err);
    if (status != SLV_OK) {
        return status == SLV_E_UNAVAILABLE ? SLV_OK : status;
    }
    return slv_journal_recover(&opened, refuse_waiting, (void *)journal, err);
}

void slv_lanes_free(slv_rollup_service *rollups)
{
    slv_lane *lane = rollups->lanes;
    HASH_CLEAR(hh, rollups->lanes);
    while (lane) {
        slv_lane *next = lane->hh.next;
        lane_free(lane);
        lane = next;
    }
}

int64_t slv_lane_first_stamp(const slv_lane *lane)
{
    if (lane->rolled.seals) {
        return lane->rolled.first_stamp;
    }
    return lane->loose.seals ? lane->loose.first_stamp : SLV_NOT_DUE;
}

int64_t slv_lane_cut_time(const slv_lane *lane, slv_batching batching)
{
    if (!lane->loose.seals) {
        return SLV_NOT_DUE;
    }
    bool closed =
        lane->loose.seals >= batching.count || lane->loose.first_stamp <= lane->hurried_stamp;
    return closed ? 0 : lane->loose.first_stamp + batching.interval_ns;
}

static slv_status tag_row(const slv_rollup_service *rollups, const slv_lane *lane, const char *kind,
                          slv_view content, uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer origin = {0};
    SLV_AUTO(slv_writer_clear) slv_writer row = {0};
    slv_write_record_origin(&origin, &lane->row.origin);
    SLV_TRY(slv_writer_check(&origin, err));
    slv_write_row(&row, kind, SLV_ROW(SLV_BYTES(slv_writer_view(&origin)), SLV_BYTES(content)));
    SLV_TRY(slv_writer_check(&row, err));
    return slv_data_key_tag(rollups->keys.store->data_key, slv_writer_view(&row), tag, err);
}

/* A roll-up is as good as a seal. Without a tag, whoever can write the journal could have one. */
slv_status slv_lane_tag(const slv_rollup_service *rollups, const slv_lane *lane, slv_view digest,
                        uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err)
{
    return tag_row(rollups, lane, "journal digest", digest, tag, err);
}

slv_status slv_lane_tag_rollup(const slv_rollup_service *rollups, const slv_lane *lane,
                               slv_view record, uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err)
{
    return tag_row(rollups, lane, "journal rollup", record, tag, err);
}
