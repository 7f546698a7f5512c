#include "fabric/identity.h"

#include <stdlib.h>

#include <openssl/core_names.h>
#include <openssl/ecdsa.h>
#include <openssl/x509.h>

#include "base/clock.h"
#include "crypto/openssl.h"
#include "crypto/pem.h"
#include "fabric/certificate.h"
#include "fabric/proto.h"
#include "fabric/proto/common.pb-c.h"

/* A DER signature on P-521, the largest curve, takes 139 bytes. */
#define SIGNATURE_MAX_BYTES 160

struct slv_identity {
    char *msp_id;
    X509 *certificate;
    EVP_PKEY *key;
    slv_writer certificate_pem;
    slv_writer creator;
};

SLV_DEFINE_AUTO(BIGNUM, BN_free)
SLV_DEFINE_AUTO(ECDSA_SIG, ECDSA_SIG_free)
SLV_DEFINE_AUTO(EVP_MD_CTX, EVP_MD_CTX_free)
SLV_DEFINE_AUTO(X509, X509_free)

static bool is_ecdsa(const EVP_PKEY *key)
{
    return EVP_PKEY_is_a(key, "EC");
}

/* Ed25519 does its own hashing. */
static const EVP_MD *digest_for(const EVP_PKEY *key)
{
    return is_ecdsa(key) ? EVP_sha256() : NULL;
}

static slv_status decode_certificate(slv_view der, X509 **certificate, slv_error *err)
{
    *certificate = der.len ? d2i_X509(NULL, &der.data, (long)der.len) : NULL;
    if (!*certificate) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "not a PEM certificate");
    }
    const EVP_PKEY *key = X509_get0_pubkey(*certificate);
    if (!key || !(is_ecdsa(key) || EVP_PKEY_is_a(key, "ED25519"))) {
        return slv_fail_openssl(err, SLV_E_UNSUPPORTED, SLV_NO_HINT,
                                "the certificate's key is %s; Fabric takes ECDSA or Ed25519",
                                key ? EVP_PKEY_get0_type_name(key) : "of an unknown type");
    }
    return SLV_OK;
}

/* The PEM is written afresh, so that a comment, a chain or a key that shares the certificate's file
 * never reaches the ledger. */
static slv_status take_certificate(slv_identity *identity, slv_view pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_pem_find_block(pem, "CERTIFICATE", &der, err));
    SLV_TRY(decode_certificate(slv_writer_view(&der), &identity->certificate, err));
    slv_pem_write(&identity->certificate_pem, "CERTIFICATE", slv_writer_view(&der));
    return slv_writer_check(&identity->certificate_pem, err);
}

/* PKCS #8, or SEC 1's "EC PRIVATE KEY". */
static slv_status take_key(slv_identity *identity, slv_view pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {.secret = true};
    SLV_TRY(slv_pem_find_block(pem, "PRIVATE KEY", &der, err));
    const uint8_t *next = der.data;
    identity->key = der.len ? d2i_AutoPrivateKey(NULL, &next, (long)der.len) : NULL;
    if (!identity->key) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "not a PEM private key");
    }
    if (X509_check_private_key(identity->certificate, identity->key) != 1) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT,
                                "the private key does not belong to the certificate");
    }
    return SLV_OK;
}

static slv_status serialise(slv_identity *identity, slv_error *err)
{
    Fabric__SerializedIdentity creator = FABRIC__SERIALIZED_IDENTITY__INIT;
    creator.msp_id = slv_proto_text(identity->msp_id);
    creator.certificate = slv_proto_bytes(slv_identity_certificate_pem(identity));
    slv_proto_write(&identity->creator, &creator.base);
    return slv_writer_check(&identity->creator, err);
}

slv_status slv_identity_from_pem(const char *msp_id, slv_view certificate_pem, slv_view key_pem,
                                 slv_identity **identity, slv_error *err)
{
    SLV_AUTO(slv_identity_freep) slv_identity *made = calloc(1, sizeof *made);
    if (made) {
        made->msp_id = strdup(msp_id);
    }
    if (!made || !made->msp_id) {
        return slv_fail_memory(err);
    }
    SLV_TRY(take_certificate(made, certificate_pem, err));
    SLV_TRY(take_key(made, key_pem, err));
    SLV_TRY(serialise(made, err));
    *identity = SLV_TAKE(made);
    return SLV_OK;
}

void slv_identity_free(slv_identity *identity)
{
    if (!identity) {
        return;
    }
    free(identity->msp_id);
    X509_free(identity->certificate);
    EVP_PKEY_free(identity->key);
    slv_writer_clear(&identity->certificate_pem);
    slv_writer_clear(&identity->creator);
    free(identity);
}

