/* The calls that are spelt the same in OpenSSL and AWS-LC. Each module compiles its own copy. */
#ifndef BENCH_CRYPTO_PEERS_EVP_H
#define BENCH_CRYPTO_PEERS_EVP_H

#include <openssl/evp.h>

#include "bench/crypto/library.h"

static inline bool evp_write_raw(void *key, bench_bytes *private_key, bench_bytes *public_key)
{
    private_key->len = sizeof private_key->data;
    public_key->len = sizeof public_key->data;
    return EVP_PKEY_get_raw_private_key(key, private_key->data, &private_key->len) == 1 &&
           EVP_PKEY_get_raw_public_key(key, public_key->data, &public_key->len) == 1;
}

/* With no digest named, ML-DSA takes the message itself and OpenSSL's ECDSA uses SHA-256. */
static inline bool evp_sign(void *key, const bench_bytes *message, bench_bytes *signature)
{
    EVP_MD_CTX *ctx = EVP_MD_CTX_new();
    signature->len = sizeof signature->data;
    bool ok =
        ctx && EVP_DigestSignInit(ctx, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestSign(ctx, signature->data, &signature->len, message->data, message->len) == 1;
    EVP_MD_CTX_free(ctx);
    return ok;
}

static inline bool evp_verify(void *key, const bench_bytes *message, const bench_bytes *signature)
{
    EVP_MD_CTX *ctx = EVP_MD_CTX_new();
    bool ok =
        ctx && EVP_DigestVerifyInit(ctx, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestVerify(ctx, signature->data, signature->len, message->data, message->len) == 1;
    EVP_MD_CTX_free(ctx);
    return ok;
}

static inline void evp_release(void *key)
{
    EVP_PKEY_free(key);
}

#endif
