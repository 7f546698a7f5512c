#include "client/intake.h"

#include <inttypes.h>

#include <utlist.h>

#include "base/file.h"
#include "base/log.h"
#include "evidence/formats/draft.h"
#include "evidence/formats/posting.h"
#include "evidence/formats/rollup.h"
#include "fabric/envelope.h"

#define UNSAVED_MAX_BYTES (4 * SLV_MIB)

typedef enum change {
    ADD_RECORD,
    ADD_STEP,
    ADD_CONFIGURATION,
    ADD_BLOCK,
    LOSE_BLOCK,
} change;

/* What is on its way to the store. */
typedef struct slv_unsaved {
    change change;
    slv_stored_record record; /* `bytes` can also be a configuration, or a block's hash */
    slv_lifecycle_step step;
    struct slv_unsaved *prev, *next;
} unsaved;

static void forget_unsaved(slv_intake *intake)
{
    intake->unsaved = NULL;
    intake->has_lost_block = false;
    slv_arena_clear(&intake->unsaved_memory);
}

void slv_intake_clear(slv_intake *intake)
{
    slv_stored_keyring_clear(&intake->keys);
    forget_unsaved(intake);
}

static slv_status keep(slv_intake *intake, unsaved item, slv_error *err)
{
    slv_view *const borrowed[] = {&item.record.bytes, &item.record.tx_id, &item.step.chaincode,
                                  &item.step.msp_id, &item.step.package_id};
    for (size_t i = 0; i < SLV_COUNT(borrowed); i++) {
        SLV_TRY(slv_arena_copy(&intake->unsaved_memory, *borrowed[i], borrowed[i], err));
    }
    unsaved *kept = SLV_ARENA_NEW(&intake->unsaved_memory, unsaved, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    *kept = item;
    DL_APPEND(intake->unsaved, kept);
    return SLV_OK;
}

static void make_room_for_keys(slv_intake *intake)
{
    if (!intake->unsaved && slv_stored_keyring_is_full(&intake->keys)) {
        slv_stored_keyring_clear(&intake->keys);
    }
}

/* The keyring tells a repeat from news only if it has the key's earlier records. Anyone can post an
 * honest record again and again, and that must not fill the store. */
static slv_status load_subject(slv_intake *intake, slv_view record, slv_error *err)
{
    make_room_for_keys(intake);
    slv_draft draft;
    bool readable = slv_draft_of_record(record, &draft, NULL) == SLV_OK;
    return slv_stored_keyring_load(&intake->keys, readable ? SLV_VIEW_OF(draft.key_id) : SLV_EMPTY,
                                   intake->position.next, err);
}

slv_status slv_intake_add_record(slv_intake *intake, const slv_stored_record *record, bool valid,
                                 bool *counts, slv_error *err)
{
    SLV_TRY(load_subject(intake, record->bytes, err));
    slv_keyring *keyring = intake->keys.keyring;
    uint64_t edition = slv_keyring_edition(keyring);
    size_t unreadable_records = slv_keyring_unreadable_count(keyring);
    uint64_t block = slv_stored_keyring_block_of(&intake->keys, record, intake->position.next);
    slv_error why;
    slv_status status = slv_keyring_add(keyring, record->bytes, block, valid, &why);
    bool is_new = slv_keyring_edition(keyring) != edition;
    bool is_unreadable = slv_keyring_unreadable_count(keyring) != unreadable_records;

    *counts = status == SLV_OK || is_unreadable;
    if (is_unreadable && is_new) {
        slv_log_error("%s: a record in block %" PRIu64 " may end keys, and cannot be read, though"
                      " %s; %s",
                      intake->keys.trust->channel, block, why.message, why.hint);
    }
    if (*counts && is_new) {
        return keep(intake, (unsaved){ADD_RECORD, .record = *record}, err);
    }
    if (*counts) {
        return SLV_OK;
    }
    if (status != SLV_E_VERIFY && status != SLV_E_UNSUPPORTED) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    intake->ignored++;
    intake->last_ignored = why;
    return SLV_OK;
}

static bool is_rollup(slv_view record)
{
    uint64_t kind;
    return SLV_PB_PARSE(record, "record", NULL, SLV_PB_NUMBER(2, "kind", &kind)) == SLV_OK &&
           slv_record_proves_seals(kind);
}

static slv_status show_watcher(slv_intake *intake, const slv_stored_record *record,
                               bool is_endorsed, slv_error *err)
{
    slv_seen_record seen = {.block = record->block, .is_endorsed = is_endorsed};
    slv_rollup rollup;
    if (!intake->watcher.see || slv_record_parse(record->bytes, &seen.record, NULL) != SLV_OK) {
        return SLV_OK;
    }
    if (slv_rollup_parse(&seen.record, &rollup, NULL) != SLV_OK) {
        rollup = (slv_rollup){0};
    }
    make_room_for_keys(intake);
    SLV_TRY(slv_stored_keyring_load(&intake->keys, rollup.origin.signer_id, seen.block, err));
    SLV_TRY(slv_stored_keyring_load(&intake->keys, rollup.predecessor_id, seen.block, err));
    seen.keyring = intake->keys.keyring;
    return intake->watcher.see(intake->watcher.context, &seen, err);
}

static slv_status add_envelope(slv_intake *intake, slv_view envelope, uint64_t block, bool valid,
                               slv_error *err)
{
    slv_envelope parsed;
    slv_transaction call;
    if (slv_envelope_parse(envelope, &parsed, NULL) != SLV_OK ||
        slv_transaction_parse(&parsed, &call, NULL) != SLV_OK) {
        return SLV_OK;
    }
    slv_posting posting = slv_posting_of_call(&parsed.header, &call, intake->keys.trust->registry);
    slv_stored_record record = {.tx_id = posting.tx_id, .block = block};
    while (slv_posting_next(&posting, &record.bytes)) {
        bool counts;
        if (!is_rollup(record.bytes)) {
            SLV_TRY(
                slv_intake_add_record(intake, &record, valid || intake->lacks_codes, &counts, err));
        }
        SLV_TRY(show_watcher(intake, &record, call.endorsements.count > 0, err));
    }
    unsaved item = {ADD_STEP, .record.block = block};
    bool is_step = valid && slv_lifecycle_step_of(&parsed.header, &call, &item.step);
    return is_step ? keep(intake, item, err) : SLV_OK;
}

slv_status slv_intake_add_configuration(slv_intake *intake, const slv_block *block, slv_error *err)
{
    slv_block_list envelopes = block->envelopes;
    unsaved item = {ADD_CONFIGURATION, .record.block = block->number};
    bool found = slv_block_is_config(block) && slv_block_list_next(&envelopes, &item.record.bytes);
    return found ? keep(intake, item, err) : SLV_OK;
}

slv_status slv_intake_add_block(slv_intake *intake, const slv_block *block, slv_error *err)
{
    slv_position *position = &intake->position;
    if (block->number && !slv_view_equal(block->previous_hash, SLV_VIEW_OF(position->hash))) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("audit this peer's blocks"),
                        "the peer's block %" PRIu64 " does not follow the one before",
                        block->number);
    }
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    const slv_stored_record hashed = {SLV_VIEW_OF(hash), .block = block->number};
    bool replaces;
    SLV_TRY(slv_block_hash_header(block, hash, err));
    SLV_TRY(slv_key_store_has_other_block(intake->keys.store, intake->keys.trust, block->number,
                                          hashed.bytes, &replaces, err));
    if (replaces) {
        SLV_TRY(keep(intake, (unsaved){LOSE_BLOCK, .record = hashed}, err));
        intake->has_lost_block = true;
    }

    const unsaved *last_before = intake->unsaved ? intake->unsaved->prev : NULL;
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t i = 0; slv_block_list_next(&rest, &envelope); i++) {
        bool valid = !intake->lacks_codes && slv_block_code(block, i) == SLV_TX_VALID;
        SLV_TRY(add_envelope(intake, envelope, block->number, valid, err));
    }
    SLV_TRY(slv_intake_add_configuration(intake, block, err));
    if (intake->unsaved && intake->unsaved->prev != last_before) {
        SLV_TRY(keep(intake, (unsaved){ADD_BLOCK, .record = hashed}, err));
    }
    memcpy(position->hash, hash, sizeof hash);
    position->next = block->number + 1;
    return SLV_OK;
}

