/* Text that others wrote: checking it, reading numbers from it, and showing it safely. */
#ifndef SLV_BASE_TEXT_H
#define SLV_BASE_TEXT_H

#include "base/bytes.h"

/* The length of the UTF-8 sequence that starts `text`, which is not empty, or 0 if it is not one
 * (RFC 3629). */
size_t slv_utf8_decode(slv_view text, uint32_t *point);
bool slv_is_utf8(slv_view text);

/* Appends `text` in another encoding. `from` and `to` are iconv's names for UTF-8 or UTF-16. */
SLV_MUST_CHECK slv_status slv_text_convert(slv_view text, const char *from, const char *to,
                                           slv_writer *out, slv_error *err);
/* Makes text that has UTF-16's byte-order mark UTF-8, and leaves any other alone. Windows
 * PowerShell saves text that way. `name` is for the error. */
SLV_MUST_CHECK slv_status slv_utf16_convert(const char *name, slv_writer *text, slv_error *err);

/* Drops a byte-order mark, and white space at both ends, no-break spaces included. */
slv_view slv_text_trim(slv_view text);

/* Takes the next item off a list that has commas or white space between them. False at its end. */
bool slv_text_next_item(slv_view *list, slv_view *item);

/* In either case. */
bool slv_text_is_word(slv_view text, const char *word);

/* Decimal digits and nothing else. */
SLV_MUST_CHECK slv_status slv_u64_parse(slv_view text, uint64_t *value, slv_error *err);

/* Writes valid UTF-8 that cannot steer a terminal or forge a log line: controls, invisible and
 * direction-changing characters, and bytes that are not UTF-8 become \xNN. */
void slv_write_escaped(slv_writer *out, slv_view text);

/* The ending of a regular noun after this number. */
static inline const char *slv_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
