#include "services/signer/store/data_key.h"

#include <inttypes.h>
#include <limits.h>

#include <openssl/evp.h>

#include "base/secret.h"
#include "crypto/hash.h"
#include "crypto/openssl.h"

#define NONCE_BYTES   12 /* random, which is safe for 2^32 messages: SP 800-38D, 8.3 */
#define GCM_TAG_BYTES 16
#define WRAP_BINDING  SLV_LITERAL("selvage data key v1")

/* The parameters come from a file, so they are capped: 1 GiB, and about a minute. */
#define SCRYPT_N_MAX      (INT64_C(1) << 20)
#define SCRYPT_R_MAX      8
#define SCRYPT_P_MAX      16
#define SCRYPT_MEMORY_MAX (UINT64_C(2) << 30)

typedef struct aes_key {
    uint8_t bytes[32];
} aes_key;

struct slv_data_key {
    aes_key encryption;
    uint8_t authentication[32];
};

SLV_DEFINE_AUTO(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

static void aes_key_wipe(aes_key *key)
{
    slv_wipe(key, sizeof(*key));
}

static bool start_gcm(EVP_CIPHER_CTX *gcm, const aes_key *key, const uint8_t *nonce,
                      slv_view binding, bool encrypt)
{
    int len;
    return gcm && EVP_CipherInit_ex2(gcm, EVP_aes_256_gcm(), key->bytes, nonce, encrypt, NULL) &&
           EVP_CipherUpdate(gcm, NULL, &len, binding.data, (int)binding.len);
}

/* Writes nonce, ciphertext and tag. */
static slv_status gcm_encrypt(const aes_key *key, slv_view binding, slv_view plain, slv_writer *out,
                              slv_error *err)
{
    uint8_t nonce[NONCE_BYTES];
    uint8_t tag[GCM_TAG_BYTES];
    SLV_TRY(slv_random(nonce, sizeof(nonce), err));
    slv_write(out, SLV_VIEW_OF(nonce));
    uint8_t *body = slv_write_space(out, plain.len);
    SLV_TRY(slv_writer_check(out, err));

    SLV_AUTO(EVP_CIPHER_CTX_freep) EVP_CIPHER_CTX *gcm = EVP_CIPHER_CTX_new();
    int len;
    if (!start_gcm(gcm, key, nonce, binding, true) ||
        !EVP_CipherUpdate(gcm, body, &len, plain.data, (int)plain.len) ||
        !EVP_CipherFinal_ex(gcm, body, &len) ||
        EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_AEAD_GET_TAG, sizeof(tag), tag) != 1) {
        return slv_fail_openssl_call(err, "run AES-256-GCM");
    }
    slv_write(out, SLV_VIEW_OF(tag));
    return slv_writer_check(out, err);
}

static slv_status gcm_decrypt(const aes_key *key, slv_view binding, slv_view encrypted,
                              slv_writer *out, slv_error *err)
{
    if (encrypted.len <= NONCE_BYTES + GCM_TAG_BYTES || encrypted.len > INT_MAX) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "a ciphertext has an impossible length");
    }
    slv_view rest = slv_view_skip(encrypted, NONCE_BYTES);
    slv_view body = slv_view_head(rest, rest.len - GCM_TAG_BYTES);
    uint8_t tag[GCM_TAG_BYTES];
    memcpy(tag, slv_view_skip(rest, body.len).data, sizeof(tag));
    slv_writer_lock(out);
    uint8_t *plain = slv_write_space(out, body.len);
    SLV_TRY(slv_writer_check(out, err));

    SLV_AUTO(EVP_CIPHER_CTX_freep) EVP_CIPHER_CTX *gcm = EVP_CIPHER_CTX_new();
    int len;
    if (!start_gcm(gcm, key, encrypted.data, binding, false) ||
        !EVP_CipherUpdate(gcm, plain, &len, body.data, (int)body.len) ||
        EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_AEAD_SET_TAG, sizeof(tag), tag) != 1) {
        return slv_fail_openssl_call(err, "run AES-256-GCM");
    }
    if (!EVP_CipherFinal_ex(gcm, plain, &len)) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT, "a ciphertext does not decrypt");
    }
    return SLV_OK;
}

