#include "fabric/x509.h"

#include <openssl/core_names.h>
#include <openssl/ecdsa.h>

#include "crypto/encoding/pem.h"
#include "crypto/openssl.h"
#include "fabric/certificate.h"

/* A DER signature on P-521, the largest curve, takes 139 bytes. */
#define SIGNATURE_MAX_BYTES 160

SLV_DEFINE_AUTO(BIGNUM, BN_free)
SLV_DEFINE_AUTO(ECDSA_SIG, ECDSA_SIG_free)
SLV_DEFINE_AUTO(EVP_MD_CTX, EVP_MD_CTX_free)

static bool is_ecdsa(const EVP_PKEY *key)
{
    return EVP_PKEY_is_a(key, "EC");
}

/* Ed25519 does its own hashing. */
static const EVP_MD *digest_for(const EVP_PKEY *key, const EVP_MD *digest)
{
    return is_ecdsa(key) ? digest : NULL;
}

slv_status slv_x509_decode_der(slv_view der, X509 **certificate, slv_error *err)
{
    *certificate = der.len ? d2i_X509(NULL, &der.data, (long)der.len) : NULL;
    if (!*certificate) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "not a PEM certificate");
    }
    return SLV_OK;
}

slv_status slv_x509_decode(slv_view pem, X509 **certificate, slv_error *err)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate strict = {0};
    SLV_TRY(slv_certificate_parse(pem, &strict, err));
    return slv_x509_decode_der(slv_writer_view(&strict.der), certificate, err);
}

slv_status slv_x509_decode_private_key(slv_view pem, EVP_PKEY **key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {.secret = true};
    SLV_TRY(slv_pem_find_block(pem, "PRIVATE KEY", &der, err));
    const uint8_t *next = der.data;
    *key = der.len ? d2i_AutoPrivateKey(NULL, &next, (long)der.len) : NULL;
    if (!*key) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "not a PEM private key");
    }
    return SLV_OK;
}

slv_status slv_x509_check_key(const X509 *certificate, slv_error *err)
{
    const EVP_PKEY *key = X509_get0_pubkey(certificate);
    if (!key || !(is_ecdsa(key) || EVP_PKEY_is_a(key, "ED25519"))) {
        return slv_fail_openssl(err, SLV_E_UNSUPPORTED, SLV_NO_HINT,
                                "the certificate's key is %s; Fabric takes ECDSA or Ed25519",
                                key ? EVP_PKEY_get0_type_name(key) : "of an unknown type");
    }
    return SLV_OK;
}

/* Of the key's curve. It stays NULL for Ed25519. */
static slv_status read_order(const EVP_PKEY *key, BIGNUM **order, slv_error *err)
{
    if (is_ecdsa(key) && !EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_EC_ORDER, order)) {
        return slv_fail_openssl_call(err, "read a curve's order");
    }
    return SLV_OK;
}

/* (r, s) and (r, n - s) are both good ECDSA signatures. Fabric takes only the one with the smaller
 * s, so that nobody can make a second signature from a first. Appends that one. */
static slv_status write_low_s(const BIGNUM *order, slv_view der, slv_writer *out, slv_error *err)
{
    const uint8_t *next = der.data;
    SLV_AUTO(ECDSA_SIG_freep) ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &next, (long)der.len);
    SLV_AUTO(BN_freep) BIGNUM *twin = BN_new();
    if (!pair || !twin || !BN_sub(twin, order, ECDSA_SIG_get0_s(pair))) {
        return slv_fail_openssl_call(err, "read an ECDSA signature");
    }
    if (BN_cmp(twin, ECDSA_SIG_get0_s(pair)) < 0) {
        BIGNUM *r = BN_dup(ECDSA_SIG_get0_r(pair));
        if (!r) {
            return slv_fail_memory(err);
        }
        ECDSA_SIG_set0(pair, r, SLV_TAKE(twin));
    }
    uint8_t *low = NULL;
    int len = i2d_ECDSA_SIG(pair, &low);
    if (len <= 0) {
        return slv_fail_memory(err);
    }
    slv_write(out, SLV_VIEW(low, (size_t)len));
    OPENSSL_free(low);
    return slv_writer_check(out, err);
}

