/* cJSON judges the grammar, but is lax about the inside of strings and numbers, keeps repeated
 * names, and has no limits. So the text is checked before it, and the value after it. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/text.h"

typedef struct scan {
    slv_view text;
    size_t at;
    bool nul_allowed;
    slv_writer numbers; /* the text of each, in order, with a zero byte after it */
    slv_writer copy;    /* the text before `copied`, with SLV_JSON_NUL for each \u0000 */
    size_t copied;
} scan;

static void scan_clear(scan *s)
{
    slv_writer_clear(&s->numbers);
    slv_writer_clear(&s->copy);
}

static slv_status refuse(slv_view text, size_t at, const char *cause, slv_error *err)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < at && i < text.len; i++) {
        line += text.data[i] == '\n';
        column = text.data[i] == '\n' ? 1 : column + 1;
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu, column %zu: %s", line, column,
                    cause);
}

static uint8_t peek(const scan *s, size_t ahead)
{
    return s->at + ahead < s->text.len ? s->text.data[s->at + ahead] : 0;
}

static slv_status check_escape(scan *s, slv_error *err)
{
    size_t len = peek(s, 1) == 'u' ? 6 : 2;
    for (size_t i = 2; i < len; i++) {
        if (!isxdigit(peek(s, i))) {
            return refuse(s->text, s->at, "invalid escape", err);
        }
    }
    if (len == 6 && memcmp(s->text.data + s->at, "\\u0000", len) == 0) {
        if (!s->nul_allowed) {
            return refuse(s->text, s->at, "\\u0000 is not allowed", err);
        }
        slv_write(&s->copy, SLV_VIEW(s->text.data + s->copied, s->at - s->copied));
        slv_write_text(&s->copy, SLV_JSON_NUL);
        s->copied = s->at + len;
    }
    s->at += len;
    return SLV_OK;
}

static slv_status check_string(scan *s, slv_error *err)
{
    const slv_view text = s->text;
    for (size_t at = s->at + 1; at < text.len;) {
        uint8_t c = text.data[at];
        if (c > '"' && c < 0x80 && c != '\\') {
            at++;
        } else if (c == '"') {
            s->at = at + 1;
            return SLV_OK;
        } else if (c == '\\') {
            s->at = at;
            SLV_TRY(check_escape(s, err));
            at = s->at;
        } else {
            uint32_t point;
            size_t len = c < ' ' ? 0 : slv_utf8_decode(slv_view_skip(text, at), &point);
            if (!len) {
                return refuse(text, at, c < ' ' ? "control character" : "invalid UTF-8", err);
            }
            at += len;
        }
    }
    return refuse(text, text.len, "premature end of input", err);
}

static slv_status check_number(scan *s, slv_error *err)
{
    size_t sign = peek(s, 0) == '-';
    bool valid = isdigit(peek(s, sign)) && !(peek(s, sign) == '0' && isdigit(peek(s, sign + 1)));
    size_t len = 0;
    for (; peek(s, len) && strchr("0123456789+-.eE", peek(s, len)); len++) {
        valid &= peek(s, len) != '.' || isdigit(peek(s, len + 1));
    }
    size_t start = s->numbers.len;
    slv_write(&s->numbers, SLV_VIEW(s->text.data + s->at, len));
    slv_write_u8(&s->numbers, 0);
    SLV_TRY(slv_writer_check(&s->numbers, err));
    const char *digits = (const char *)s->numbers.data + start;
    errno = 0;
    if (!strpbrk(digits, ".eE")) {
        (void)strtoll(digits, NULL, 10);
    }
    if (!valid || errno == ERANGE) {
        return refuse(s->text, s->at, valid ? "too big integer" : "invalid number", err);
    }
    s->at += len;
    return SLV_OK;
}

