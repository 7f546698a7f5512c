#include "services/signer/transit/batch.h"

#include "services/signer/transit/reply.h"

/* All of it is checked before any of it is signed. */
static slv_status check_items(slv_call *call, const slv_batch_kind *kind, const cJSON *items,
                              slv_error *err)
{
    const char *hint = "send \"batch_input\": [{\"input\": ...}, ...]";
    size_t count = slv_json_count(items);
    if (!count) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, hint,
                          "'batch_input' must be a list, and not an empty one");
    }
    if (count > SLV_BATCH_ITEMS_MAX) {
        return slv_refuse(call, SLV_BATCH_TOO_LARGE, err, SLV_HINT("send it as several batches"),
                          "'batch_input' has %zu items; the limit is %d", count,
                          SLV_BATCH_ITEMS_MAX);
    }
    for (size_t i = 0; i < count; i++) {
        const cJSON *item = slv_json_at(items, i);
        if (!cJSON_IsObject(item)) {
            return slv_refuse(call, SLV_INVALID_FIELD, err, hint,
                              "batch_input[%zu] is not an object", i);
        }
        if (kind->required && !slv_json_get(item, kind->required)) {
            return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give every item one"),
                              "batch_input[%zu] has no '%s'", i, kind->required);
        }
    }
    return SLV_OK;
}

static slv_status handle_item(const slv_batch_kind *kind, void *context, slv_call *item,
                              slv_view *reference, cJSON **result, slv_error *err)
{
    SLV_TRY(slv_call_get_text(item, "reference", reference, err));
    SLV_TRY(slv_call_check_fields(item, kind->fields, err));
    return kind->handle(context, item, result, err);
}

static bool add_refusal(cJSON *result, slv_refusal refusal, const slv_error *cause)
{
    const char *code = slv_refusal_describe(refusal).code;
    return slv_json_set(result, "error", slv_json_text(slv_view_text(cause->message))) == 0 &&
           slv_json_set(result, "code", slv_json_string(code)) == 0;
}

static slv_status add_result(const slv_batch_kind *kind, void *context, cJSON *fields,
                             cJSON *results, slv_error *err)
{
    slv_call item = {.body = fields};
    slv_view reference = SLV_LITERAL("");
    SLV_AUTO(slv_json_freep) cJSON *result = NULL;
    slv_status status = handle_item(kind, context, &item, &reference, &result, err);
    if (status != SLV_OK && item.refusal == SLV_NOT_REFUSED) {
        return status;
    }
    if (status != SLV_OK) {
        result = kind->empty_result();
        if (!add_refusal(result, item.refusal, err)) {
            return slv_fail_memory(err);
        }
    }
    bool failed = slv_json_set(result, "reference", slv_json_text(reference)) ||
                  slv_json_append(results, SLV_TAKE(result));
    return failed ? slv_fail_memory(err) : SLV_OK;
}

slv_status slv_transit_run(slv_call *call, const slv_batch_kind *kind, void *context,
                           slv_error *err)
{
    const cJSON *items = slv_json_get(call->body, "batch_input");
    if (!items || cJSON_IsNull(items)) {
        cJSON *result = NULL;
        SLV_TRY(kind->handle(context, call, &result, err));
        return slv_transit_reply(call, result, err);
    }
    SLV_TRY(check_items(call, kind, items, err));
    SLV_AUTO(slv_json_freep) cJSON *results = cJSON_CreateArray();
    SLV_JSON_EACH (item, items) {
        SLV_TRY(add_result(kind, context, item, results, err));
    }
    return slv_transit_reply(call, slv_json_pack("{s:o}", "batch_results", SLV_TAKE(results)), err);
}
