/* From the journal into a put. */
#include "signer/rollups/load.h"

#include "base/file.h"
#include "signer/rollups/prover.h"

#define PUT_BYTES SLV_MIB /* a put takes no further record once it has this much */

void slv_put_clear(slv_put *put)
{
    slv_writer_clear(&put->records);
}

bool slv_put_has_room(const slv_put *put)
{
    return put->count < put->capacity && put->records.len < PUT_BYTES;
}

typedef struct first_rollup {
    bool found;
    slv_parcel parcel;
    slv_writer record;
    slv_writer tag;
} first_rollup;

static void first_rollup_clear(first_rollup *first)
{
    slv_writer_clear(&first->record);
    slv_writer_clear(&first->tag);
}

static bool copy_first(void *context, slv_journal_rollup rollup)
{
    first_rollup *first = context;
    first->found = true;
    first->parcel = (slv_parcel){.stamp = rollup.stamp, .seals = rollup.seals};
    slv_write(&first->record, rollup.record);
    slv_write(&first->tag, rollup.tag);
    return false;
}

static slv_status discard(slv_lane *lane, const slv_parcel *parcel, slv_error *err)
{
    slv_rollups *rollups = lane->poster->rollups;
    SLV_TRY(slv_journal_lose_rollup(&rollups->journal, lane->row.id, parcel->stamp, parcel->seals,
                                    err));
    pthread_mutex_lock(&rollups->lock);
    lane->rolled.seals -= parcel->seals;
    slv_lane_count_loss(lane, parcel->seals);
    pthread_mutex_unlock(&rollups->lock);
    return SLV_OK;
}

static slv_status pack(slv_put *put, slv_lane *lane, const slv_prover *prover,
                       const first_rollup *stored, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    bool intact = false;
    SLV_TRY(slv_writer_check(&stored->record, err));
    SLV_TRY(slv_writer_check(&stored->tag, err));
    SLV_TRY(slv_prover_adopt(prover, lane, slv_writer_view(&stored->record),
                             slv_writer_view(&stored->tag), &record, &intact, err));
    if (!intact) {
        return discard(lane, &stored->parcel, err);
    }
    slv_parcel *parcel = &put->parcels[put->count++];
    *parcel = stored->parcel;
    parcel->lane = lane;
    parcel->len = record.len;
    memcpy(parcel->signer_id, slv_key_id(prover->lease.key).data, sizeof parcel->signer_id);
    slv_write(&put->records, slv_writer_view(&record));
    return SLV_OK;
}

/* One at a time, so that the journal is free for new seals while a record is checked or signed. */
static slv_status pack_stored(slv_put *put, slv_lane *lane, const slv_prover *prover,
                              slv_error *err)
{
    slv_journal *journal = &lane->poster->rollups->journal;
    size_t before = put->count;
    for (int64_t stamp = lane->rolled.first_stamp; lane->rolled.seals && slv_put_has_room(put);) {
        SLV_AUTO(first_rollup_clear) first_rollup next = {0};
        SLV_TRY(slv_journal_each_rollup(journal, lane->row.id, stamp, copy_first, &next, err));
        if (!next.found && put->count == before) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "another program has taken roll-ups out of the journal");
        }
        if (!next.found) {
            break;
        }
        SLV_TRY(pack(put, lane, prover, &next, err));
        stamp = next.parcel.stamp + 1;
    }
    return SLV_OK;
}

slv_status slv_put_load(slv_put *put, slv_lane *lane, slv_error *err)
{
    SLV_AUTO(slv_prover_clear) slv_prover prover = {0};
    SLV_TRY(slv_prover_find(lane, &prover, err));
    SLV_TRY(slv_lane_cut(lane, &prover, err));
    return put ? pack_stored(put, lane, &prover, err) : SLV_OK;
}
