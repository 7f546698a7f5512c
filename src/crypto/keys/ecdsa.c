#include "crypto/keys/ecdsa.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>

#include "crypto/openssl.h"

#define CURVE SN_X9_62_prime256v1

enum {
    SCALAR_BYTES = SLV_ECDSA_PAIR_BYTES / 2,
    COMPRESSED_POINT_BYTES = 1 + 32,
    POINT_BYTES = 1 + 2 * 32,
    SIGNATURE_MAX_BYTES = 2 + 2 * (2 + 33), /* a sequence of two integers, each with a sign byte */
};

SLV_DEFINE_AUTO(ECDSA_SIG, ECDSA_SIG_free)
SLV_DEFINE_AUTO(EVP_PKEY, EVP_PKEY_free)
SLV_DEFINE_AUTO(EVP_PKEY_CTX, EVP_PKEY_CTX_free)

/* OpenSSL writes a key in the form in which it read it. This gives every key the same form. */
static slv_status hand_over(EVP_PKEY **made, EVP_PKEY **key, slv_error *err)
{
    if (!EVP_PKEY_set_utf8_string_param(*made, OSSL_PKEY_PARAM_EC_POINT_CONVERSION_FORMAT,
                                        OSSL_PKEY_EC_POINT_CONVERSION_FORMAT_UNCOMPRESSED) ||
        !EVP_PKEY_set_utf8_string_param(*made, OSSL_PKEY_PARAM_EC_ENCODING,
                                        OSSL_PKEY_EC_ENCODING_GROUP) ||
        !EVP_PKEY_set_int_param(*made, OSSL_PKEY_PARAM_EC_INCLUDE_PUBLIC, 0)) {
        return slv_fail_openssl_call(err, "set up an ECDSA key");
    }
    *key = SLV_TAKE(*made);
    return SLV_OK;
}

slv_status slv_ecdsa_generate(EVP_PKEY **key, slv_error *err)
{
    SLV_AUTO(EVP_PKEY_freep) EVP_PKEY *made = EVP_PKEY_Q_keygen(NULL, NULL, "EC", CURVE);
    if (!made) {
        return slv_fail_openssl_call(err, "make an ECDSA key");
    }
    return hand_over(&made, key, err);
}

slv_status slv_ecdsa_decode_point(slv_view point, EVP_PKEY **key, slv_error *err)
{
    SLV_AUTO(EVP_PKEY_CTX_freep) EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    if (!maker || EVP_PKEY_fromdata_init(maker) != 1) {
        return slv_fail_openssl_call(err, "read an ECDSA key");
    }
    char curve[] = CURVE;
    OSSL_PARAM fields[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, curve, 0),
        OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)point.data, point.len),
        OSSL_PARAM_construct_end(),
    };
    /* The length rules out the point at infinity, which OpenSSL would take. The cofactor is 1, so
     * any other point on the curve is a good key. */
    SLV_AUTO(EVP_PKEY_freep) EVP_PKEY *made = NULL;
    if ((point.len != POINT_BYTES && point.len != COMPRESSED_POINT_BYTES) ||
        EVP_PKEY_fromdata(maker, &made, EVP_PKEY_PUBLIC_KEY, fields) != 1) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT,
                                "the ECDSA public key is not a point on P-256");
    }
    return hand_over(&made, key, err);
}

slv_status slv_ecdsa_decode_private(slv_view der, EVP_PKEY **key, slv_error *err)
{
    const uint8_t *end = der.data;
    SLV_AUTO(EVP_PKEY_freep)
    EVP_PKEY *made = d2i_PrivateKey(EVP_PKEY_EC, NULL, &end, (long)der.len);
    if (!made || (size_t)(end - der.data) != der.len) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT,
                                "the ECDSA private key is malformed");
    }
    char curve[64];
    bool named = EVP_PKEY_get_group_name(made, curve, sizeof curve, NULL);
    if (!named || strcmp(curve, CURVE) != 0) {
        return slv_fail_openssl(err, SLV_E_UNSUPPORTED, SLV_HINT("use a key on P-256"),
                                "the key's curve (%s) is not supported", named ? curve : "unnamed");
    }
    SLV_AUTO(EVP_PKEY_CTX_freep) EVP_PKEY_CTX *check = EVP_PKEY_CTX_new_from_pkey(NULL, made, NULL);
    if (!check || EVP_PKEY_check(check) != 1) {
        return slv_fail_openssl(
            err, SLV_E_FORMAT, SLV_NO_HINT,
            "the ECDSA key is inconsistent: its private number does not give its public point");
    }
    return hand_over(&made, key, err);
}

