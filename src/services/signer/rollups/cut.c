/* A roll-up is signed, logged and stored before anyone sees it. A crash before that leaves loose
 * digests, and one after it leaves the very record: either way no series forks or has a gap. */
#include "base/secret.h"
#include "services/signer/rollups/internal.h"

/* In one turn, so that a lane with a long backlog does not keep the others waiting. */
#define CUTS_MAX 32

typedef struct digest_batch {
    const slv_rollup_service *rollups;
    const slv_lane *lane;
    slv_writer digests;
    uint64_t seals;
    uint64_t altered; /* rows that are left out */
    int64_t first_stamp;
    int64_t last_stamp;
    slv_writer record;
    bool stands_alone;
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
} digest_batch;

static void batch_clear(digest_batch *b)
{
    slv_writer_clear(&b->digests);
    slv_writer_clear(&b->record);
}

static slv_status gather(void *context, slv_journal_digest row, slv_error *err)
{
    digest_batch *b = context;
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(slv_lane_tag(b->rollups, b->lane, row.digest, tag, err));
    b->last_stamp = row.stamp;
    if (!slv_secret_equal(SLV_VIEW_OF(tag), row.tag)) {
        b->altered++;
        return SLV_OK;
    }
    b->first_stamp = b->seals++ ? b->first_stamp : row.stamp;
    slv_write(&b->digests, row.digest);
    return slv_writer_check(&b->digests, err);
}

/* A successor's roll-up stands alone: the next may be another successor's. So does each after a
 * loss, which may have left a gap. */
static slv_status sign(slv_lane *lane, const slv_prover *prover, digest_batch *b, slv_error *err)
{
    b->stands_alone = prover->version != lane->row.version || lane->lost;
    lane->number = b->stands_alone ? 0 : lane->number;
    if (!lane->number) {
        SLV_TRY(slv_random(lane->series, sizeof(lane->series), err));
    }
    slv_rollup rollup = {
        .series = SLV_VIEW_OF(lane->series),
        .number = lane->number + 1,
        .previous = lane->number ? SLV_VIEW_OF(lane->link) : SLV_EMPTY,
        .digests = slv_writer_view(&b->digests),
    };
    return slv_prover_sign(prover, lane, rollup, &b->record, b->link, err);
}

static void count_cut(slv_rollup_service *rollups, slv_lane *lane, const digest_batch *b,
                      int64_t next_stamp)
{
    pthread_mutex_lock(&rollups->lock);
    lane->loose = (slv_seal_count){lane->loose.seals - b->seals - b->altered, next_stamp};
    lane->rolled.first_stamp = lane->rolled.seals ? lane->rolled.first_stamp : b->first_stamp;
    lane->rolled.seals += b->seals;
    if (b->altered) {
        slv_lane_count_loss(lane, b->altered);
    }
    pthread_mutex_unlock(&rollups->lock);
}

static slv_status store(slv_rollup_service *rollups, slv_lane *lane, const digest_batch *b,
                        slv_error *err)
{
    uint8_t tag[SLV_ROW_TAG_BYTES];
    slv_journal_rollup rollup = {b->first_stamp, b->seals, slv_writer_view(&b->record),
                                 SLV_VIEW_OF(tag)};
    SLV_TRY(slv_lane_tag_rollup(rollups, lane, rollup.record, tag, err));
    int64_t next_stamp = 0;
    pthread_mutex_lock(&rollups->disk);
    slv_status status = slv_journal_roll_up(&rollups->journal, lane->row.id, rollup, b->last_stamp,
                                            b->altered, &next_stamp, err);
    if (status == SLV_OK) {
        count_cut(rollups, lane, b, next_stamp);
    }
    pthread_mutex_unlock(&rollups->disk);
    if (status != SLV_OK) {
        lane->number = 0; /* a commit that failed may yet be on the disk: its number is spent */
        slv_error_prefix(err, "cannot write the journal");
    } else if (b->seals && !b->stands_alone) {
        lane->number++;
        memcpy(lane->link, b->link, sizeof(lane->link));
    }
    return status;
}

static slv_status cut(slv_rollup_service *rollups, slv_lane *lane, const slv_prover *prover,
                      uint64_t count, slv_error *err)
{
    SLV_AUTO(batch_clear) digest_batch b = {rollups, .lane = lane};
    SLV_TRY(slv_journal_each_digest(&rollups->journal, lane->row.id, count, gather, &b, err));
    if (b.seals + b.altered != count) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "another program has taken digests out of the journal");
    }
    SLV_TRY(b.seals ? sign(lane, prover, &b, err) : SLV_OK);
    return store(rollups, lane, &b, err);
}

static uint64_t seals_due(slv_rollup_service *rollups, const slv_lane *lane)
{
    pthread_mutex_lock(&rollups->lock);
    bool due = slv_lane_cut_time(lane, rollups->batching) <= slv_rollups_now(rollups);
    uint64_t seals = due ? lane->loose.seals : 0;
    pthread_mutex_unlock(&rollups->lock);
    return seals < rollups->batching.count ? seals : rollups->batching.count;
}

slv_status slv_lane_cut(slv_lane *lane, const slv_prover *prover, slv_error *err)
{
    slv_rollup_service *rollups = lane->poster->rollups;
    uint64_t count;
    for (int i = 0; i < CUTS_MAX && (count = seals_due(rollups, lane)); i++) {
        slv_status status = cut(rollups, lane, prover, count, err);
        if (status != SLV_OK) {
            /* Posting what is already stored needs no room, and makes some. */
            return lane->rolled.seals ? SLV_OK : status;
        }
    }
    return SLV_OK;
}