bool slv_intake_is_full(const slv_intake *intake)
{
    return intake->unsaved &&
           (intake->has_lost_block || intake->unsaved_memory.used >= UNSAVED_MAX_BYTES ||
            slv_stored_keyring_is_full(&intake->keys));
}

static slv_status write_change(slv_key_store *store, const slv_trust *trust, const unsaved *item,
                               slv_error *err)
{
    const slv_stored_record *record = &item->record;
    switch (item->change) {
    case ADD_RECORD:
        SLV_TRY(record->before_snapshot ? SLV_OK : slv_key_store_place(store, trust, record, err));
        return slv_key_store_add(store, trust, record, err);
    case ADD_STEP:
        return slv_key_store_add_step(store, trust, &item->step, record->block, err);
    case ADD_CONFIGURATION:
        return slv_key_store_add_configuration(store, trust, record->bytes, record->block, err);
    case ADD_BLOCK:
        return slv_key_store_add_block(store, trust, record->block, record->bytes, err);
    case LOSE_BLOCK:
        break;
    }
    return slv_key_store_lose_block(store, trust, record->block, err);
}

static slv_status write_unsaved(const slv_intake *intake, bool with_position, slv_error *err)
{
    slv_key_store *store = intake->keys.store;
    const slv_trust *trust = intake->keys.trust;
    for (const unsaved *item = intake->unsaved; item; item = item->next) {
        SLV_TRY(write_change(store, trust, item, err));
    }
    return with_position ? slv_key_store_add_position(store, trust, &intake->position, err)
                         : SLV_OK;
}

slv_status slv_intake_save(slv_intake *intake, bool with_position, slv_error *err)
{
    slv_key_store *store = intake->keys.store;
    slv_status status = slv_key_store_begin(store, err);
    if (status == SLV_OK) {
        status = slv_key_store_end(store, write_unsaved(intake, with_position, err), err);
    }
    SLV_TRY_IN(status, err, "cannot store the keys");
    forget_unsaved(intake);
    return SLV_OK;
}
