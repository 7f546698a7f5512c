#include "services/signer/log/line.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/encoding.h"
#include "base/format_version.h"
#include "base/text.h"

#define OPENING     "v1 n="
#define CHAIN_FIELD " chain="
#define AFTER_FIELD " after="

slv_log_head slv_log_origin(void)
{
    slv_log_head origin = {0};
    memset(origin.hash, '0', SLV_LOG_HASH_CHARS);
    return origin;
}

/* Gives what comes before the first `mark`, and leaves what follows it. */
static slv_view cut_at(slv_view *rest, const char *mark)
{
    const uint8_t *found = rest->len ? memmem(rest->data, rest->len, mark, strlen(mark)) : NULL;
    slv_view before = found ? slv_view_head(*rest, (size_t)(found - rest->data)) : *rest;
    *rest = slv_view_skip(*rest, before.len + strlen(mark));
    return before;
}

static bool read_head(slv_view number, slv_view hash, slv_log_head *head)
{
    *head = (slv_log_head){0};
    if (hash.len != SLV_LOG_HASH_CHARS || slv_u64_parse(number, &head->number, NULL) != SLV_OK) {
        return false;
    }
    for (size_t i = 0; i < hash.len; i++) {
        head->hash[i] = (char)tolower(hash.data[i]);
    }
    return strspn(head->hash, "0123456789abcdef") == SLV_LOG_HASH_CHARS;
}

slv_status slv_log_head_parse(slv_view text, slv_log_head *head, slv_error *err)
{
    slv_view rest = slv_text_trim(text);
    slv_view number = cut_at(&rest, ":");
    if (!read_head(number, rest, head)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("`selvage signer check-log` prints one"),
                        "a head is a number, a colon and %zu hex digits", SLV_LOG_HASH_CHARS);
    }
    return SLV_OK;
}

/* 1 for a text that names none: the caller finds what is wrong with that. */
static uint64_t version_of(slv_view text)
{
    uint64_t version;
    bool named = slv_view_starts_with(text, SLV_LITERAL("v")) &&
                 slv_u64_parse(slv_view_skip(cut_at(&text, " "), 1), &version, NULL) == SLV_OK;
    return named ? version : 1;
}

slv_status slv_log_line_parse(slv_view text, slv_log_line *line, slv_error *err)
{
    slv_view hash = slv_text_trim(text);
    SLV_TRY(slv_format_version_check("line", version_of(hash), 1, err));
    line->hashed = cut_at(&hash, CHAIN_FIELD);
    slv_view rest = slv_view_skip(line->hashed, strlen(OPENING));
    if (text.len >= SLV_LOG_LINE_MAX_BYTES ||
        !slv_view_starts_with(line->hashed, SLV_LITERAL(OPENING)) ||
        !read_head(cut_at(&rest, " "), hash, &line->head)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it is not a line of a signing log");
    }
    line->recovers = slv_view_contains(rest, SLV_LITERAL(" event=" SLV_LOG_RECOVER AFTER_FIELD));
    (void)cut_at(&rest, AFTER_FIELD);
    line->after = cut_at(&rest, " ");
    return SLV_OK;
}

bool slv_log_line_is_torn(slv_view text)
{
    while (text.len && !text.data[text.len - 1]) {
        text.len--;
    }
    return text.len < SLV_LOG_LINE_MAX_BYTES &&
           slv_view_starts_with(text, slv_view_head(SLV_LITERAL(OPENING), text.len));
}

slv_status slv_log_head_advance(slv_log_head *head, slv_view hashed, slv_error *err)
{
    uint8_t digest[SLV_SHA384_BYTES];
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA384);
    slv_hash_add(&hash, SLV_VIEW(head->hash, SLV_LOG_HASH_CHARS));
    slv_hash_add(&hash, hashed);
    SLV_TRY(slv_hash_finish(&hash, digest, err));
    memcpy(head->hash, slv_hex(SLV_VIEW_OF(digest)).text, sizeof(head->hash));
    head->number++;
    return SLV_OK;
}

slv_status slv_log_line_write(slv_log_head *head, slv_view fields, slv_writer *line, slv_error *err)
{
    slv_write_format(line, OPENING "%" PRIu64 " ", head->number + 1);
    slv_write(line, fields);
    SLV_TRY(slv_log_head_advance(head, slv_writer_view(line), err));
    slv_write_text(line, CHAIN_FIELD);
    slv_write_text(line, head->hash);
    slv_write_u8(line, '\n');
    return slv_writer_check(line, err);
}