slv_status slv_x509_sign(EVP_PKEY *key, slv_view message, slv_writer *signature, slv_error *err)
{
    SLV_AUTO(EVP_MD_CTX_freep) EVP_MD_CTX *context = EVP_MD_CTX_new();
    uint8_t made[SIGNATURE_MAX_BYTES];
    size_t len = sizeof made;
    if (!context ||
        EVP_DigestSignInit(context, NULL, digest_for(key, EVP_sha256()), NULL, key) != 1 ||
        EVP_DigestSign(context, made, &len, message.data, message.len) != 1) {
        return slv_fail_openssl_call(err, "sign with the MSP's key");
    }
    SLV_AUTO(BN_freep) BIGNUM *order = NULL;
    SLV_TRY(read_order(key, &order, err));
    if (order) {
        return write_low_s(order, SLV_VIEW(made, len), signature, err);
    }
    slv_write(signature, SLV_VIEW(made, len));
    return slv_writer_check(signature, err);
}

static slv_status check_low_s(const BIGNUM *order, slv_view signature, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer low = {0};
    SLV_TRY(write_low_s(order, signature, &low, err));
    if (!slv_view_equal(slv_writer_view(&low), signature)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("replace S with the group's order minus S"),
                        "the signature has a high S, which Fabric refuses");
    }
    return SLV_OK;
}

slv_status slv_x509_verifier_init(slv_x509_verifier *verifier, EVP_PKEY *key, const EVP_MD *digest,
                                  slv_error *err)
{
    verifier->ready = EVP_MD_CTX_new();
    if (!verifier->ready ||
        EVP_DigestVerifyInit(verifier->ready, NULL, digest_for(key, digest), NULL, key) != 1) {
        return slv_fail_openssl_call(err, "start to verify");
    }
    return read_order(key, &verifier->order, err);
}

void slv_x509_verifier_clear(slv_x509_verifier *verifier)
{
    EVP_MD_CTX_free(verifier->ready);
    BN_free(verifier->order);
    *verifier = (slv_x509_verifier){0};
}

slv_status slv_x509_verifier_check(const slv_x509_verifier *verifier, slv_view message,
                                   slv_view signature, slv_error *err)
{
    SLV_AUTO(EVP_MD_CTX_freep) EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context || EVP_MD_CTX_copy_ex(context, verifier->ready) != 1) {
        return slv_fail_openssl_call(err, "start to verify");
    }
    EVP_MD_CTX_set_flags(context, EVP_MD_CTX_FLAG_FINALISE); /* or OpenSSL copies it once more */
    if (signature.len == 0 || signature.len > SIGNATURE_MAX_BYTES ||
        EVP_DigestVerify(context, signature.data, signature.len, message.data, message.len) != 1) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT,
                                "the signature does not match the message and the certificate");
    }
    return verifier->order ? check_low_s(verifier->order, signature, err) : SLV_OK;
}

slv_status slv_x509_verify(EVP_PKEY *key, const EVP_MD *digest, slv_view message,
                           slv_view signature, slv_error *err)
{
    SLV_AUTO(slv_x509_verifier_clear) slv_x509_verifier verifier = {0};
    SLV_TRY(slv_x509_verifier_init(&verifier, key, digest, err));
    return slv_x509_verifier_check(&verifier, message, signature, err);
}

slv_view slv_x509_trim_signature(const EVP_PKEY *key, slv_view signature)
{
    /* X.690, 8.1.3: a tag, then a length below 128 in one byte, or 0x81 and the length. */
    if (!is_ecdsa(key) || signature.len < 3) {
        return signature;
    }
    const uint8_t *der = signature.data;
    return slv_view_head(signature, der[1] == 0x81 ? 3U + der[2] : 2U + der[1]);
}
