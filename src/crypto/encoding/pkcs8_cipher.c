#include "crypto/encoding/pkcs8.h"

#include <openssl/pkcs12.h>
#include <openssl/x509.h>

#include "crypto/encoding/der.h"
#include "crypto/openssl.h"

#define CONVERT_IT "convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc`"

enum {
    SALT_BYTES = 16,
    ITERATIONS = 600000, /* OWASP's advice for PBKDF2 with HMAC-SHA-256 */
    PASSPHRASE_MAX_BYTES = 4096,
    /* A file names its own cost, and must not be able to ask for hours. */
    ITERATIONS_MAX = 10000000,
    SCRYPT_LANES_MAX = 16,
};

SLV_DEFINE_AUTO(PBE2PARAM, PBE2PARAM_free)
SLV_DEFINE_AUTO(PBKDF2PARAM, PBKDF2PARAM_free)
SLV_DEFINE_AUTO(PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free)
SLV_DEFINE_AUTO(SCRYPT_PARAMS, SCRYPT_PARAMS_free)
SLV_DEFINE_AUTO(X509_SIG, X509_SIG_free)

static slv_status check_length(slv_view passphrase, slv_error *err)
{
    if (passphrase.len > PASSPHRASE_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "the passphrase is beyond the limit of %d bytes", PASSPHRASE_MAX_BYTES);
    }
    return SLV_OK;
}

slv_status slv_pkcs8_encrypt(slv_view plain, slv_view passphrase, slv_writer *out, slv_error *err)
{
    if (!passphrase.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the passphrase is empty");
    }
    SLV_TRY(check_length(passphrase, err));
    const uint8_t *at = plain.data;
    SLV_AUTO(PKCS8_PRIV_KEY_INFO_freep)
    PKCS8_PRIV_KEY_INFO *info = d2i_PKCS8_PRIV_KEY_INFO(NULL, &at, (long)plain.len);
    SLV_AUTO(X509_SIG_freep) X509_SIG *encrypted = NULL;
    if (info) {
        encrypted =
            PKCS8_encrypt(NID_hmacWithSHA256, EVP_aes_256_cbc(), (const char *)passphrase.data,
                          (int)passphrase.len, NULL, SALT_BYTES, ITERATIONS, info);
    }
    uint8_t *der = NULL;
    int len = encrypted ? i2d_X509_SIG(encrypted, &der) : 0;
    if (len <= 0) {
        return slv_fail_openssl_call(err, "encrypt the key");
    }
    slv_write(out, SLV_VIEW(der, (size_t)len));
    OPENSSL_free(der);
    return slv_writer_check(out, err);
}

/* The parameters of `algorithm` if it is `nid` and they are a well-formed `type`, else NULL. */
static void *parameters_of(const X509_ALGOR *algorithm, int nid, const ASN1_ITEM *type)
{
    bool matches = OBJ_obj2nid(algorithm->algorithm) == nid;
    return matches ? ASN1_TYPE_unpack_sequence(type, algorithm->parameter) : NULL;
}

/* 0, which no cost may be, for a number that is negative or too large. */
static uint64_t cost_of(const ASN1_INTEGER *number)
{
    uint64_t value;
    return ASN1_INTEGER_get_uint64(&value, number) ? value : 0;
}

static slv_status check_pbkdf2(const PBKDF2PARAM *pbkdf2, slv_error *err)
{
    uint64_t iterations = cost_of(pbkdf2->iter);
    if (!iterations || iterations > ITERATIONS_MAX) {
        return slv_fail_openssl(err, SLV_E_LIMIT, SLV_HINT(CONVERT_IT),
                                "the key's encryption is beyond the limit of %d PBKDF2 iterations",
                                ITERATIONS_MAX);
    }
    return SLV_OK;
}

static slv_status check_scrypt(const SCRYPT_PARAMS *scrypt, slv_error *err)
{
    uint64_t lanes = cost_of(scrypt->parallelizationParameter);
    /* With no output, this only checks the costs against OpenSSL's cap on memory. */
    if (lanes > SCRYPT_LANES_MAX ||
        !EVP_PBE_scrypt(NULL, 0, NULL, 0, cost_of(scrypt->costParameter),
                        cost_of(scrypt->blockSize), lanes, 0, NULL, 0)) {
        return slv_fail_openssl(
            err, SLV_E_LIMIT, SLV_HINT(CONVERT_IT),
            "the key's encryption is beyond scrypt's limits of 32 MiB and p = %d",
            SCRYPT_LANES_MAX);
    }
    return SLV_OK;
}

