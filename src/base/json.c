#include "base/json.h"

#include <ctype.h>
#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/secret.h"
#include "base/text.h"

static void wipe_and_free(void *block)
{
    if (block) {
        slv_wipe(block, malloc_usable_size(block));
        free(block);
    }
}

/* Earlier values came from malloc too. With hooks, cJSON never calls realloc, which leaves copies.
 */
void slv_json_wipe_on_free(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){malloc, wipe_and_free});
}

/* The first byte of `from` is enough to find it. */
static void write_replacing(slv_writer *out, slv_view text, slv_view from, slv_view to)
{
    const uint8_t *found;
    while (text.len && (found = memchr(text.data, from.data[0], text.len))) {
        size_t before = (size_t)(found - text.data);
        slv_write(out, slv_view_head(text, before));
        slv_write(out, to);
        text = slv_view_skip(text, before + from.len);
    }
    slv_write(out, text);
}

static void write_utf8(slv_writer *out, slv_view text)
{
    write_replacing(out, text, SLV_LITERAL("\0"), SLV_LITERAL(SLV_JSON_NUL));
}

void slv_write_json_string(slv_writer *out, const cJSON *value)
{
    write_replacing(out, slv_json_view(value), SLV_LITERAL(SLV_JSON_NUL), SLV_LITERAL("\0"));
}

static cJSON *written_by(void (*write)(slv_writer *, slv_view), slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {.secret = true};
    write(&text, bytes);
    return text.failed ? NULL : cJSON_CreateString(slv_writer_text(&text));
}

cJSON *slv_json_text(slv_view text)
{
    return written_by(slv_is_utf8(text) ? write_utf8 : slv_write_escaped, text);
}

cJSON *slv_json_string(const char *text)
{
    return text ? slv_json_text(slv_view_text(text)) : NULL;
}

cJSON *slv_json_hex(slv_view bytes)
{
    return written_by(slv_write_hex, bytes);
}

cJSON *slv_json_base64(slv_view bytes)
{
    return written_by(slv_write_base64, bytes);
}

cJSON *slv_json_integer(int64_t number)
{
    char digits[sizeof("-9223372036854775808")];
    (void)snprintf(digits, sizeof(digits), "%" PRId64, number);
    return cJSON_CreateRaw(digits);
}

cJSON *slv_json_real(double number)
{
    char digits[sizeof("-1.23456e-308")];
    int len = snprintf(digits, sizeof(digits), "%.6g", number);
    if (!strpbrk(digits, ".e")) {
        memcpy(digits + len, ".0", sizeof(".0")); /* or it would read back as an integer */
    }
    return isfinite(number) ? cJSON_CreateRaw(digits) : NULL;
}

cJSON *slv_json_error(slv_status status, const slv_error *err)
{
    return slv_json_pack("{s:s, s:s, s:s}", "code", slv_status_name(status), "message",
                         err->message, "hint", err->hint);
}

static char next_code(const char **format)
{
    *format += strspn(*format, " ,:");
    return *(*format)++;
}

/* NOLINTBEGIN(misc-no-recursion,clang-analyzer-valist.*): as deep as the format, which is ours */
static cJSON *pack(char code, const char **format, va_list *args);

/* It goes on after a failure, so that each `o` is released. */
static cJSON *pack_items(cJSON *whole, char end, const char **format, va_list *args)
{
    bool failed = false;
    for (char code; (code = next_code(format)) != end;) {
        const char *name = end == '}' ? va_arg(*args, const char *) : NULL;
        if (end == '}') {
            code = next_code(format);
        }
        cJSON *item = pack(code, format, args);
        char if_null = **format;
        *format += if_null == '?' || if_null == '*';
        if (!item && if_null == '?') {
            item = cJSON_CreateNull();
        }
        if (item || if_null != '*') {
            failed |= (name ? slv_json_set(whole, name, item) : slv_json_append(whole, item)) != 0;
        }
    }
    SLV_AUTO(slv_json_freep) cJSON *made = whole;
    return failed ? NULL : SLV_TAKE(made);
}

static cJSON *pack(char code, const char **format, va_list *args)
{
    switch (code) {
    case '{':
        return pack_items(cJSON_CreateObject(), '}', format, args);
    case '[':
        return pack_items(cJSON_CreateArray(), ']', format, args);
    case 's':
        return slv_json_string(va_arg(*args, const char *));
    case 'b':
        return cJSON_CreateBool(va_arg(*args, int));
    case 'i':
        return slv_json_integer(va_arg(*args, int));
    case 'I':
        return slv_json_integer(va_arg(*args, int64_t));
    case 'f':
        return slv_json_real(va_arg(*args, double));
    case 'n':
        return cJSON_CreateNull();
    case 'o':
        return va_arg(*args, cJSON *);
    case 'O':
        return slv_json_copy(va_arg(*args, const cJSON *));
    default:
        abort();
    }
}
/* NOLINTEND(misc-no-recursion,clang-analyzer-valist.*) */

cJSON *slv_json_pack(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *rest = format + 1;
    cJSON *value = pack(*format, &rest, &args);
    va_end(args);
    return value;
}

