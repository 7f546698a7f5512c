#include "base/encoding.h"

#include <ctype.h>
#include <limits.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "base/base64_blocks.h"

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
        size_t done = slv_base64_encode_blocks(bytes, space);
        /* Its NUL lands on the writer's spare byte. */
        EVP_EncodeBlock(space + done / 3 * 4, bytes.data + done, (int)(bytes.len - done));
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

/* OpenSSL's decoders take '=' in the middle and stop silently at '-', so this one is our own. */
static int base64_value(uint8_t c)
{
    if (c >= 'A' && c <= 'Z') {
        return c - 'A';
    }
    if (c >= 'a' && c <= 'z') {
        return c - 'a' + 26;
    }
    if (c >= '0' && c <= '9') {
        return c - '0' + 52;
    }
    if (c == '+' || c == '-') {
        return 62;
    }
    return c == '/' || c == '_' ? 63 : -1;
}

slv_status slv_base64_decode(slv_view text, slv_writer *out, slv_error *err)
{
    size_t start = out->len;
    uint8_t *space = slv_write_space(out, text.len / 4 * 3 + 2);
    if (!space) {
        return slv_fail_memory(err);
    }
    size_t len = 0;
    size_t padding = 0;
    unsigned pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!bits && !padding && (i == 0 || text.data[i - 1] == '\n')) { /* PEM comes in lines */
            size_t done = slv_base64_decode_blocks(
                slv_view_head(slv_view_skip(text, i), text.len - i - 1), space + len);
            i += done;
            len += done / 4 * 3;
        }
        int value = base64_value(text.data[i]);
        if (value >= 0 && !padding) {
            pending = pending << 6 | (unsigned)value;
            bits += 6;
            if (bits >= 8) {
                bits -= 8;
                space[len++] = (uint8_t)(pending >> bits);
            }
        } else if (text.data[i] == '=' && padding < bits / 2) {
            padding++;
        } else if (!isspace(text.data[i])) {
            slv_writer_truncate(out, start);
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "character %zu is not base64", i + 1);
        }
    }
    if (bits == 6) {
        slv_writer_truncate(out, start);
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the base64 text is cut short");
    }
    slv_writer_truncate(out, start + len);
    return SLV_OK;
}
