/* Names, certificates and opaque bytes within a line about the configuration. */
#include "tools/update/facts.h"

#include "base/encoding.h"
#include "base/text.h"
#include "crypto/hash.h"
#include "fabric/certificate.h"
#include "fabric/name.h"

static bool is_plain(uint8_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           (c && strchr("._-:/@", c));
}

void slv_write_config_word(slv_writer *out, slv_view text)
{
    bool plain = text.len > 0;
    for (size_t i = 0; plain && i < text.len; i++) {
        plain = is_plain(text.data[i]);
    }
    if (plain) {
        slv_write(out, text);
        return;
    }
    slv_write_u8(out, '"');
    size_t start = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\') {
            slv_write_escaped(out, SLV_VIEW(text.data + start, i - start));
            slv_write_format(out, "\\x%02x", text.data[i]);
            start = i + 1;
        }
    }
    slv_write_escaped(out, slv_view_skip(text, start));
    slv_write_u8(out, '"');
}

static void write_sha256(slv_writer *out, slv_view bytes)
{
    uint8_t hash[SLV_SHA256_BYTES] = {0};
    out->failed |= slv_hash_once(SLV_SHA256, bytes, hash, NULL) != SLV_OK;
    slv_write_format(out, " with SHA-256 %s", slv_hex(SLV_VIEW_OF(hash)).text);
}

void slv_write_config_digest(slv_writer *out, slv_view bytes)
{
    slv_write_format(out, "%zu byte%s", bytes.len, slv_plural(bytes.len));
    write_sha256(out, bytes);
}

/* The hash is that of `openssl x509 -fingerprint -sha256`. Fabric trusts every certificate in a PEM
 * of roots, so one that holds several is given whole. */
void slv_write_config_certificate(slv_writer *out, slv_view pem)
{
    const slv_view begin = SLV_LITERAL("-----BEGIN");
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    if (slv_certificate_parse(pem, &certificate, NULL) != SLV_OK) {
        slv_write_text(out, "no certificate, but ");
        slv_write_config_digest(out, pem);
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    slv_write_name(&subject, certificate.subject);
    out->failed |= subject.failed;
    slv_write_config_word(out, slv_writer_view(&subject));
    write_sha256(out, slv_writer_view(&certificate.der));
    if (slv_view_contains(slv_view_skip(slv_text_trim(pem), 1), begin)) {
        slv_write_text(out, " and more, in ");
        slv_write_config_digest(out, pem);
    }
}
