#include "client/stored_keyring.h"

#include "evidence/formats/draft.h"

void slv_stored_keyring_clear(slv_stored_keyring *keys)
{
    slv_keyring_free(SLV_TAKE(keys->keyring));
    slv_table_clear(&keys->loaded);
    keys->loaded = (slv_table){0};
}

bool slv_stored_keyring_is_full(const slv_stored_keyring *keys)
{
    return keys->loaded.count >= SLV_EXPANDED_KEYS_MAX;
}

/* The block of the signer's first enrolment as an issuer, or else `latest`. */
static uint64_t issues_from(const slv_keyring *keyring, const slv_record_origin *origin,
                            uint64_t latest)
{
    uint64_t first = latest;
    for (const slv_credential *at =
             slv_keyring_first_of_key(keyring, origin->msp_id, origin->signer_id);
         at; at = slv_credential_next_of_key(at)) {
        if (at->enrolment.role == SLV_ROLE_ISSUER && at->block < first) {
            first = at->block;
        }
    }
    return first;
}

/* A record from before a snapshot gets the block that lets the least through: a revocation the
 * earliest at which its signer could sign, and an enrolment the latest, unless its signer is a root
 * that was in force from its own start up to the snapshot. */
uint64_t slv_stored_keyring_block_of(const slv_stored_keyring *keys,
                                     const slv_stored_record *record, uint64_t height)
{
    slv_record frame;
    slv_record_origin origin;
    if (!record->before_snapshot || slv_record_parse(record->bytes, &frame, NULL) != SLV_OK ||
        slv_record_origin_parse(frame.body, &origin, NULL) != SLV_OK) {
        return record->block;
    }
    uint64_t latest = record->block < height ? record->block : height;
    bool revokes = frame.kind == SLV_RECORD_REVOCATION;
    const slv_root *root =
        slv_trust_find_root(keys->trust, origin.msp_id, origin.signer_id, latest);
    if (root) {
        return revokes || slv_block_range_has(root->blocks, latest) ? root->blocks.first : latest;
    }
    return revokes ? issues_from(keys->keyring, &origin, latest) : latest;
}

typedef struct loading {
    slv_stored_keyring *keys;
    uint64_t height;
} loading;

/* The record's block is no longer on the ledger, or the peer does not have it yet. It enrols nobody
 * then, but what it ended stays ended. An issuer that is otherwise unknown is kept for that. */
static slv_status restore_missing(const loading *load, const slv_stored_record *record,
                                  slv_error *err)
{
    slv_keyring *keyring = load->keys->keyring;
    slv_draft draft;
    if (slv_draft_of_record(record->bytes, &draft, NULL) != SLV_OK) {
        return slv_keyring_restore(keyring, record->bytes, record->block, err);
    }
    if (!slv_draft_enrols(&draft)) {
        bool was_in_force = draft.revocation.from_block <= load->keys->seen_height;
        return slv_keyring_restore_lost(keyring, record->bytes, record->block,
                                        was_in_force ? load->height : SLV_NO_LAST_BLOCK, err);
    }
    if (draft.enrolment.role == SLV_ROLE_ISSUER &&
        !slv_keyring_first_of_key(keyring, draft.origin.msp_id, SLV_VIEW_OF(draft.key_id))) {
        return slv_keyring_restore(keyring, record->bytes, record->block, err);
    }
    return SLV_OK;
}

/* What was accepted under other roots may not count under these. */
static slv_status restore(void *context, const slv_stored_record *record, slv_error *err)
{
    const loading *load = context;
    slv_status status = SLV_OK;
    bool is_early =
        record->block < load->height || (record->before_snapshot && load->keys->seen_height);
    if (is_early && !record->lost) {
        uint64_t block = slv_stored_keyring_block_of(load->keys, record, load->height);
        status = slv_keyring_restore(load->keys->keyring, record->bytes, block, err);
    } else if (load->keys->seen_height) {
        status = restore_missing(load, record, err);
    }
    return status == SLV_E_VERIFY || status == SLV_E_UNSUPPORTED ? SLV_OK : status;
}

static slv_status load(slv_stored_keyring *keys, slv_view key_id, uint64_t height, slv_error *err)
{
    static const slv_table_shape key_ids = {"keys", SLV_KEY_ID_BYTES, SLV_KEY_ID_BYTES};
    loading context = {keys, height};
    if (!keys->keyring) {
        SLV_TRY(slv_keyring_new(keys->trust, &keys->keyring, err));
        SLV_TRY(slv_table_init(&keys->loaded, key_ids, NULL, err));
        SLV_TRY(slv_key_store_read(keys->store, keys->trust, SLV_EMPTY, restore, &context, err));
    }
    if (key_id.len != SLV_KEY_ID_BYTES || slv_table_find(&keys->loaded, key_id.data)) {
        return SLV_OK;
    }
    SLV_TRY(slv_key_store_read(keys->store, keys->trust, key_id, restore, &context, err));
    return slv_table_add(&keys->loaded, key_id.data, err);
}

slv_status slv_stored_keyring_load(slv_stored_keyring *keys, slv_view key_id, uint64_t height,
                                   slv_error *err)
{
    slv_status status = load(keys, key_id, height, err);
    if (status != SLV_OK) {
        slv_stored_keyring_clear(keys); /* it may have an enrolment without its revocation */
    }
    return status;
}
