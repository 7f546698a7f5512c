#include "services/signer/routes/call.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

void slv_call_clear(slv_call *call)
{
    slv_token_info_clear(&call->token_info);
    cJSON_Delete(SLV_TAKE(call->body));
    cJSON_Delete(SLV_TAKE(call->reply));
}

slv_status slv_blame(slv_call *call, slv_refusal refusal, slv_status status)
{
    if (status != SLV_OK && status != SLV_E_MEMORY && status != SLV_E_INTERNAL) {
        call->refusal = refusal;
    }
    return status;
}

slv_status slv_blame_if(slv_call *call, slv_refusal refusal, slv_status status)
{
    if (status == slv_refusal_describe(refusal).status) {
        call->refusal = refusal;
    }
    return status;
}

slv_status slv_call_parse_body(slv_call *call, slv_view text, slv_error *err)
{
    text = slv_text_trim(text);
    text = text.len && !slv_view_is(text, "null") ? text : SLV_LITERAL("{}");
    slv_status status = slv_json_parse(text, SLV_JSON_VALUES_MAX, &call->body, err);
    if (status == SLV_E_FORMAT) {
        slv_error_prefix(err, "the body is not JSON");
        slv_error_hint(err, "send one JSON object, in UTF-8");
    } else if (status == SLV_E_LIMIT) {
        slv_error_prefix(err, "the body");
    }
    SLV_TRY(slv_blame(call, SLV_INVALID_JSON, status));
    if (!cJSON_IsObject(call->body)) {
        return slv_refuse(call, SLV_INVALID_JSON, err, SLV_HINT("send {\"field\": value, ...}"),
                          "the body is not a JSON object");
    }
    return SLV_OK;
}

static bool is_listed(const char *const *list, const char *name)
{
    while (*list && strcmp(*list, name) != 0) {
        list++;
    }
    return *list != NULL;
}

slv_status slv_call_check_fields(slv_call *call, const char *const *allowed, slv_error *err)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, call->body) {
        const char *field = member->string;
        if (is_listed(allowed, field)) {
            continue;
        }
        SLV_AUTO(slv_writer_clear) slv_writer hint = {0};
        for (size_t i = 0; allowed[i]; i++) {
            slv_write_format(&hint, "%s%s", i ? ", " : "this route takes: ", allowed[i]);
        }
        return slv_refuse(call, SLV_INVALID_FIELD, err,
                          hint.len ? slv_writer_text(&hint) : "this route takes no field",
                          "unknown field '%.200s'", field);
    }
    return SLV_OK;
}

slv_status slv_call_get_text(slv_call *call, const char *field, slv_view *text, slv_error *err)
{
    const cJSON *value = slv_json_get(call->body, field);
    if (value && !cJSON_IsNull(value) && !cJSON_IsString(value)) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("put its value in quotes"),
                          "'%s' must be a string", field);
    }
    if (slv_json_view(value).len) {
        *text = slv_json_view(value);
    }
    return SLV_OK;
}

slv_status slv_call_require_text(slv_call *call, const char *field, slv_view *text, slv_error *err)
{
    *text = SLV_EMPTY;
    SLV_TRY(slv_call_get_text(call, field, text, err));
    if (!text->len) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("add it to the JSON body"),
                          "'%s' is missing or empty", field);
    }
    return SLV_OK;
}

slv_status slv_call_get_base64(slv_call *call, const char *field, slv_writer *bytes, slv_error *err)
{
    slv_view text = SLV_EMPTY;
    SLV_TRY(slv_call_get_text(call, field, &text, err));
    if (!text.len) {
        return SLV_OK;
    }
    slv_status status = slv_blame(call, SLV_INVALID_FIELD, slv_base64_decode(text, bytes, err));
    if (status != SLV_OK) {
        slv_error_prefix(err, "'%s'", field);
        slv_error_hint(err, "send its bytes in base64");
    }
    return status;
}

slv_status slv_call_require_base64(slv_call *call, const char *field, slv_writer *bytes,
                                   slv_error *err)
{
    slv_view text;
    SLV_TRY(slv_call_require_text(call, field, &text, err));
    return slv_call_get_base64(call, field, bytes, err);
}

slv_status slv_call_get_flag(slv_call *call, const char *field, bool *flag, slv_error *err)
{
    const cJSON *value = slv_json_get(call->body, field);
    const char *text = cJSON_IsString(value) ? cJSON_GetStringValue(value) : "";
    if (cJSON_IsTrue(value) || is_listed(SLV_FIELDS("true", "True", "TRUE", "1"), text)) {
        *flag = true;
    } else if (cJSON_IsFalse(value) ||
               is_listed(SLV_FIELDS("false", "False", "FALSE", "0"), text)) {
        *flag = false;
    } else if (value && !cJSON_IsNull(value)) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give one of the two"),
                          "'%s' must be true or false", field);
    }
    return SLV_OK;
}

slv_status slv_call_get_count(slv_call *call, const char *field, int64_t *count, slv_error *err)
{
    const cJSON *value = slv_json_get(call->body, field);
    uint64_t quoted;
    if (slv_json_is_integer(value) && slv_json_integer_value(value) >= 0) {
        *count = slv_json_integer_value(value);
    } else if (cJSON_IsString(value) &&
               slv_u64_parse(slv_json_view(value), &quoted, err) == SLV_OK && quoted <= INT64_MAX) {
        *count = (int64_t)quoted;
    } else if (value && !cJSON_IsNull(value)) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give it in digits alone"),
                          "'%s' must be a whole number, 0 or more", field);
    }
    return SLV_OK;
}

slv_status slv_call_reply(slv_call *call, cJSON *reply, slv_error *err)
{
    call->reply = reply;
    return reply ? SLV_OK : slv_fail_memory(err);
}

slv_status slv_call_reply_data(slv_call *call, cJSON *data, slv_error *err)
{
    return slv_call_reply(call, slv_json_pack("{s:o}", "data", data), err);
}