int slv_json_append(cJSON *array, cJSON *value)
{
    if (cJSON_IsArray(array) && cJSON_AddItemToArray(array, value)) {
        return 0;
    }
    cJSON_Delete(value);
    return -1;
}

int slv_json_set(cJSON *object, const char *name, cJSON *value)
{
    cJSON *old = slv_json_get(object, name);
    if (!cJSON_IsObject(object) || !cJSON_AddItemToObject(object, name, value)) {
        cJSON_Delete(value);
        return -1;
    }
    if (old) {
        cJSON_ReplaceItemViaPointer(object, old, cJSON_DetachItemViaPointer(object, value));
    }
    return 0;
}

int slv_json_merge(cJSON *object, cJSON *members)
{
    bool failed = !cJSON_IsObject(object) || !cJSON_IsObject(members);
    while (!failed && members->child) {
        cJSON *member = cJSON_DetachItemViaPointer(members, members->child);
        char *name = SLV_TAKE(member->string);
        failed = slv_json_set(object, name, member) != 0;
        cJSON_free(name);
    }
    cJSON_Delete(members);
    return failed ? -1 : 0;
}

cJSON *slv_json_appended(cJSON *array, cJSON *value)
{
    if (slv_json_append(array, value) != 0) {
        cJSON_Delete(array);
        return NULL;
    }
    return array;
}

cJSON *slv_json_first(const cJSON *array)
{
    return array && cJSON_IsArray(array) ? array->child : NULL;
}

size_t slv_json_count(const cJSON *array)
{
    return cJSON_IsArray(array) ? (size_t)cJSON_GetArraySize(array) : 0;
}

cJSON *slv_json_at(const cJSON *array, size_t index)
{
    return cJSON_IsArray(array) && index <= INT32_MAX ? cJSON_GetArrayItem(array, (int)index)
                                                      : NULL;
}

bool slv_json_is_integer(const cJSON *value)
{
    return value && cJSON_IsRaw(value) && !strpbrk(value->valuestring, ".eE");
}

int64_t slv_json_integer_value(const cJSON *value)
{
    return slv_json_is_integer(value) ? strtoll(value->valuestring, NULL, 10) : 0;
}

slv_view slv_json_view(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return SLV_VIEW(text, text ? strlen(text) : 0);
}

/* Takes the first character off `text`, and writes it as one or two UTF-16 escapes. */
static void write_escape(slv_writer *out, slv_view *text)
{
    uint32_t point = 0; /* SLV_JSON_NUL alone does not decode */
    size_t len = slv_utf8_decode(*text, &point);
    *text = slv_view_skip(*text, len ? len : strlen(SLV_JSON_NUL));
    if (len && point > 0xffff) {
        slv_write_format(out, "\\u%04X", 0xd800 | (point - 0x10000) >> 10);
        point = 0xdc00 | (point & 0x3ff);
    }
    slv_write_format(out, "\\u%04X", len ? point : 0);
}

/* Adds spaces and escapes to compact text. cJSON's own layout has tabs, and no escapes of choice.
 */
static void lay_out(slv_writer *out, slv_view text, unsigned flags)
{
    int depth = 0;
    bool quoted = false;
    while (text.len) {
        uint8_t c = text.data[0];
        uint8_t next = text.len > 1 ? text.data[1] : 0;
        if (c == (uint8_t)SLV_JSON_NUL[0] || (c >= 0x80 && (flags & SLV_JSON_ASCII))) {
            write_escape(out, &text);
            continue;
        }
        if (c == '\\' &&
            next == 'u') { /* a control character, whose digits cJSON has in lower case */
            slv_write_format(out, "\\u00%c%c", text.data[4], toupper(text.data[5]));
            text = slv_view_skip(text, strlen("\\u0000"));
            continue;
        }
        bool opens = !quoted && (c == '{' || c == '[');
        bool is_empty = opens && (next == '}' || next == ']');
        size_t len = c == '\\' || is_empty ? 2 : 1;
        slv_write(out, slv_view_head(text, len));
        text = slv_view_skip(text, len);
        quoted ^= c == '"';
        if (quoted || (flags & SLV_JSON_COMPACT)) {
            continue;
        }
        bool enters = opens && !is_empty;
        bool leaves = text.len && (text.data[0] == '}' || text.data[0] == ']');
        depth += enters - leaves;
        if ((flags & SLV_JSON_INDENTED) && (enters || leaves || c == ',')) {
            slv_write_format(out, "\n%*s", 2 * depth, "");
        } else if (c == ',' || c == ':') {
            slv_write_u8(out, ' ');
        }
    }
}

void slv_write_json(slv_writer *out, const cJSON *value, unsigned flags)
{
    char *text = value ? cJSON_PrintBuffered(value, 8192, false) : NULL;
    if (!text) {
        out->failed = true;
    } else if (flags == SLV_JSON_COMPACT) {
        write_replacing(out, slv_view_text(text), SLV_LITERAL(SLV_JSON_NUL),
                        SLV_LITERAL("\\u0000"));
    } else {
        lay_out(out, slv_view_text(text), flags);
    }
    cJSON_free(text);
}
