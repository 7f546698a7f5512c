#include "authority/docket.h"

#include <utlist.h>

void slv_docket_clear(slv_docket *docket)
{
    slv_arena_clear(&docket->arena);
    *docket = (slv_docket){0};
}

static slv_status check_room(const slv_docket *docket, const slv_record_origin *origin,
                             slv_error *err)
{
    if (docket->count == SLV_DOCKET_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("take them in several parts"),
                        "more than %d records at once", SLV_DOCKET_MAX);
    }
    const slv_record_origin *first = docket->items ? &docket->items->draft.origin : origin;
    if (!slv_view_equal(first->genesis, origin->genesis) ||
        !slv_view_equal(first->msp_id, origin->msp_id) ||
        !slv_view_equal(first->signer_id, origin->signer_id)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "its channel, organisation or signer is not that of the first record");
    }
    return SLV_OK;
}

slv_status slv_docket_add(slv_docket *docket, slv_view draft, const char *key_name, slv_error *err)
{
    slv_docket_item *item = SLV_ARENA_NEW(&docket->arena, slv_docket_item, 1);
    if (!item) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_arena_copy(&docket->arena, draft, &draft, err));
    SLV_TRY(slv_draft_parse(draft, &item->draft, err));
    SLV_TRY(check_room(docket, &item->draft.origin, err));
    if (key_name) {
        slv_view name;
        SLV_TRY(slv_arena_copy(&docket->arena, slv_view_text(key_name), &name, err));
        item->key_name = (const char *)name.data;
    }
    item->expires_s = item->draft.enrolment.expires_s;
    item->from_block = item->draft.revocation.from_block;
    DL_APPEND(docket->items, item);
    docket->count++;
    return SLV_OK;
}

slv_docket_item *slv_docket_last(const slv_docket *docket)
{
    return docket->items->prev;
}

slv_status slv_docket_attach(slv_docket *docket, slv_docket_item *item, slv_view record,
                             slv_error *err)
{
    slv_draft within;
    SLV_TRY(slv_draft_of_record(record, &within, err));
    if (!slv_view_equal(within.bytes, item->draft.bytes)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the signed record is not the one that was asked for");
    }
    return slv_arena_copy(&docket->arena, record, &item->record, err);
}

slv_status slv_docket_sign(slv_docket *docket, const slv_key *signer, slv_error *err)
{
    for (slv_docket_item *item = docket->items; item; item = item->next) {
        if (!item->record.len) {
            SLV_AUTO(slv_writer_clear) slv_writer record = {0};
            SLV_TRY(slv_draft_sign(&item->draft, signer, &record, err));
            SLV_TRY(slv_docket_attach(docket, item, slv_writer_view(&record), err));
        }
    }
    return SLV_OK;
}

slv_status slv_docket_fingerprint(const slv_docket *docket, slv_hex_string *text, slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    uint8_t digest[SLV_SHA384_BYTES];
    slv_hash_start(&hash, SLV_SHA384);
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        slv_hash_add_prefixed(&hash, item->draft.bytes);
    }
    SLV_TRY(slv_hash_finish(&hash, digest, err));
    *text = slv_hex(SLV_VIEW_OF(digest));
    return SLV_OK;
}