const char *slv_identity_msp_id(const slv_identity *identity)
{
    return identity->msp_id;
}

slv_view slv_identity_certificate_pem(const slv_identity *identity)
{
    return slv_writer_view(&identity->certificate_pem);
}

slv_view slv_identity_creator(const slv_identity *identity)
{
    return slv_writer_view(&identity->creator);
}

static slv_status read_date(const ASN1_TIME *date, int64_t *unix_s, slv_error *err)
{
    struct tm fields;
    if (!ASN1_TIME_to_tm(date, &fields)) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT,
                                "the certificate has a malformed date");
    }
    *unix_s = timegm(&fields);
    return SLV_OK;
}

slv_status slv_identity_check_dates(const slv_identity *identity, int64_t now_unix_s,
                                    slv_error *err)
{
    int64_t from = 0;
    int64_t until = 0;
    SLV_TRY(read_date(X509_get0_notBefore(identity->certificate), &from, err));
    SLV_TRY(read_date(X509_get0_notAfter(identity->certificate), &until, err));
    if (now_unix_s > until) {
        return slv_fail(err, SLV_E_UNAUTHENTICATED,
                        SLV_HINT("get a new certificate from your organisation's CA"),
                        "the certificate expired at %s", slv_time_text(until).text);
    }
    if (now_unix_s < from) {
        return slv_fail(err, SLV_E_UNAUTHENTICATED, SLV_HINT("check this machine's clock"),
                        "the certificate is not valid until %s", slv_time_text(from).text);
    }
    return SLV_OK;
}

/* (r, s) and (r, n - s) are both good ECDSA signatures. Fabric takes only the one with the smaller
 * s, so that nobody can make a second signature from a first. Appends that one. */
static slv_status write_low_s(const EVP_PKEY *key, slv_view der, slv_writer *out, slv_error *err)
{
    const uint8_t *next = der.data;
    SLV_AUTO(ECDSA_SIG_freep) ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &next, (long)der.len);
    SLV_AUTO(BN_freep) BIGNUM *twin = NULL;
    if (!pair || !EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_EC_ORDER, &twin) ||
        !BN_sub(twin, twin, ECDSA_SIG_get0_s(pair))) {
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

slv_status slv_identity_sign(const slv_identity *identity, slv_view message, slv_writer *signature,
                             slv_error *err)
{
    SLV_AUTO(EVP_MD_CTX_freep) EVP_MD_CTX *context = EVP_MD_CTX_new();
    uint8_t made[SIGNATURE_MAX_BYTES];
    size_t len = sizeof made;
    if (!context ||
        EVP_DigestSignInit(context, NULL, digest_for(identity->key), NULL, identity->key) != 1 ||
        EVP_DigestSign(context, made, &len, message.data, message.len) != 1) {
        return slv_fail_openssl_call(err, "sign with the MSP's key");
    }
    if (is_ecdsa(identity->key)) {
        return write_low_s(identity->key, SLV_VIEW(made, len), signature, err);
    }
    slv_write(signature, SLV_VIEW(made, len));
    return slv_writer_check(signature, err);
}

static slv_status check_low_s(const EVP_PKEY *key, slv_view signature, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer low = {0};
    SLV_TRY(write_low_s(key, signature, &low, err));
    if (!slv_view_equal(slv_writer_view(&low), signature)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("replace S with the group's order minus S"),
                        "the signature has a high S, which Fabric refuses");
    }
    return SLV_OK;
}

slv_status slv_identity_verify(slv_view certificate_pem, slv_view message, slv_view signature,
                               slv_error *err)
{
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    SLV_AUTO(slv_certificate_clear) slv_certificate strict = {0};
    SLV_TRY(slv_certificate_parse(certificate_pem, &strict, err));
    SLV_TRY(decode_certificate(slv_writer_view(&strict.der), &certificate, err));
    EVP_PKEY *key = X509_get0_pubkey(certificate);
    SLV_AUTO(EVP_MD_CTX_freep) EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context || EVP_DigestVerifyInit(context, NULL, digest_for(key), NULL, key) != 1) {
        return slv_fail_openssl_call(err, "start to verify");
    }
    if (signature.len == 0 || signature.len > SIGNATURE_MAX_BYTES ||
        EVP_DigestVerify(context, signature.data, signature.len, message.data, message.len) != 1) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT,
                                "the signature does not match the message and the certificate");
    }
    return is_ecdsa(key) ? check_low_s(key, signature, err) : SLV_OK;
}
