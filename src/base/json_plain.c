/* Short cuts around Jansson for strings that need no escapes. It reads and writes them a character
 * at a time, which for a proposal or a signature in base64 takes as long as signing does. Whatever
 * is not plain is still left to it. */
#include "base/json.h"

#define PLAIN_MEMBERS_MAX 32
#define STRIDE            64

static uint8_t needs_care(uint8_t c)
{
    return ((int8_t)c < ' ') | (c == '"') | (c == '\\'); /* as a signed byte, also beyond ASCII */
}

/* The inner loop has a fixed length and no branch, so that compilers vectorise it. */
static bool is_plain(slv_view text)
{
    uint8_t found = 0;
    size_t at = 0;
    for (; text.len - at >= STRIDE; at += STRIDE) {
        for (size_t i = 0; i < STRIDE; i++) {
            found |= needs_care(text.data[at + i]);
        }
    }
    for (; at < text.len; at++) {
        found |= needs_care(text.data[at]);
    }
    return !found;
}

static bool take_mark(slv_view *text, uint8_t mark)
{
    while (text->len && text->data[0] == ' ') {
        *text = slv_view_skip(*text, 1);
    }
    bool found = text->len && text->data[0] == mark;
    *text = slv_view_skip(*text, found);
    return found;
}

static bool take_string(slv_view *text, slv_view *string)
{
    const uint8_t *end = take_mark(text, '"') ? memchr(text->data, '"', text->len) : NULL;
    if (!end) {
        return false;
    }
    *string = slv_view_head(*text, (size_t)(end - text->data));
    *text = slv_view_skip(*text, string->len + 1);
    return is_plain(*string);
}

static bool take_member(slv_view *text, json_t *object)
{
    slv_view name;
    slv_view value;
    size_t before = json_object_size(object);
    return before < PLAIN_MEMBERS_MAX && take_string(text, &name) && take_mark(text, ':') &&
           take_string(text, &value) &&
           json_object_setn_new_nocheck(
               object, (const char *)name.data, name.len,
               json_stringn_nocheck((const char *)value.data, value.len)) == 0 &&
           json_object_size(object) > before;
}

json_t *slv_json_load_plain(slv_view text)
{
    json_auto_t *object = take_mark(&text, '{') ? json_object() : NULL;
    while (object && take_member(&text, object)) {
        if (!take_mark(&text, ',')) {
            return take_mark(&text, '}') && !text.len ? SLV_TAKE(object) : NULL;
        }
    }
    return NULL;
}

static void write_string(slv_writer *out, slv_view text)
{
    if (!is_plain(text)) {
        json_auto_t *value = json_stringn_nocheck((const char *)text.data, text.len);
        slv_write_json(out, value, JSON_ENCODE_ANY);
        return;
    }
    slv_write_u8(out, '"');
    slv_write(out, text);
    slv_write_u8(out, '"');
}

/* NOLINTBEGIN(misc-no-recursion): as deep as a value that we built ourselves */
static void write_object(slv_writer *out, json_t *object)
{
    slv_write_u8(out, '{');
    for (void *at = json_object_iter(object); at;) {
        write_string(out, SLV_VIEW(json_object_iter_key(at), json_object_iter_key_len(at)));
        slv_write_u8(out, ':');
        slv_write_json_compact(out, json_object_iter_value(at));
        at = json_object_iter_next(object, at);
        slv_write_text(out, at ? "," : "");
    }
    slv_write_u8(out, '}');
}

static void write_array(slv_writer *out, const json_t *array)
{
    slv_write_u8(out, '[');
    for (size_t i = 0; i < json_array_size(array); i++) {
        slv_write_text(out, i ? "," : "");
        slv_write_json_compact(out, json_array_get(array, i));
    }
    slv_write_u8(out, ']');
}

void slv_write_json_compact(slv_writer *out, const json_t *value)
{
    if (json_is_object(value)) {
        write_object(out, (json_t *)value);
    } else if (json_is_array(value)) {
        write_array(out, value);
    } else if (json_is_string(value)) {
        write_string(out, slv_json_view(value));
    } else if (json_is_null(value)) {
        slv_write_text(out, "null");
    } else if (json_is_boolean(value)) {
        slv_write_text(out, json_is_true(value) ? "true" : "false");
    } else {
        slv_write_json(out, value, JSON_ENCODE_ANY);
    }
}
/* NOLINTEND(misc-no-recursion) */
