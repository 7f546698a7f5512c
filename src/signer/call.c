#include "signer/call.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

void slv_call_clear(slv_call *call)
{
    slv_grant_clear(&call->grant);
    json_decref(SLV_TAKE(call->body));
    json_decref(SLV_TAKE(call->reply));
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

static slv_status refuse_syntax(slv_call *call, json_error_t *syntax, slv_error *err)
{
    if (json_error_code(syntax) == json_error_out_of_memory) {
        return slv_fail_memory(err);
    }
    char *quotation = strstr(syntax->text, " near '"); /* it might be part of a private key */
    if (quotation) {
        *quotation = '\0';
    }
    return slv_refuse(call, SLV_INVALID_JSON, err, SLV_HINT("send one JSON object, in UTF-8"),
                      "the body is not JSON: line %d, column %d: %s", syntax->line, syntax->column,
                      syntax->text);
}

slv_status slv_call_parse_body(slv_call *call, slv_view text, slv_error *err)
{
    text = slv_text_trim(text);
    text = text.len && !slv_view_is(text, "null") ? text : SLV_LITERAL("{}");
    call->body = slv_json_load_plain(text);
    if (call->body) {
        return SLV_OK;
    }
    SLV_TRY_IN(
        slv_blame(call, SLV_INVALID_JSON, slv_json_check_shape(text, SLV_JSON_VALUES_MAX, err)),
        err, "the body");
    json_error_t syntax;
    call->body = json_loadb((const char *)text.data, text.len,
                            JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &syntax);
    if (!call->body) {
        return refuse_syntax(call, &syntax, err);
    }
    if (!json_is_object(call->body)) {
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
    for (void *at = json_object_iter(call->body); at; at = json_object_iter_next(call->body, at)) {
        const char *field = json_object_iter_key(at);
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
    const json_t *value = json_object_get(call->body, field);
    if (value && !json_is_null(value) && !json_is_string(value)) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("put its value in quotes"),
                          "'%s' must be a string", field);
    }
    if (json_string_length(value)) {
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
    const json_t *value = json_object_get(call->body, field);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (json_is_true(value) || is_listed(SLV_FIELDS("true", "True", "TRUE", "1"), text)) {
        *flag = true;
    } else if (json_is_false(value) ||
               is_listed(SLV_FIELDS("false", "False", "FALSE", "0"), text)) {
        *flag = false;
    } else if (value && !json_is_null(value)) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give one of the two"),
                          "'%s' must be true or false", field);
    }
    return SLV_OK;
}

slv_status slv_call_get_count(slv_call *call, const char *field, int64_t *count, slv_error *err)
{
    const json_t *value = json_object_get(call->body, field);
    uint64_t quoted;
    if (json_is_integer(value) && json_integer_value(value) >= 0) {
        *count = json_integer_value(value);
    } else if (json_is_string(value) &&
               slv_u64_parse(slv_json_view(value), &quoted, err) == SLV_OK && quoted <= INT64_MAX) {
        *count = (int64_t)quoted;
    } else if (value && !json_is_null(value)) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give it in digits alone"),
                          "'%s' must be a whole number, 0 or more", field);
    }
    return SLV_OK;
}

slv_status slv_call_reply(slv_call *call, json_t *reply, slv_error *err)
{
    call->reply = reply;
    return reply ? SLV_OK : slv_fail_memory(err);
}

slv_status slv_call_reply_data(slv_call *call, json_t *data, slv_error *err)
{
    return slv_call_reply(call, json_pack("{s:o}", "data", data), err);
}