/* Stops after the first array or object. Brackets and commas stand for the values. */
static slv_status check_text(scan *s, size_t max_values, slv_error *err)
{
    size_t values = 0;
    for (int depth = 0; s->at < s->text.len;) {
        uint8_t c = peek(s, 0);
        if (c == '"' || c == '-' || isdigit(c)) {
            SLV_TRY(c == '"' ? check_string(s, err) : check_number(s, err));
            continue;
        }
        if (c >= 0x80 || (c < ' ' && c != '\t' && c != '\n' && c != '\r')) {
            return refuse(s->text, s->at, "invalid token", err);
        }
        s->at++;
        if ((c == ']' || c == '}') && --depth <= 0) {
            break;
        }
        depth += c == '[' || c == '{';
        values += c == '[' || c == '{' || c == ',';
        if (depth > SLV_JSON_DEPTH_MAX || values > max_values) {
            return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                            "the JSON is nested over %d deep, or has over %zu values",
                            SLV_JSON_DEPTH_MAX, max_values);
        }
    }
    return SLV_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static slv_status check_names(const cJSON *object, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer list = {0};
    for (const cJSON *member = object->child; member; member = member->next) {
        slv_write(&list, SLV_VIEW(&member->string, sizeof(member->string)));
    }
    SLV_TRY(slv_writer_check(&list, err));
    const char **names = (const char **)list.data;
    size_t count = list.len / sizeof(*names);
    if (count > 1) {
        qsort((void *)names, count, sizeof(*names), compare_names);
    }
    for (size_t i = 1; i < count; i++) {
        if (strcmp(names[i - 1], names[i]) == 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "duplicate object key");
        }
    }
    return SLV_OK;
}

/* Refuses repeated names, and gives each number its text, which comes next in `numbers`.
 * NOLINTNEXTLINE(misc-no-recursion): check_text has bounded the depth */
static slv_status finish(cJSON *value, const char **numbers, slv_error *err)
{
    if (cJSON_IsNumber(value)) {
        size_t size = strlen(*numbers) + 1;
        value->type = cJSON_Raw;
        value->valuestring = cJSON_malloc(size);
        if (!value->valuestring) {
            return slv_fail_memory(err);
        }
        memcpy(value->valuestring, *numbers, size);
        *numbers += size;
    }
    SLV_TRY(cJSON_IsObject(value) ? check_names(value, err) : SLV_OK);
    for (cJSON *item = value->child; item; item = item->next) {
        SLV_TRY(finish(item, numbers, err));
    }
    return SLV_OK;
}

static slv_status parse(slv_view *text, bool is_ours, size_t max_values, cJSON **value,
                        slv_error *err)
{
    SLV_AUTO(scan_clear) scan s = {.text = *text, .nul_allowed = is_ours};
    SLV_TRY(check_text(&s, max_values, err));
    slv_view checked = slv_view_head(*text, s.at);
    if (s.copied) {
        slv_write(&s.copy, slv_view_skip(checked, s.copied));
        SLV_TRY(slv_writer_check(&s.copy, err));
        checked = slv_writer_view(&s.copy);
    }
    const char *start = checked.len ? (const char *)checked.data : "";
    const char *end = start;
    errno = 0;
    SLV_AUTO(slv_json_freep)
    cJSON *made = cJSON_ParseWithLengthOpts(start, checked.len, &end, false);
    if (!made) {
        return errno == ENOMEM ? slv_fail_memory(err)
                               : refuse(checked, (size_t)(end - start), "invalid syntax", err);
    }
    size_t left = checked.len - (size_t)(end - start);
    for (size_t at = s.at - left; at < (is_ours ? s.at : text->len); at++) {
        if (!text->data[at] || !strchr(" \t\n\r", text->data[at])) {
            return refuse(*text, at, "end of input expected", err);
        }
    }
    const char *numbers = slv_writer_text(&s.numbers);
    SLV_TRY(finish(made, &numbers, err));
    *text = slv_view_skip(*text, s.at);
    *value = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_json_parse(slv_view text, size_t max_values, cJSON **value, slv_error *err)
{
    return parse(&text, false, max_values, value, err);
}

slv_status slv_json_parse_next(slv_view *text, size_t max_values, cJSON **value, slv_error *err)
{
    return parse(text, true, max_values, value, err);
}
