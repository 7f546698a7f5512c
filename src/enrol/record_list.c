#include "enrol/record_list.h"

#include <utlist.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/format_version.h"
#include "base/json.h"
#include "crypto/encoding/pem.h"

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
        SLV_TRY(slv_arena_copy_text(&list->arena, slv_view_text(key_name), &item->key_name, err));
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

#define VERSION_FIELD  "selvage_request"
#define VERSION        1
#define FILE_MAX_BYTES (128 * SLV_MIB) /* a full list of ML-DSA-87 records is about 100 MiB */
#define VALUES_MAX     (10 * (size_t)SLV_RECORD_LIST_MAX) /* an item has three */
#define REQUEST_HINT   "`selvage enrol --prepare` and `selvage revoke --prepare` write requests"

slv_status slv_request_file_create(const char *path, const slv_record_list *list, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *request = slv_json_pack("{s:i, s:[]}", VERSION_FIELD, VERSION, "items");
    for (const slv_record_item *item = list->items; item; item = item->next) {
        bool is_signed = item->record.len > 0;
        cJSON *entry =
            slv_json_pack("{s:s*, s:o}", "key", item->key_name, is_signed ? "record" : "draft",
                          slv_json_base64(is_signed ? item->record : item->draft.bytes));
        if (slv_json_append(slv_json_get(request, "items"), entry) != 0) {
            return slv_fail_memory(err);
        }
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_json(&text, request, SLV_JSON_INDENTED);
    slv_write_text(&text, "\n");
    SLV_TRY(slv_writer_check(&text, err));
    return slv_file_create(path, slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}

static slv_status read_item(const cJSON *item, bool is_signed, slv_record_list *list,
                            slv_error *err)
{
    const char *field = is_signed ? "record" : "draft";
    const char *name = cJSON_GetStringValue(slv_json_get(item, "key"));
    slv_view text = slv_json_view(slv_json_get(item, field));
    if (!text.len || cJSON_GetArraySize(item) != (name ? 2 : 1)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(REQUEST_HINT),
                        "it must have '%s', and besides that only 'key'", field);
    }
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    SLV_TRY(slv_base64_decode(text, &bytes, err));
    if (!is_signed) {
        return slv_record_list_add(list, slv_writer_view(&bytes), name, err);
    }
    return slv_record_list_add_signed(list, slv_writer_view(&bytes), name, err);
}

static slv_status read_request(const cJSON *request, slv_record_list *list, slv_error *err)
{
    int64_t version = slv_json_integer_value(slv_json_get(request, VERSION_FIELD));
    const cJSON *items = slv_json_get(request, "items");
    if (version > 0) {
        SLV_TRY(slv_format_version_check("request", (uint64_t)version, VERSION, err));
    }
    if (version <= 0 || !slv_json_count(items)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(REQUEST_HINT),
                        "not a request: it needs '" VERSION_FIELD "' and some 'items'");
    }
    bool is_signed = slv_json_get(slv_json_at(items, 0), "record");
    size_t number = 0;
    SLV_JSON_EACH (item, items) {
        number++;
        SLV_TRY_IN(read_item(item, is_signed, list, err), err, "item %zu", number);
    }
    return SLV_OK;
}

slv_status slv_request_file_read(const char *path, slv_record_list *list, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, FILE_MAX_BYTES, &saved, err));
    /* A request is all ASCII, and may have come through an editor or another system's shell. */
    slv_pem_write_ascii(&text, slv_writer_view(&saved));
    SLV_TRY(slv_writer_check(&text, err));
    SLV_AUTO(slv_json_freep) cJSON *request = NULL;
    slv_status status = slv_json_parse(slv_writer_view(&text), VALUES_MAX, &request, err);
    if (status == SLV_E_FORMAT) {
        slv_error cause = *err;
        return slv_fail(err, status, SLV_HINT(REQUEST_HINT),
                        "%s: not a request: the JSON is malformed%s%s", path,
                        strncmp(cause.message, "line ", 5) == 0 ? " in " : ": ", cause.message);
    }
    SLV_TRY_IN(status, err, "%s", path);
    SLV_TRY_IN(read_request(request, list, err), err, "%s", path);
    return SLV_OK;
}
