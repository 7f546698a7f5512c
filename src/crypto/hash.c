#include "crypto/hash.h"

#include <limits.h>
#include <pthread.h>

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "crypto/openssl.h"

static const struct {
    const char *name;
    size_t bytes;
} kinds[] = {
    [SLV_SHA224] = {"SHA2-224", 28},        [SLV_SHA256] = {"SHA2-256", 32},
    [SLV_SHA384] = {"SHA2-384", 48},        [SLV_SHA512] = {"SHA2-512", 64},
    [SLV_SHA3_224] = {"SHA3-224", 28},      [SLV_SHA3_256] = {"SHA3-256", 32},
    [SLV_SHA3_384] = {"SHA3-384", 48},      [SLV_SHA3_512] = {"SHA3-512", 64},
    [SLV_SHAKE256_512] = {"SHAKE-256", 64},
};

size_t slv_hash_bytes(slv_hash_kind kind)
{
    return kinds[kind].bytes;
}

/* Fetched once: EVP_sha256() and its kin look the algorithm up again, under a lock, at each use. */
static EVP_MD *algorithms[SLV_COUNT(kinds)];

static void fetch_algorithms(void)
{
    for (size_t i = 0; i < SLV_COUNT(kinds); i++) {
        algorithms[i] = EVP_MD_fetch(NULL, kinds[i].name, NULL);
    }
}

static const EVP_MD *algorithm_of(slv_hash_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch_algorithms);
    return algorithms[kind];
}

static slv_status fail_hashing(slv_error *err)
{
    return slv_fail_openssl_call(err, "compute a hash");
}

void slv_hash_start(slv_hash *hash, slv_hash_kind kind)
{
    if (!hash->context) {
        hash->context = EVP_MD_CTX_new();
    }
    const EVP_MD *algorithm = algorithm_of(kind);
    hash->failed =
        !hash->context || !algorithm || !EVP_DigestInit_ex(hash->context, algorithm, NULL);
}

void slv_hash_add(slv_hash *hash, slv_view bytes)
{
    hash->failed = hash->failed || !EVP_DigestUpdate(hash->context, bytes.data, bytes.len);
}

void slv_hash_add_prefixed(slv_hash *hash, slv_view bytes)
{
    const uint8_t len[] = {(uint8_t)(bytes.len >> 24), (uint8_t)(bytes.len >> 16),
                           (uint8_t)(bytes.len >> 8), (uint8_t)bytes.len};
    hash->failed |= bytes.len > UINT32_MAX;
    slv_hash_add(hash, SLV_VIEW_OF(len));
    slv_hash_add(hash, bytes);
}

static bool finish(EVP_MD_CTX *context, uint8_t *digest)
{
    return EVP_MD_CTX_get0_md(context) == algorithms[SLV_SHAKE256_512]
               ? EVP_DigestFinalXOF(context, digest, SLV_SHA512_BYTES)
               : EVP_DigestFinal_ex(context, digest, NULL);
}

slv_status slv_hash_finish(slv_hash *hash, uint8_t *digest, slv_error *err)
{
    if (hash->failed || !finish(hash->context, digest)) {
        return fail_hashing(err);
    }
    return SLV_OK;
}

void slv_hash_clear(slv_hash *hash)
{
    EVP_MD_CTX_free(hash->context);
    *hash = (slv_hash){0};
}

slv_status slv_hash_once(slv_hash_kind kind, slv_view bytes, uint8_t *digest, slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, kind);
    slv_hash_add(&hash, bytes);
    return slv_hash_finish(&hash, digest, err);
}

slv_status slv_hmac(slv_hash_kind kind, slv_view key, slv_view message, uint8_t *mac,
                    slv_error *err)
{
    const EVP_MD *algorithm = algorithm_of(kind);
    if (!algorithm || key.len > INT_MAX ||
        !HMAC(algorithm, key.data, (int)key.len, message.data, message.len, mac, NULL)) {
        return fail_hashing(err);
    }
    return SLV_OK;
}
