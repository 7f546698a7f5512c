#include "crypto/encoding/spki.h"

#include <openssl/x509.h>

#include "crypto/encoding/der.h"
#include "crypto/keys/ecdsa.h"
#include "crypto/keys/key_parts.h"
#include "crypto/openssl.h"

/* A BIT STRING starts with the number of bits that its last byte does not use. */
#define NO_UNUSED_BITS SLV_LITERAL("\0")

SLV_DEFINE_AUTO(X509, X509_free)

void slv_spki_write(slv_writer *out, const slv_scheme *scheme, slv_view raw)
{
    SLV_AUTO(slv_writer_clear) slv_writer bits = {0};
    slv_write(&bits, NO_UNUSED_BITS);
    slv_write(&bits, raw);
    SLV_AUTO(slv_writer_clear) slv_writer fields = {0};
    slv_der_write(&fields, SLV_DER_SEQUENCE, scheme->identifier);
    slv_der_write_nested(&fields, SLV_DER_BIT_STRING, &bits);
    slv_der_write_nested(out, SLV_DER_SEQUENCE, &fields);
}

slv_status slv_spki_key_bytes(slv_view bits, slv_view *raw, slv_error *err)
{
    if (!slv_view_starts_with(bits, NO_UNUSED_BITS)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the public key is not made of whole bytes");
    }
    *raw = slv_view_skip(bits, NO_UNUSED_BITS.len);
    return SLV_OK;
}

/* Any bytes of the right length are an ML-DSA public key, so its expansion can wait. */
static slv_status decode_raw(const slv_scheme *scheme, slv_view raw, slv_key **key, slv_error *err)
{
    size_t pk_bytes = scheme->mldsa ? scheme->mldsa->public_bytes : 0;
    if (scheme->ecdsa ? raw.len <= pk_bytes : raw.len != pk_bytes) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "%zu bytes is the wrong length for an %s public key", raw.len,
                        scheme->name);
    }
    SLV_AUTO(slv_key_freep) slv_key *draft = NULL;
    SLV_TRY(slv_key_new(scheme, &draft, err));
    if (scheme->ecdsa) {
        SLV_TRY(slv_ecdsa_decode_point(slv_view_skip(raw, pk_bytes), &draft->ecdsa, err));
    }
    return slv_key_finish_public(&draft, slv_view_head(raw, pk_bytes), key, err);
}

slv_status slv_spki_decode(slv_view der, slv_key **key, slv_error *err)
{
    slv_reader fields;
    SLV_TRY(slv_der_unwrap(der, SLV_DER_SEQUENCE, "the SubjectPublicKeyInfo", &fields.rest, err));
    const slv_scheme *scheme;
    SLV_TRY(slv_scheme_read(&fields, &scheme, err));
    slv_view bits;
    SLV_TRY(slv_der_unwrap(fields.rest, SLV_DER_BIT_STRING, "the public key", &bits, err));
    slv_view raw;
    SLV_TRY(slv_spki_key_bytes(bits, &raw, err));
    return decode_raw(scheme, raw, key, err);
}

slv_status slv_key_decode_public(slv_view der, slv_key **key, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *read = NULL;
    SLV_TRY(slv_spki_decode(der, &read, err));
    if (!slv_view_equal(der, slv_key_public_der(read))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("encode it as DER, with an uncompressed point"),
                        "the public key is not in its canonical encoding");
    }
    *key = SLV_TAKE(read);
    return SLV_OK;
}

slv_status slv_spki_decode_certificate(slv_view der, slv_key **key, slv_error *err)
{
    const uint8_t *at = der.data;
    SLV_AUTO(X509_freep) X509 *certificate = d2i_X509(NULL, &at, (long)der.len);
    uint8_t *spki = NULL;
    int len = certificate ? i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &spki) : 0;
    if (len <= 0) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "the certificate is malformed");
    }
    slv_status status = slv_spki_decode(SLV_VIEW(spki, (size_t)len), key, err);
    OPENSSL_free(spki);
    return status;
}