void slv_ecdsa_write_point(slv_writer *out, const EVP_PKEY *key)
{
    uint8_t *space = slv_write_space(out, POINT_BYTES);
    size_t len = 0;
    out->failed = !space ||
                  !EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, space,
                                                   POINT_BYTES, &len) ||
                  len != POINT_BYTES;
}

void slv_ecdsa_write_private(slv_writer *out, const EVP_PKEY *key)
{
    uint8_t *der = NULL;
    int len = i2d_PrivateKey(key, &der);
    if (len <= 0) {
        out->failed = true;
        return;
    }
    slv_write(out, SLV_VIEW(der, (size_t)len));
    OPENSSL_clear_free(der, (size_t)len);
}

slv_status slv_ecdsa_sign(EVP_PKEY *key, slv_view digest, slv_writer *signature, slv_error *err)
{
    uint8_t der[SIGNATURE_MAX_BYTES];
    size_t len = sizeof der;
    SLV_AUTO(EVP_PKEY_CTX_freep) EVP_PKEY_CTX *signer = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    if (!signer || EVP_PKEY_sign_init(signer) != 1 ||
        EVP_PKEY_sign(signer, der, &len, digest.data, digest.len) != 1) {
        return slv_fail_openssl_call(err, "sign with ECDSA");
    }
    slv_write(signature, SLV_VIEW(der, len));
    return slv_writer_check(signature, err);
}

slv_status slv_ecdsa_verify(EVP_PKEY *key, slv_view digest, slv_view signature, slv_error *err)
{
    SLV_AUTO(EVP_PKEY_CTX_freep) EVP_PKEY_CTX *check = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    if (!check || EVP_PKEY_verify_init(check) != 1) {
        return slv_fail_openssl_call(err, "verify with ECDSA");
    }
    if (!signature.len || signature.len > SIGNATURE_MAX_BYTES ||
        EVP_PKEY_verify(check, signature.data, signature.len, digest.data, digest.len) != 1) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT,
                                "the ECDSA signature does not match the key and the message");
    }
    return SLV_OK;
}

slv_status slv_ecdsa_pair_from_der(slv_view der, uint8_t pair[SLV_ECDSA_PAIR_BYTES], slv_error *err)
{
    const uint8_t *at = der.data;
    SLV_AUTO(ECDSA_SIG_freep)
    ECDSA_SIG *parsed =
        der.len && der.len <= SIGNATURE_MAX_BYTES ? d2i_ECDSA_SIG(NULL, &at, (long)der.len) : NULL;
    if (!parsed || at != der.data + der.len ||
        BN_bn2binpad(ECDSA_SIG_get0_r(parsed), pair, SCALAR_BYTES) < 0 ||
        BN_bn2binpad(ECDSA_SIG_get0_s(parsed), pair + SCALAR_BYTES, SCALAR_BYTES) < 0) {
        ERR_clear_error();
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "it is not an ECDSA P-256 signature in DER");
    }
    return SLV_OK;
}

void slv_ecdsa_pair_to_der(const uint8_t pair[SLV_ECDSA_PAIR_BYTES], slv_writer *der)
{
    SLV_AUTO(ECDSA_SIG_freep) ECDSA_SIG *parsed = ECDSA_SIG_new();
    BIGNUM *r = BN_bin2bn(pair, SCALAR_BYTES, NULL);
    BIGNUM *s = BN_bin2bn(pair + SCALAR_BYTES, SCALAR_BYTES, NULL);
    if (!parsed || !ECDSA_SIG_set0(parsed, r, s)) {
        BN_free(r);
        BN_free(s);
        der->failed = true;
        return;
    }
    uint8_t encoded[SIGNATURE_MAX_BYTES];
    uint8_t *end = encoded;
    der->failed |= i2d_ECDSA_SIG(parsed, &end) <= 0;
    slv_write(der, SLV_VIEW(encoded, (size_t)(end - encoded)));
}
