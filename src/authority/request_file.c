#include "authority/request_file.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/format_version.h"
#include "base/json.h"
#include "crypto/pem.h"

#define VERSION_FIELD  "selvage_request"
#define VERSION        1
#define FILE_MAX_BYTES (128 * SLV_MIB) /* a full docket of ML-DSA-87 records is about 100 MiB */
#define VALUES_MAX     (10 * (size_t)SLV_DOCKET_MAX) /* an item has three */
#define REQUEST_HINT   "`selvage enrol --prepare` and `selvage revoke --prepare` write requests"

static json_t *item_json(const slv_docket_item *item)
{
    bool is_signed = item->record.len > 0;
    return json_pack("{s:s*, s:o}", "key", item->key_name, is_signed ? "record" : "draft",
                     slv_json_base64(is_signed ? item->record : item->draft.bytes));
}

slv_status slv_request_file_create(const char *path, const slv_docket *docket, slv_error *err)
{
    json_auto_t *request = json_pack("{s:i, s:[]}", VERSION_FIELD, VERSION, "items");
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        if (json_array_append_new(json_object_get(request, "items"), item_json(item)) != 0) {
            return slv_fail_memory(err);
        }
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_json(&text, request, JSON_INDENT(2));
    slv_write_text(&text, "\n");
    SLV_TRY(slv_writer_check(&text, err));
    return slv_file_create(path, slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}

static slv_status read_item(const json_t *item, bool is_signed, slv_docket *docket, slv_error *err)
{
    const char *field = is_signed ? "record" : "draft";
    const char *name = json_string_value(json_object_get(item, "key"));
    slv_view text = slv_json_view(json_object_get(item, field));
    if (!text.len || json_object_size(item) != (name ? 2 : 1)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(REQUEST_HINT),
                        "it must have '%s', and besides that only 'key'", field);
    }
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    SLV_TRY(slv_base64_decode(text, &bytes, err));
    if (!is_signed) {
        return slv_docket_add(docket, slv_writer_view(&bytes), name, err);
    }
    slv_draft draft;
    SLV_TRY(slv_draft_of_record(slv_writer_view(&bytes), &draft, err));
    SLV_TRY(slv_docket_add(docket, draft.bytes, name, err));
    return slv_docket_attach(docket, slv_docket_last(docket), slv_writer_view(&bytes), err);
}

static slv_status read_request(const json_t *request, slv_docket *docket, slv_error *err)
{
    json_int_t version = json_integer_value(json_object_get(request, VERSION_FIELD));
    const json_t *items = json_object_get(request, "items");
    if (version > 0) {
        SLV_TRY(slv_format_version_check("request", (uint64_t)version, VERSION, err));
    }
    if (version <= 0 || !json_array_size(items)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(REQUEST_HINT),
                        "not a request: it needs '" VERSION_FIELD "' and some 'items'");
    }
    bool is_signed = json_object_get(json_array_get(items, 0), "record");
    for (size_t i = 0; i < json_array_size(items); i++) {
        SLV_TRY_IN(read_item(json_array_get(items, i), is_signed, docket, err), err, "item %zu",
                   i + 1);
    }
    return SLV_OK;
}

slv_status slv_request_file_read(const char *path, slv_docket *docket, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, FILE_MAX_BYTES, &saved, err));
    /* A request is all ASCII, and may have come through an editor or another system's shell. */
    slv_pem_write_ascii(&text, slv_writer_view(&saved));
    SLV_TRY(slv_writer_check(&text, err));
    SLV_TRY_IN(slv_json_check_shape(slv_writer_view(&text), VALUES_MAX, err), err, "%s", path);
    json_error_t fault;
    json_auto_t *request =
        json_loadb(slv_writer_text(&text), text.len, JSON_REJECT_DUPLICATES, &fault);
    if (!request) {
        /* Jansson's own message quotes the file, which may be a key given in the wrong place. */
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(REQUEST_HINT),
                        "%s: not a request: the JSON is malformed in line %d", path, fault.line);
    }
    SLV_TRY_IN(read_request(request, docket, err), err, "%s", path);
    return SLV_OK;
}
