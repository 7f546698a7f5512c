#include "crypto/encoding/pem.h"

#include <ctype.h>
#include <limits.h>

#include <openssl/evp.h>

#include "base/encoding.h"

#define DASHES        "-----"
#define BEGIN         DASHES "BEGIN "
#define END           DASHES "END "
#define COPY_IT_AGAIN "copy it again, from its BEGIN line to its END line"

enum {
    LINE_BYTES = 48, /* 64 characters */
    LABEL_MAX_BYTES = 40,
};

void slv_pem_write_ascii(slv_writer *out, slv_view text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] && isascii(text.data[i])) {
            slv_write_u8(out, text.data[i]);
        }
    }
}

/* Moves past the next `mark`, and gives what came before it. */
static bool read_until(slv_reader *in, slv_view mark, slv_view *before)
{
    const uint8_t *found =
        in->rest.len ? memmem(in->rest.data, in->rest.len, mark.data, mark.len) : NULL;
    if (found) {
        *before = slv_view_head(in->rest, (size_t)(found - in->rest.data));
        in->rest = slv_view_skip(in->rest, before->len + mark.len);
    }
    return found != NULL;
}

bool slv_pem_find(slv_reader *in)
{
    slv_view skipped;
    return read_until(in, SLV_LITERAL(BEGIN), &skipped);
}

/* Errors quote the label, so a damaged one must not run on into the secret. */
static bool is_label(slv_view label)
{
    for (size_t i = 0; i < label.len; i++) {
        if (!isupper(label.data[i]) && !isdigit(label.data[i]) && !strchr(" .-", label.data[i])) {
            return false;
        }
    }
    return label.len <= LABEL_MAX_BYTES;
}

slv_status slv_pem_read(slv_reader *in, slv_pem_block *block, slv_error *err)
{
    if (!read_until(in, SLV_LITERAL(DASHES), &block->label) || !is_label(block->label)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(COPY_IT_AGAIN), "a BEGIN line is damaged");
    }
    if (!read_until(in, SLV_LITERAL(END), &block->body) ||
        !slv_view_starts_with(in->rest, block->label)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(COPY_IT_AGAIN),
                        "the %.*s block has no END line", SLV_SHOW(block->label));
    }
    return SLV_OK;
}

/* Leaves out white space, also where it is spelt \n or \r, as in JSON or a .env file. */
static void write_compact(slv_writer *out, slv_view body)
{
    while (body.len) {
        bool escape = slv_view_starts_with(body, SLV_LITERAL("\\n")) ||
                      slv_view_starts_with(body, SLV_LITERAL("\\r"));
        if (!escape && !isspace(body.data[0])) {
            slv_write_u8(out, body.data[0]);
        }
        body = slv_view_skip(body, escape ? 2 : 1);
    }
}

/* Through OpenSSL, since slv_base64_decode branches on the value of each character. */
static bool decode_base64(slv_view text, slv_writer *out)
{
    if (!text.len || text.len % 4 || text.len > INT_MAX) {
        return false;
    }
    const uint8_t *equals = memchr(text.data, '=', text.len);
    size_t padding = equals ? text.len - (size_t)(equals - text.data) : 0;
    if (padding > 2 || (padding && text.data[text.len - 1] != '=')) {
        return false;
    }
    size_t len = text.len / 4 * 3;
    uint8_t *space = slv_write_space(out, len);
    /* Some releases count the padding as bytes, and some do not. */
    if (!space || EVP_DecodeBlock(space, text.data, (int)text.len) < (int)(len - padding)) {
        return false;
    }
    slv_writer_truncate(out, out->len - padding);
    return true;
}

/* A header is a line with a colon, which base64 does not have. */
static slv_view skip_headers(slv_view body)
{
    const uint8_t *colon = body.len ? memrchr(body.data, ':', body.len) : NULL;
    slv_reader rest = slv_reader_of(slv_view_skip(body, colon ? (size_t)(colon - body.data) : 0));
    slv_view header;
    return colon && read_until(&rest, SLV_LITERAL("\n"), &header) ? rest.rest : body;
}

slv_status slv_pem_decode(const slv_pem_block *block, slv_writer *der, slv_error *err)
{
    slv_reader body = slv_reader_of(block->body);
    slv_view before;
    if (read_until(&body, SLV_LITERAL("DEK-Info:"), &before)) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("convert it with `openssl pkcs8 -topk8`"),
                        "the key has OpenSSL's obsolete PEM encryption");
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {.locked = true};
    write_compact(&text, skip_headers(block->body));
    SLV_TRY(slv_writer_check(&text, err));
    slv_writer_lock(der);
    bool decoded = decode_base64(slv_writer_view(&text), der);
    SLV_TRY(slv_writer_check(der, err));
    if (!decoded) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(COPY_IT_AGAIN), "the %.*s block is not base64",
                        SLV_SHOW(block->label));
    }
    return SLV_OK;
}

void slv_pem_write(slv_writer *out, const char *label, slv_view der)
{
    slv_write_format(out, BEGIN "%s" DASHES "\n", label);
    for (; der.len; der = slv_view_skip(der, LINE_BYTES)) {
        slv_write_base64(out, slv_view_head(der, LINE_BYTES));
        slv_write_u8(out, '\n');
    }
    slv_write_format(out, END "%s" DASHES "\n", label);
}

/* An "EC PRIVATE KEY" is a private key, but a "CERTIFICATE REQUEST" is no certificate. */
static bool is_of_kind(slv_view label, const char *kind)
{
    if (!label.len) {
        return strcmp(kind, SLV_PEM_CERTIFICATE) == 0;
    }
    size_t len = strlen(kind);
    return label.len >= len && slv_view_is(slv_view_skip(label, label.len - len), kind);
}

slv_status slv_pem_find_block(slv_view pem, const char *kind, slv_writer *der, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer ascii = {.locked = true};
    slv_pem_write_ascii(&ascii, pem);
    SLV_TRY(slv_writer_check(&ascii, err));
    for (slv_reader in = slv_reader_of(slv_writer_view(&ascii)); slv_pem_find(&in);) {
        slv_pem_block block;
        SLV_TRY(slv_pem_read(&in, &block, err));
        if (!is_of_kind(block.label, kind)) {
            continue;
        }
        if (slv_view_contains(block.label, SLV_LITERAL("ENCRYPTED"))) {
            return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("decrypt it with `openssl pkey`"),
                            "the private key is encrypted");
        }
        return slv_pem_decode(&block, der, err);
    }
    return SLV_OK;
}
