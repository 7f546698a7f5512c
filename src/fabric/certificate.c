#include "fabric/certificate.h"

#include "base/bytes.h"
#include "base/encoding.h"
#include "crypto/encoding/der.h"
#include "crypto/encoding/pem.h"

/* The PEM of an identity, read as Fabric reads it: with Go's encoding/pem. docs/formats.md has the
 * rule. If we took another block than Fabric does, a client could show Fabric its own certificate
 * and show us someone else's. */

#define DASHES      "-----"
#define BEGIN       DASHES "BEGIN "
#define END         DASHES "END "
#define PIECE_BYTES 128

static bool take_prefix(slv_view *text, slv_view prefix)
{
    bool found = slv_view_starts_with(*text, prefix);
    *text = slv_view_skip(*text, found ? prefix.len : 0);
    return found;
}

static bool drop_suffix(slv_view *text, slv_view suffix)
{
    bool found = text->len >= suffix.len &&
                 slv_view_equal(slv_view_skip(*text, text->len - suffix.len), suffix);
    text->len -= found ? suffix.len : 0;
    return found;
}

/* Gives it without its end, and without spaces and tabs before that. */
static slv_view take_line(slv_view *text)
{
    const uint8_t *feed = text->len ? memchr(text->data, '\n', text->len) : NULL;
    slv_view line = slv_view_head(*text, feed ? (size_t)(feed - text->data) + 1 : text->len);
    *text = slv_view_skip(*text, line.len);
    if (!drop_suffix(&line, SLV_LITERAL("\r\n"))) {
        (void)drop_suffix(&line, SLV_LITERAL("\n"));
    }
    while (drop_suffix(&line, SLV_LITERAL(" ")) || drop_suffix(&line, SLV_LITERAL("\t"))) {
    }
    return line;
}

/* Whether the line is `mark`, a label and five dashes. */
static bool read_label(slv_view line, slv_view mark, slv_view *label)
{
    *label = line;
    return take_prefix(label, mark) && drop_suffix(label, SLV_LITERAL(DASHES));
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

/* Older releases of Go search forward from a BEGIN, and newer ones back from an END. They agree
 * unless one of those marks stands where only one of the two searches meets it. */
static slv_status fail_ambiguous(slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                    "a BEGIN or an END stands where Fabric's releases may read it differently");
}

static slv_status skip_headers(slv_view *text, bool *has_headers, slv_error *err)
{
    *has_headers = false;
    for (slv_view rest = *text;; *text = rest) {
        slv_view line = take_line(&rest);
        if (!slv_view_contains(line, SLV_LITERAL(":"))) {
            return SLV_OK;
        }
        /* Without its space, which take_line drops at the end of a line. */
        if (slv_view_contains(line, SLV_LITERAL(DASHES "BEGIN")) ||
            slv_view_starts_with(line, SLV_LITERAL(END))) {
            return fail_ambiguous(err);
        }
        *has_headers = true;
    }
}

/* `text` starts after the headers. Base64 has no dash, so the first one must start the END line. */
static bool find_body(slv_view text, slv_view label, bool has_headers, slv_view *body)
{
    const uint8_t *dash = text.len ? memchr(text.data, '-', text.len) : NULL;
    if (!dash) {
        return false;
    }
    *body = slv_view_head(text, (size_t)(dash - text.data));
    if (body->len ? dash[-1] != '\n' : has_headers) {
        return false;
    }
    slv_view rest = slv_view_skip(text, body->len);
    slv_view end_label;
    return read_label(take_line(&rest), SLV_LITERAL(END), &end_label) &&
           slv_view_equal(end_label, label) && is_plain_base64(*body);
}

/* Appends the bytes of the first well-formed block, whatever its label and headers. SLV_E_FORMAT if
 * there is none, or if Go's releases may disagree on which it is. */
static slv_status decode_creator_pem(slv_view pem, slv_writer *der, slv_error *err)
{
    while (pem.len) {
        slv_view line = take_line(&pem);
        slv_view label;
        if (slv_view_starts_with(line, SLV_LITERAL(END BEGIN))) {
            return fail_ambiguous(err);
        }
        if (!read_label(line, SLV_LITERAL(BEGIN), &label)) {
            continue;
        }
        if (slv_view_contains(label, SLV_LITERAL(BEGIN))) {
            return fail_ambiguous(err);
        }
        bool has_headers;
        slv_view body;
        SLV_TRY(skip_headers(&pem, &has_headers, err));
        if (find_body(pem, label, has_headers, &body)) {
            slv_status status = slv_base64_decode(body, der, NULL);
            if (status != SLV_E_FORMAT) {
                return status == SLV_OK ? SLV_OK : slv_fail_memory(err);
            }
        }
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it has no whole PEM block");
}

static slv_status fail_certificate(const char *why, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("use the PEM file from the MSP's signcerts folder"),
                    "not an X.509 certificate: %s", why);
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
    (void)take_element(&tbs, SLV_DER_CONSTRUCTED_0, &certificate->version);
    bool found = take_element(&tbs, SLV_DER_INTEGER, &skipped) &&
                 take_element(&tbs, SLV_DER_SEQUENCE, &skipped) &&
                 take_element(&tbs, SLV_DER_SEQUENCE, &certificate->issuer) &&
                 take_element(&tbs, SLV_DER_SEQUENCE, &skipped) &&
                 take_element(&tbs, SLV_DER_SEQUENCE, &certificate->subject);
    certificate->after_subject = tbs.rest;
    return found;
}

