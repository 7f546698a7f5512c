#include "base/text.h"

#include <iconv.h>
#include <strings.h>

size_t slv_utf8_decode(slv_view text, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t first = text.data[0];
    if (first < 0x80) {
        *point = first;
        return 1;
    }
    size_t len = first >= 0xf0 ? 4 : 2 + (first >= 0xe0);
    if (first < 0xc2 || first > 0xf4 || len > text.len) {
        return 0;
    }
    *point = first & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if ((text.data[i] & 0xc0) != 0x80) {
            return 0;
        }
        *point = *point << 6 | (text.data[i] & 0x3fU);
    }
    bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point < least[len] || *point > 0x10ffff || surrogate ? 0 : len;
}

bool slv_is_utf8(slv_view text)
{
    while (text.len) {
        uint32_t point;
        size_t len = slv_utf8_decode(text, &point);
        if (!len) {
            return false;
        }
        text = slv_view_skip(text, len);
    }
    return true;
}

slv_status slv_text_convert(slv_view text, const char *from, const char *to, slv_writer *out,
                            slv_error *err)
{
    char *source = (char *)text.data;
    size_t room = 2 * text.len;
    char *target = (char *)slv_write_space(out, room);
    SLV_TRY(slv_writer_check(out, err));
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) {
        return slv_fail_errno(err, "cannot convert from %s to %s", from, to);
    }
    size_t result = iconv(converter, &source, &text.len, &target, &room);
    iconv_close(converter);
    slv_writer_truncate(out, out->len - room);
    return result == SIZE_MAX ? slv_fail(err, SLV_E_FORMAT, SLV_HINT("save it as UTF-8"),
                                         "the text is not %s", from)
                              : SLV_OK;
}

slv_status slv_utf16_convert(const char *name, slv_writer *text, slv_error *err)
{
    if (!slv_view_starts_with(slv_writer_view(text), SLV_LITERAL("\xff\xfe")) &&
        !slv_view_starts_with(slv_writer_view(text), SLV_LITERAL("\xfe\xff"))) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer utf16 = *text;
    *text = (slv_writer){.secret = utf16.secret};
    SLV_TRY_IN(slv_text_convert(slv_writer_view(&utf16), "UTF-16", "UTF-8", text, err), err,
               "%s starts with a byte-order mark", name);
    return SLV_OK;
}

static bool is_blank(uint32_t point)
{
    return point == ' ' || (point >= '\t' && point <= '\r') || point == 0xa0 || point == 0x200b ||
           point == 0x202f || point == 0xfeff;
}

/* The length of the blank that starts `text`, or 0. */
static size_t blank_len(slv_view text)
{
    uint32_t point = 0;
    size_t len = text.len ? slv_utf8_decode(text, &point) : 0;
    return is_blank(point) ? len : 0;
}

/* No blank is longer than three bytes. */
static size_t last_blank_len(slv_view text)
{
    for (size_t len = 1; len <= 3 && len <= text.len; len++) {
        if (blank_len(slv_view_skip(text, text.len - len)) == len) {
            return len;
        }
    }
    return 0;
}

slv_view slv_text_trim(slv_view text)
{
    for (size_t len; (len = blank_len(text));) {
        text = slv_view_skip(text, len);
    }
    for (size_t len; (len = last_blank_len(text));) {
        text.len -= len;
    }
    return text;
}

static bool separates_items(uint8_t byte)
{
    return byte == ',' || byte <= ' ';
}

bool slv_text_next_item(slv_view *list, slv_view *item)
{
    while (list->len && separates_items(list->data[0])) {
        *list = slv_view_skip(*list, 1);
    }
    size_t len = 0;
    while (len < list->len && !separates_items(list->data[len])) {
        len++;
    }
    *item = slv_view_head(*list, len);
    *list = slv_view_skip(*list, len);
    return len > 0;
}

bool slv_text_is_word(slv_view text, const char *word)
{
    return text.len == strlen(word) && strncasecmp((const char *)text.data, word, text.len) == 0;
}

slv_status slv_u64_parse(slv_view text, uint64_t *value, slv_error *err)
{
    bool good = text.len > 0;
    *value = 0;
    for (size_t i = 0; good && i < text.len; i++) {
        unsigned digit = (unsigned)text.data[i] - '0';
        good = digit <= 9 && !__builtin_mul_overflow(*value, 10, value) &&
               !__builtin_add_overflow(*value, digit, value);
    }
    if (!good) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("write digits only"),
                        "'%.*s' is not a whole number below 2^64", SLV_SHOW(text));
    }
    return SLV_OK;
}

static bool is_safe_to_show(uint32_t point)
{
    bool control = point < 0x20 || (point >= 0x7f && point <= 0x9f);
    bool invisible = point == 0x00ad || point == 0x061c || point == 0x180e ||
                     (point >= 0x200b && point <= 0x200f) || (point >= 0x2028 && point <= 0x202e) ||
                     (point >= 0x2060 && point <= 0x2069) || point == 0xfeff ||
                     (point >= 0xe0000 && point <= 0xe007f);
    return !control && !invisible;
}

static size_t printable_len(slv_view text)
{
    size_t len = 0;
    while (len < text.len && text.data[len] >= ' ' && text.data[len] <= '~') {
        len++;
    }
    return len;
}

void slv_write_escaped(slv_writer *out, slv_view text)
{
    while (text.len) {
        size_t run = printable_len(text);
        if (run) {
            slv_write(out, slv_view_head(text, run));
            text = slv_view_skip(text, run);
            continue;
        }
        uint32_t point;
        size_t len = slv_utf8_decode(text, &point);
        if (len && is_safe_to_show(point)) {
            slv_write(out, slv_view_head(text, len));
        } else {
            slv_write_format(out, "\\x%02x", text.data[0]);
            len = 1;
        }
        text = slv_view_skip(text, len);
    }
}