static slv_status derive(slv_view secret, const slv_scrypt *scrypt, aes_key *key, slv_error *err)
{
    if (scrypt->n < 2 || scrypt->n > SCRYPT_N_MAX || (scrypt->n & (scrypt->n - 1)) ||
        scrypt->r < 1 || scrypt->r > SCRYPT_R_MAX || scrypt->p < 1 || scrypt->p > SCRYPT_P_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("restore a backup"),
                        "the scrypt parameters are out of range; the limits are N = %" PRId64
                        ", r = %d and p = %d",
                        SCRYPT_N_MAX, SCRYPT_R_MAX, SCRYPT_P_MAX);
    }
    if (!EVP_PBE_scrypt((const char *)secret.data, secret.len, scrypt->salt.data, scrypt->salt.len,
                        (uint64_t)scrypt->n, (uint64_t)scrypt->r, (uint64_t)scrypt->p,
                        SCRYPT_MEMORY_MAX, key->bytes, sizeof(key->bytes))) {
        return slv_openssl_lacked_memory() ? slv_fail_scrypt_memory(err)
                                           : slv_fail_openssl_call(err, "run scrypt");
    }
    return SLV_OK;
}

slv_status slv_data_key_generate(slv_data_key **key, slv_error *err)
{
    SLV_AUTO(slv_data_key_freep) slv_data_key *made = slv_secret_alloc(sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_random(made, sizeof(*made), err));
    *key = SLV_TAKE(made);
    return SLV_OK;
}

void slv_data_key_free(slv_data_key *key)
{
    slv_secret_free(key, sizeof(*key));
}

slv_status slv_data_key_wrap(const slv_data_key *key, slv_view secret, const slv_scrypt *scrypt,
                             slv_writer *wrapped, slv_error *err)
{
    SLV_AUTO(aes_key_wipe) aes_key wrapping = {0};
    SLV_TRY(derive(secret, scrypt, &wrapping, err));
    return gcm_encrypt(&wrapping, WRAP_BINDING, SLV_VIEW(key, sizeof(*key)), wrapped, err);
}

slv_status slv_data_key_unwrap(slv_view wrapped, slv_view secret, const slv_scrypt *scrypt,
                               slv_data_key **key, slv_error *err)
{
    if (wrapped.len != NONCE_BYTES + sizeof(**key) + GCM_TAG_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("restore a backup"),
                        "the wrapped data key has the wrong length");
    }
    SLV_AUTO(aes_key_wipe) aes_key wrapping = {0};
    SLV_TRY(derive(secret, scrypt, &wrapping, err));
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    SLV_TRY(gcm_decrypt(&wrapping, WRAP_BINDING, wrapped, &plain, err));
    *key = slv_secret_alloc(sizeof(**key));
    if (!*key) {
        return slv_fail_memory(err);
    }
    memcpy(*key, plain.data, sizeof(**key));
    return SLV_OK;
}

slv_status slv_data_key_encrypt(const slv_data_key *key, slv_view binding, slv_view plain,
                                slv_writer *encrypted, slv_error *err)
{
    return gcm_encrypt(&key->encryption, binding, plain, encrypted, err);
}

slv_status slv_data_key_decrypt(const slv_data_key *key, slv_view binding, slv_view encrypted,
                                slv_writer *plain, slv_error *err)
{
    return gcm_decrypt(&key->encryption, binding, encrypted, plain, err);
}

slv_status slv_data_key_tag(const slv_data_key *key, slv_view message,
                            uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err)
{
    return slv_hmac(SLV_SHA256, SLV_VIEW_OF(key->authentication), message, tag, err);
}
