#include "enrol/record_list.h"

#include <utlist.h>

void slv_record_list_clear(slv_record_list *list)
{
    slv_arena_clear(&list->arena);
    *list = (slv_record_list){0};
}

static slv_status check_room(const slv_record_list *list, const slv_record_origin *origin,
                             slv_error *err)
{
    if (list->count == SLV_RECORD_LIST_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("take them in several parts"),
                        "more than %d records at once", SLV_RECORD_LIST_MAX);
    }
    const slv_record_origin *first = list->items ? &list->items->draft.origin : origin;
    if (!slv_view_equal(first->genesis, origin->genesis) ||
        !slv_view_equal(first->msp_id, origin->msp_id) ||
        !slv_view_equal(first->signer_id, origin->signer_id)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "its channel, organisation or signer is not that of the first record");
    }
    return SLV_OK;
}

slv_status slv_record_list_add(slv_record_list *list, slv_view draft, const char *key_name,
                               slv_error *err)
{
    slv_record_item *item = SLV_ARENA_NEW(&list->arena, slv_record_item, 1);
    if (!item) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_arena_copy(&list->arena, draft, &draft, err));
    SLV_TRY(slv_draft_parse(draft, &item->draft, err));
    SLV_TRY(check_room(list, &item->draft.origin, err));
    if (key_name) {
        slv_view name;
        SLV_TRY(slv_arena_copy(&list->arena, slv_view_text(key_name), &name, err));
        item->key_name = (const char *)name.data;
    }
    item->expires_s = item->draft.enrolment.expires_s;
    item->from_block = item->draft.revocation.from_block;
    DL_APPEND(list->items, item);
    list->count++;
    return SLV_OK;
}

slv_status slv_record_list_add_signed(slv_record_list *list, slv_view record, const char *key_name,
                                      slv_error *err)
{
    slv_draft draft;
    SLV_TRY(slv_draft_of_record(record, &draft, err));
    SLV_TRY(slv_record_list_add(list, draft.bytes, key_name, err));
    return slv_record_list_attach(list, list->items->prev, record, err);
}

slv_status slv_record_list_attach(slv_record_list *list, slv_record_item *item, slv_view record,
                                  slv_error *err)
{
    slv_draft within;
    SLV_TRY(slv_draft_of_record(record, &within, err));
    if (!slv_view_equal(within.bytes, item->draft.bytes)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the signed record is not the one that was asked for");
    }
    return slv_arena_copy(&list->arena, record, &item->record, err);
}

slv_status slv_record_list_sign(slv_record_list *list, const slv_key *signer, slv_error *err)
{
    for (slv_record_item *item = list->items; item; item = item->next) {
        if (!item->record.len) {
            SLV_AUTO(slv_writer_clear) slv_writer record = {0};
            SLV_TRY(slv_draft_sign(&item->draft, signer, &record, err));
            SLV_TRY(slv_record_list_attach(list, item, slv_writer_view(&record), err));
        }
    }
    return SLV_OK;
}

slv_status slv_record_list_fingerprint(const slv_record_list *list, slv_hex_string *text,
                                       slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    uint8_t digest[SLV_SHA384_BYTES];
    slv_hash_start(&hash, SLV_SHA384);
    for (const slv_record_item *item = list->items; item; item = item->next) {
        slv_hash_add_prefixed(&hash, item->draft.bytes);
    }
    SLV_TRY(slv_hash_finish(&hash, digest, err));
    *text = slv_hex(SLV_VIEW_OF(digest));
    return SLV_OK;
}