/* It goes on: subjectPublicKeyInfo [1] [2] [3] extensions. Go reads those only in version 3. */
static slv_status find_extensions(const slv_certificate *certificate, slv_reader *extensions,
                                  slv_error *err)
{
    static const uint8_t version_3[] = {SLV_DER_CONSTRUCTED_0, 3, SLV_DER_INTEGER, 1, 2};
    slv_reader in = slv_reader_of(certificate->after_subject);
    slv_view element;
    SLV_TRY(slv_der_read(&in, SLV_DER_SEQUENCE, "its public key", &element, err));
    (void)take_element(&in, SLV_DER_IMPLICIT_1, &element);
    (void)take_element(&in, SLV_DER_IMPLICIT_2, &element);
    if (slv_reader_done(&in)) {
        return SLV_OK;
    }
    if (!slv_view_equal(certificate->version, SLV_VIEW_OF(version_3))) {
        return fail_certificate("it has extensions, and is not of version 3", err);
    }
    SLV_TRY(slv_der_unwrap(in.rest, SLV_DER_CONSTRUCTED_3, "its extensions", &element, err));
    return slv_der_unwrap(element, SLV_DER_SEQUENCE, "its extensions", &extensions->rest, err);
}

/* X.690, 8.19.2: no arc starts with 80. A reader that lets one do so has many spellings of an id.
 */
static bool is_shortest_id(slv_view id)
{
    bool starts_arc = true;
    for (size_t i = 0; i < id.len; i++) {
        if (starts_arc && id.data[i] == 0x80) {
            return false;
        }
        starts_arc = id.data[i] < 0x80;
    }
    return id.len > 0 && starts_arc;
}

static slv_status read_extension(slv_reader *extensions, slv_view *id, slv_view *value,
                                 slv_error *err)
{
    slv_reader extension;
    slv_view critical;
    SLV_TRY(slv_der_read(extensions, SLV_DER_SEQUENCE, "an extension", &extension.rest, err));
    SLV_TRY(slv_der_read(&extension, SLV_DER_OBJECT_ID, "an extension's id", id, err));
    if (!is_shortest_id(*id)) {
        return fail_certificate("an extension's id is malformed", err);
    }
    (void)take_element(&extension, SLV_DER_BOOLEAN, &critical);
    return slv_der_unwrap(extension.rest, SLV_DER_OCTET_STRING, "an extension's value", value, err);
}

slv_status slv_certificate_attributes(const slv_certificate *certificate, slv_view *attributes,
                                      slv_error *err)
{
    static const uint8_t attributes_id[] = {42, 3, 4, 5, 6, 7, 8, 1}; /* 1.2.3.4.5.6.7.8.1 */
    slv_reader extensions = {0};
    *attributes = SLV_EMPTY;
    SLV_TRY(find_extensions(certificate, &extensions, err));
    while (!slv_reader_done(&extensions)) {
        slv_view id;
        slv_view value;
        SLV_TRY(read_extension(&extensions, &id, &value, err));
        if (!slv_view_equal(id, SLV_VIEW_OF(attributes_id))) {
            continue;
        }
        if (attributes->len) {
            return fail_certificate("it has Fabric CA attributes twice", err);
        }
        *attributes = value;
        if (!attributes->len) {
            return fail_certificate("its Fabric CA attributes are empty", err);
        }
    }
    return SLV_OK;
}

slv_status slv_certificate_parse(slv_view pem, slv_certificate *certificate, slv_error *err)
{
    if (pem.len > SLV_CERTIFICATE_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "a certificate is %zu bytes; the limit is %zu", pem.len,
                        SLV_CERTIFICATE_MAX_BYTES);
    }
    slv_writer_truncate(&certificate->der, 0);
    slv_error why;
    slv_status status = decode_creator_pem(pem, &certificate->der, &why);
    if (status != SLV_OK) {
        return status == SLV_E_FORMAT ? fail_certificate(why.message, err) : slv_fail_memory(err);
    }
    return find_names(certificate) ? SLV_OK : fail_certificate("its DER is malformed", err);
}

void slv_certificate_clear(slv_certificate *certificate)
{
    slv_writer_clear(&certificate->der);
    *certificate = (slv_certificate){0};
}

slv_status slv_certificate_find(slv_view saved, slv_writer *der, slv_error *err)
{
    size_t start = der->len;
    slv_status status = slv_pem_find_block(saved, SLV_PEM_CERTIFICATE, der, err);
    if (der->len > start) {
        return status;
    }
    /* Fabric takes a certificate under any label. The first block may also be a key. */
    SLV_AUTO(slv_certificate_clear) slv_certificate relabelled = {.der.secret = true};
    if (slv_certificate_parse(saved, &relabelled, NULL) != SLV_OK) {
        return status;
    }
    slv_write(der, slv_writer_view(&relabelled.der));
    return slv_writer_check(der, err);
}

slv_status slv_certificate_tidy(slv_view saved, slv_writer *pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_certificate_find(saved, &der, err));
    slv_pem_write(pem, "CERTIFICATE", der.len ? slv_writer_view(&der) : saved);
    return slv_writer_check(pem, err);
}
