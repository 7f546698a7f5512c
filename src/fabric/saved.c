#include "fabric/saved.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/pb.h"
#include "crypto/encoding/pem.h"
#include "fabric/block.h"

/* More than prose goes without punctuation, and less than any message takes. */
#define TELLING_CHARS 64

#define DIGITS        "0123456789"
#define HEX_DIGITS    DIGITS "abcdefABCDEF"
#define BASE64_DIGITS DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+/-_"

/* Keeps the ASCII, without white space, or the quotes that jq leaves around a string. */
static void write_compact(slv_writer *out, slv_view text)
{
    slv_pem_write_ascii(out, text);
    size_t len = 0;
    for (size_t i = 0; i < out->len; i++) {
        if (!isspace(out->data[i]) && out->data[i] != '"') {
            out->data[len++] = out->data[i];
        }
    }
    slv_writer_truncate(out, len);
}

static const char *after_0x(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Field 1's tag is 0x0a. In base64 that is a C, and then one of the 16 digits from g to v. */
slv_saved_form slv_saved_form_of(slv_view start)
{
    SLV_AUTO(slv_writer_clear) slv_writer compact = {.secret = true};
    write_compact(&compact, slv_view_head(start, SLV_SAVED_SNIFF_BYTES));
    const char *text = slv_writer_text(&compact);
    if (strncasecmp(after_0x(text), "0a", 2) == 0 &&
        strspn(after_0x(text), HEX_DIGITS) >= TELLING_CHARS) {
        return SLV_SAVED_HEX;
    }
    if (text[0] == 'C' && text[1] >= 'g' && text[1] <= 'v' &&
        strspn(text, BASE64_DIGITS) >= TELLING_CHARS) {
        return SLV_SAVED_BASE64;
    }
    if (starts_with(text, "[10") && strspn(text + 1, DIGITS) >= TELLING_CHARS) {
        return SLV_SAVED_NUMBERS;
    }
    /* configtxlator sorts the fields by name, and the SDKs keep them in order. */
    if (starts_with(text, "{data:{data:") || starts_with(text, "{header:{") ||
        starts_with(text, "{payload:{")) {
        return SLV_SAVED_JSON;
    }
    return SLV_SAVED_BYTES;
}

/* Go's way of printing bytes: [10 70 8]. Gives those before a fault as well. */
static slv_status decode_numbers(slv_view saved, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer ascii = {.secret = true};
    slv_pem_write_ascii(&ascii, saved);
    SLV_TRY(slv_writer_check(&ascii, err));
    const char *rest = slv_writer_text(&ascii);
    for (rest += strspn(rest, "[ \t\r\n"); isdigit(*rest); rest += strspn(rest, " \t\r\n")) {
        char *end;
        unsigned long number = strtoul(rest, &end, 10);
        if (number > UINT8_MAX) {
            break;
        }
        slv_write_u8(out, (uint8_t)number);
        rest = end;
    }
    if (*rest != ']' || rest[1 + strspn(rest + 1, " \t\r\n")]) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the list is damaged after %zu numbers",
                        out->len);
    }
    return slv_writer_check(out, err);
}

static slv_status decode_digits(slv_saved_form form, slv_view saved, size_t max_chars,
                                slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer compact = {.secret = true};
    write_compact(&compact, saved);
    SLV_TRY(slv_writer_check(&compact, err));
    slv_view text = slv_view_head(slv_view_text(after_0x(slv_writer_text(&compact))), max_chars);
    return (form == SLV_SAVED_HEX ? slv_hex_decode : slv_base64_decode)(text, out, err);
}

bool slv_saved_spells_block(slv_view start)
{
    slv_saved_form form = slv_saved_form_of(start);
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {.secret = true};
    slv_status status = SLV_OK;
    if (form == SLV_SAVED_NUMBERS) {
        status = decode_numbers(start, &bytes, NULL); /* the list has no end here */
    } else if (form == SLV_SAVED_HEX || form == SLV_SAVED_BASE64) {
        status = decode_digits(form, start, (size_t)2 * SLV_BLOCK_SNIFF_BYTES, &bytes, NULL);
    }
    return status != SLV_E_MEMORY && slv_block_sniff(slv_writer_view(&bytes));
}

slv_status slv_saved_decode(slv_saved_form form, slv_writer *file, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {.secret = file->secret};
    switch (form) {
    case SLV_SAVED_BYTES:
        return SLV_OK;
    case SLV_SAVED_JSON:
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(SLV_SAVED_JSON_HINT), SLV_SAVED_JSON_FAULT);
    case SLV_SAVED_NUMBERS:
        SLV_TRY(decode_numbers(slv_writer_view(file), &bytes, err));
        break;
    case SLV_SAVED_HEX:
    case SLV_SAVED_BASE64:
        SLV_TRY(decode_digits(form, slv_writer_view(file), SIZE_MAX, &bytes, err));
        break;
    }
    slv_writer_truncate(file, 0);
    slv_write(file, slv_writer_view(&bytes));
    return slv_writer_check(file, err);
}

static bool is_line_endings(slv_view rest)
{
    while (rest.len && (rest.data[0] == '\n' || rest.data[0] == '\r')) {
        rest = slv_view_skip(rest, 1);
    }
    return !rest.len;
}

slv_view slv_saved_message(slv_view bytes)
{
    slv_reader in = slv_reader_of(bytes);
    slv_pb_field field;
    /* Both line endings are tags of field 1, which comes first and only once. */
    do {
        if (slv_pb_read_field(&in, &field, NULL) != SLV_OK) {
            return bytes;
        }
    } while (in.rest.len && !is_line_endings(slv_view_head(in.rest, 1)));
    return is_line_endings(in.rest) ? slv_view_head(bytes, bytes.len - in.rest.len) : bytes;
}
