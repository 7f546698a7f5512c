#include "base/encoding.h"

#include <ctype.h>
#include <limits.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>

static void fill_hex(char *text, slv_view bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.len; i++) {
        text[2 * i] = digits[bytes.data[i] >> 4];
        text[2 * i + 1] = digits[bytes.data[i] & 15];
    }
}

void slv_write_hex(slv_writer *out, slv_view bytes)
{
    uint8_t *space = slv_write_space(out, 2 * bytes.len);
    if (space) {
        fill_hex((char *)space, bytes);
    }
}

slv_hex_string slv_hex(slv_view bytes)
{
    slv_hex_string out = {{0}};
    fill_hex(out.text, slv_view_head(bytes, sizeof out.text / 2));
    return out;
}

slv_status slv_hex_decode(slv_view text, slv_writer *out, slv_error *err)
{
    for (size_t i = 0; i < text.len; i++) {
        if (OPENSSL_hexchar2int(text.data[i]) < 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("use only 0-9 and a-f"),
                            "character %zu is not a hex digit", i + 1);
        }
    }
    if (text.len % 2) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("write two digits for each byte"),
                        "the number of hex digits is odd (%zu)", text.len);
    }
    for (size_t i = 0; i < text.len; i += 2) {
        int byte = OPENSSL_hexchar2int(text.data[i]) * 16 + OPENSSL_hexchar2int(text.data[i + 1]);
        slv_write_u8(out, (uint8_t)byte);
    }
    return slv_writer_check(out, err);
}

void slv_write_base64(slv_writer *out, slv_view bytes)
{
    out->failed |= bytes.len > INT_MAX / 2;
    uint8_t *space = slv_write_space(out, (bytes.len + 2) / 3 * 4);
    if (space && bytes.len) {
        EVP_EncodeBlock(space, bytes.data, (int)bytes.len); /* its NUL lands on the spare byte */
    }
}

void slv_write_base64url(slv_writer *out, slv_view bytes)
{
    size_t start = out->len;
    slv_write_base64(out, bytes);
    for (size_t i = start; i < out->len; i++) {
        if (out->data[i] == '=') {
            slv_writer_truncate(out, i);
        } else if (out->data[i] == '+' || out->data[i] == '/') {
            out->data[i] = out->data[i] == '+' ? '-' : '_';
        }
    }
}

static const char base64_alphabet[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* EVP_DecodeBlock wants one padded line in the standard alphabet, and takes '=' anywhere in it. So
 * this makes such a line of `text`, and counts the characters before the padding. */
static slv_status normalise_base64(slv_view text, slv_writer *line, size_t *digits, slv_error *err)
{
    slv_write(line, text);
    slv_write_text(line, "=="); /* room for padding */
    SLV_TRY(slv_writer_check(line, err));
    size_t len = strspn(slv_writer_text(line), base64_alphabet);
    size_t padding = 0;
    for (size_t i = len; i < text.len; i++) {
        uint8_t c = text.data[i];
        if (c == '-' || c == '_') {
            c = c == '-' ? '+' : '/';
        }
        if (!padding && memchr(base64_alphabet, c, sizeof(base64_alphabet) - 1)) {
            line->data[len++] = c;
        } else if (c == '=' && (len + padding) % 4) {
            padding++;
        } else if (!isspace(c)) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "character %zu is not base64", i + 1);
        }
    }
    if (len % 4 == 1) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the base64 text is cut short");
    }
    memset(line->data + len, '=', 2);
    *digits = len;
    return SLV_OK;
}

slv_status slv_base64_decode(slv_view text, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer line = {.secret = out->secret, .locked = out->locked};
    size_t digits = 0;
    SLV_TRY(normalise_base64(text, &line, &digits, err));
    size_t start = out->len;
    size_t groups = (digits + 3) / 4;
    uint8_t *space = groups < INT_MAX / 4 ? slv_write_space(out, 3 * groups) : NULL;
    if (!space) {
        return slv_fail_memory(err);
    }
    EVP_DecodeBlock(space, line.data, (int)(4 * groups));
    slv_writer_truncate(out, start + digits * 3 / 4);
    return SLV_OK;
}
