#include "enrol/request_file.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/format_version.h"
#include "base/json.h"
#include "crypto/encoding/pem.h"

#define VERSION_FIELD  "selvage_request"
#define VERSION        1
#define FILE_MAX_BYTES (128 * SLV_MIB) /* a full list of ML-DSA-87 records is about 100 MiB */
#define VALUES_MAX     (10 * (size_t)SLV_RECORD_LIST_MAX) /* an item has three */
#define REQUEST_HINT   "`selvage enrol --prepare` and `selvage revoke --prepare` write requests"

static cJSON *item_json(const slv_record_item *item)
{
    bool is_signed = item->record.len > 0;
    return slv_json_pack("{s:s*, s:o}", "key", item->key_name, is_signed ? "record" : "draft",
                         slv_json_base64(is_signed ? item->record : item->draft.bytes));
}

slv_status slv_request_file_create(const char *path, const slv_record_list *list, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *request = slv_json_pack("{s:i, s:[]}", VERSION_FIELD, VERSION, "items");
    for (const slv_record_item *item = list->items; item; item = item->next) {
        if (slv_json_append(slv_json_get(request, "items"), item_json(item)) != 0) {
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