static bool has_cipher(const X509_ALGOR *algorithm)
{
    EVP_CIPHER *cipher =
        EVP_CIPHER_fetch(NULL, OBJ_nid2sn(OBJ_obj2nid(algorithm->algorithm)), NULL);
    bool found = cipher != NULL;
    EVP_CIPHER_free(cipher);
    return found;
}

/* Finds every reason but the passphrase for which decryption could fail or take too long. */
static slv_status check_encryption(const X509_ALGOR *algorithm, slv_error *err)
{
    SLV_AUTO(PBE2PARAM_freep)
    PBE2PARAM *pbes2 = parameters_of(algorithm, NID_pbes2, ASN1_ITEM_rptr(PBE2PARAM));
    if (pbes2 && has_cipher(pbes2->encryption)) {
        SLV_AUTO(PBKDF2PARAM_freep)
        PBKDF2PARAM *pbkdf2 =
            parameters_of(pbes2->keyfunc, NID_id_pbkdf2, ASN1_ITEM_rptr(PBKDF2PARAM));
        if (pbkdf2) {
            return check_pbkdf2(pbkdf2, err);
        }
        SLV_AUTO(SCRYPT_PARAMS_freep)
        SCRYPT_PARAMS *scrypt =
            parameters_of(pbes2->keyfunc, NID_id_scrypt, ASN1_ITEM_rptr(SCRYPT_PARAMS));
        if (scrypt) {
            return check_scrypt(scrypt, err);
        }
    }
    return slv_fail_openssl(err, SLV_E_UNSUPPORTED, SLV_HINT(CONVERT_IT),
                            "the key's encryption is obsolete or unknown");
}

static slv_status decrypt(const X509_ALGOR *algorithm, const ASN1_OCTET_STRING *ciphertext,
                          slv_view passphrase, slv_writer *plain, slv_error *err)
{
    uint8_t *der = NULL;
    int len = 0;
    if (PKCS12_pbe_crypt(algorithm, (const char *)passphrase.data, (int)passphrase.len,
                         ASN1_STRING_get0_data(ciphertext), ASN1_STRING_length(ciphertext), &der,
                         &len, 0)) {
        /* CBC has no tag, and one wrong passphrase in 256 gives good padding. */
        slv_view bytes = SLV_VIEW(der, (size_t)len);
        slv_view content;
        bool opened = slv_der_unwrap(bytes, SLV_DER_SEQUENCE, "the key", &content, NULL) == SLV_OK;
        slv_writer_lock(plain);
        slv_write(plain, opened ? bytes : SLV_EMPTY);
        OPENSSL_clear_free(der, (size_t)len);
        if (opened) {
            return slv_writer_check(plain, err);
        }
    } else if (slv_openssl_lacked_memory()) {
        return slv_fail_scrypt_memory(err);
    }
    return slv_fail_openssl(err, SLV_E_UNAUTHENTICATED, SLV_NO_HINT,
                            "the passphrase is wrong, or the key is damaged");
}

slv_status slv_pkcs8_decrypt(slv_view der, slv_view passphrase, slv_writer *plain, slv_error *err)
{
    const uint8_t *at = der.data;
    SLV_AUTO(X509_SIG_freep) X509_SIG *encrypted = d2i_X509_SIG(NULL, &at, (long)der.len);
    if (!encrypted) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "the encrypted key is malformed");
    }
    const X509_ALGOR *algorithm;
    const ASN1_OCTET_STRING *ciphertext;
    X509_SIG_get0(encrypted, &algorithm, &ciphertext);
    SLV_TRY(check_encryption(algorithm, err));
    if (!passphrase.len) {
        return slv_fail(err, SLV_E_UNAUTHENTICATED, SLV_NO_HINT,
                        "the key is encrypted, and no passphrase was given");
    }
    SLV_TRY(check_length(passphrase, err));
    return decrypt(algorithm, ciphertext, passphrase, plain, err);
}
