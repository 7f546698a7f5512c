#include "base/json.h"

#include "base/encoding.h"
#include "base/text.h"

static json_t *written_by(void (*write)(slv_writer *, slv_view), slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    write(&text, bytes);
    return text.failed ? NULL : json_stringn_nocheck(slv_writer_text(&text), text.len);
}

json_t *slv_json_text(slv_view text)
{
    return written_by(slv_is_utf8(text) ? slv_write : slv_write_escaped, text);
}

json_t *slv_json_hex(slv_view bytes)
{
    return written_by(slv_write_hex, bytes);
}

json_t *slv_json_base64(slv_view bytes)
{
    return written_by(slv_write_base64, bytes);
}

json_t *slv_json_error(slv_status status, const slv_error *err)
{
    return json_pack("{s:s, s:o, s:o}", "code", slv_status_name(status), "message",
                     slv_json_text(slv_view_text(err->message)), "hint",
                     slv_json_text(slv_view_text(err->hint)));
}

json_t *slv_json_appended(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

slv_view slv_json_view(const json_t *value)
{
    return SLV_VIEW(json_string_value(value), json_string_length(value));
}

/* Counts the brackets and commas outside strings. */
slv_status slv_json_check_shape(slv_view text, size_t max_values, slv_error *err)
{
    long depth = 0;
    size_t values = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = text.data[i];
        if (c == '"') {
            quoted = !quoted;
        } else if (quoted) {
            i += c == '\\';
        } else if (c == ']' || c == '}') {
            depth--;
        } else if ((c == '[' || c == '{' || c == ',') &&
                   ((depth += c != ',') > SLV_JSON_DEPTH_MAX || ++values > max_values)) {
            return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                            "the JSON is nested over %d deep, or has over %zu values",
                            SLV_JSON_DEPTH_MAX, max_values);
        }
    }
    return SLV_OK;
}

static int append(const char *text, size_t len, void *out)
{
    slv_write(out, SLV_VIEW(text, len));
    return 0;
}

void slv_write_json(slv_writer *out, const json_t *value, size_t flags)
{
    out->failed |= !value || json_dump_callback(value, append, out, flags) != 0;
}
