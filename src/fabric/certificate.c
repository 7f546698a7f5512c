#include "fabric/certificate.h"

#include "base/encoding.h"
#include "crypto/der.h"
#include "crypto/pem.h"

#define PIECE_BYTES 128

static slv_status fail_certificate(const char *why, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("use the PEM file from the MSP's signcerts folder"),
                    "not an X.509 certificate: %s", why);
}

static bool take_prefix(slv_view *text, slv_view prefix)
{
    bool found = slv_view_starts_with(*text, prefix);
    *text = slv_view_skip(*text, found ? prefix.len : 0);
    return found;
}

static bool take_line_end(slv_view *text)
{
    while (take_prefix(text, SLV_LITERAL(" ")) || take_prefix(text, SLV_LITERAL("\t"))) {
    }
    return !text->len || take_prefix(text, SLV_LITERAL("\n")) ||
           take_prefix(text, SLV_LITERAL("\r\n"));
}

/* Padded, and of the standard alphabet: slv_base64_decode takes more than Go's decoder does. */
static bool is_plain_base64(slv_view body)
{
    /* Without a branch, and in pieces of a fixed size, so that compilers vectorise it. */
    uint8_t foreign = 0;
    uint8_t digits = 0; /* modulo 256 */
    for (; body.len; body = slv_view_skip(body, PIECE_BYTES)) {
        uint8_t last[PIECE_BYTES] = {0};
        const uint8_t *piece =
            body.len < PIECE_BYTES ? memcpy(last, body.data, body.len) : body.data;
        for (size_t i = 0; i < PIECE_BYTES; i++) {
            foreign |= (uint8_t)((piece[i] == '_') | (piece[i] == '\v') | (piece[i] == '\f'));
            digits = (uint8_t)(digits + (piece[i] > ' '));
        }
    }
    return !foreign && digits % 4 == 0;
}

/* Go's PEM reader passes over a block that it dislikes and takes the next. If we read a block that
 * it passes over, a client could show Fabric its own certificate and show us someone else's. So the
 * first "-----BEGIN" must start a block that Go certainly accepts. */
static slv_status find_body(slv_view pem, slv_view *body, slv_error *err)
{
    slv_view mark = SLV_LITERAL("-----BEGIN");
    const uint8_t *begin = pem.len ? memmem(pem.data, pem.len, mark.data, mark.len) : NULL;
    if (!begin || (begin != pem.data && begin[-1] != '\n')) {
        return fail_certificate("no line starts a PEM block", err);
    }
    slv_view rest = slv_view_skip(pem, (size_t)(begin - pem.data));
    if (!take_prefix(&rest, SLV_LITERAL("-----BEGIN CERTIFICATE-----")) || !take_line_end(&rest)) {
        return fail_certificate("the first PEM block is something else", err);
    }
    const uint8_t *end = memchr(rest.data, '-', rest.len);
    *body = slv_view_head(rest, end ? (size_t)(end - rest.data) : 0);
    rest = slv_view_skip(rest, body->len);
    if (!end || !body->len || end[-1] != '\n' || !is_plain_base64(*body) ||
        !take_prefix(&rest, SLV_LITERAL("-----END CERTIFICATE-----")) || !take_line_end(&rest)) {
        return fail_certificate("the PEM block is damaged", err);
    }
    return SLV_OK;
}

/* Takes the next element, with its tag and length, if that tag is `tag`. */
static bool take_element(slv_reader *in, slv_der_tag tag, slv_view *element)
{
    slv_view start = in->rest;
    slv_view content;
    bool taken = slv_der_read(in, tag, "an element", &content, NULL) == SLV_OK;
    *element = slv_view_head(start, start.len - in->rest.len);
    return taken;
}

/* RFC 5280, 4.1: a TBSCertificate starts [version] serial signature issuer validity subject. */
static bool find_names(slv_certificate *certificate)
{
    slv_view der = slv_writer_view(&certificate->der);
    slv_reader outer;
    slv_reader tbs;
    if (slv_der_unwrap(der, SLV_DER_SEQUENCE, "the certificate", &outer.rest, NULL) != SLV_OK ||
        slv_der_read(&outer, SLV_DER_SEQUENCE, "its signed part", &tbs.rest, NULL) != SLV_OK) {
        return false;
    }
    slv_view skipped;
    (void)take_element(&tbs, SLV_DER_CONSTRUCTED_0, &skipped);
    return take_element(&tbs, SLV_DER_INTEGER, &skipped) &&
           take_element(&tbs, SLV_DER_SEQUENCE, &skipped) &&
           take_element(&tbs, SLV_DER_SEQUENCE, &certificate->issuer) &&
           take_element(&tbs, SLV_DER_SEQUENCE, &skipped) &&
           take_element(&tbs, SLV_DER_SEQUENCE, &certificate->subject);
}

slv_status slv_certificate_parse(slv_view pem, slv_certificate *certificate, slv_error *err)
{
    if (pem.len > SLV_CERTIFICATE_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "a certificate is %zu bytes; the limit is %zu", pem.len,
                        SLV_CERTIFICATE_MAX_BYTES);
    }
    slv_view body = SLV_EMPTY;
    SLV_TRY(find_body(pem, &body, err));
    slv_writer_truncate(&certificate->der, 0);
    SLV_TRY_IN(slv_base64_decode(body, &certificate->der, err), err, "not an X.509 certificate");
    return find_names(certificate) ? SLV_OK : fail_certificate("its DER is malformed", err);
}

void slv_certificate_clear(slv_certificate *certificate)
{
    slv_writer_clear(&certificate->der);
    *certificate = (slv_certificate){0};
}

slv_status slv_certificate_tidy(slv_view saved, slv_writer *pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_pem_find_block(saved, "CERTIFICATE", &der, err));
    slv_pem_write(pem, "CERTIFICATE", der.len ? slv_writer_view(&der) : saved);
    return slv_writer_check(pem, err);
}
