/* A signer with a keystore of version 1 stored its roll-ups without a tag. They get one at the
 * first start after the upgrade. The keystore records that, since whoever can write the journal
 * could make it look old again. */
#include "services/signer/rollups/internal.h"
#include "services/signer/store/flags.h"
#include "services/signer/store/keys.h"

typedef struct tagging {
    slv_rollup_service *rollups;
    const slv_lane *lane;
    slv_status status;
    slv_error *err;
} tagging;

/* A tag stands for a signature that has been checked, so a damaged roll-up gets none. */
static slv_status is_intact(const tagging *t, slv_view bytes, bool *intact, slv_error *err)
{
    slv_keystore *store = t->rollups->keys.store;
    slv_key_info info;
    SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_keystore_find_key(store, &t->lane->row.key, &info, err));
    SLV_TRY(slv_keystore_read_version(store, &info, t->lane->row.version, &version, err));
    SLV_TRY(slv_key_decode_public(slv_writer_view(&version.public_der), &key, err));
    slv_record record;
    slv_rollup rollup;
    *intact = slv_record_parse(bytes, &record, NULL) == SLV_OK &&
              slv_rollup_parse(&record, &rollup, NULL) == SLV_OK &&
              slv_rollup_verify(&record, key, NULL) == SLV_OK &&
              slv_rollup_check_digests(&rollup, NULL, NULL, NULL) == SLV_OK;
    return SLV_OK;
}

static slv_status add_tag(const tagging *t, slv_journal_rollup rollup, slv_error *err)
{
    bool intact = false;
    slv_status status = is_intact(t, rollup.record, &intact, err);
    if (!intact) {
        return status == SLV_E_NOT_FOUND ? SLV_OK : status; /* the poster reports a missing key */
    }
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(slv_lane_tag_rollup(t->rollups, t->lane, rollup.record, tag, err));
    rollup.tag = SLV_VIEW_OF(tag);
    return slv_journal_tag_rollup(&t->rollups->journal, t->lane->row.id, rollup, err);
}

static bool visit(void *context, slv_journal_rollup rollup)
{
    tagging *t = context;
    t->status = rollup.tag.len ? SLV_OK : add_tag(t, rollup, t->err);
    return t->status == SLV_OK;
}

static slv_status tag_all(slv_rollup_service *rollups, slv_error *err)
{
    for (const slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        tagging t = {rollups, lane, SLV_OK, err};
        SLV_TRY(slv_journal_each_rollup(&rollups->journal, lane->row.id, 0, visit, &t, err));
        SLV_TRY(t.status);
    }
    return SLV_OK;
}

slv_status slv_lanes_upgrade(slv_rollup_service *rollups, const char *path, slv_error *err)
{
    slv_database *journal = rollups->journal.database;
    bool owes = false;
    SLV_TRY(slv_keystore_owes_tags(rollups->keys.store, path, &owes, err));
    if (!owes) {
        return SLV_OK;
    }
    SLV_TRY(slv_database_begin(journal, err));
    SLV_TRY(slv_database_end(journal, tag_all(rollups, err), err));
    return slv_keystore_mark_tagged(rollups->keys.store, path, err);
}
