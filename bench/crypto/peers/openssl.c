/* OpenSSL 3.5 or later: its ML-DSA, and its ECDSA P-256 as the classical baseline. */
#include <openssl/core_names.h>
#include <openssl/crypto.h>

#include "bench/crypto/peers/evp.h"

#define P256_SCALAR_BYTES 32

static const char *version(void)
{
    return OpenSSL_version(OPENSSL_VERSION_STRING);
}

static void *mldsa_generate(bench_set set)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, bench_set_name(set), NULL);
    EVP_PKEY *key = NULL;
    bool ok = ctx && EVP_PKEY_keygen_init(ctx) == 1 && EVP_PKEY_keygen(ctx, &key) == 1;
    EVP_PKEY_CTX_free(ctx);
    return ok ? key : NULL;
}

static void *mldsa_read_private(bench_set set, const bench_bytes *key)
{
    return EVP_PKEY_new_raw_private_key_ex(NULL, bench_set_name(set), NULL, key->data, key->len);
}

static void *mldsa_read_public(bench_set set, const bench_bytes *key)
{
    return EVP_PKEY_new_raw_public_key_ex(NULL, bench_set_name(set), NULL, key->data, key->len);
}

static const bench_library mldsa = {
    .name = "OpenSSL",
    .version = version,
    .slow = true,
    .generate = mldsa_generate,
    .write = evp_write_raw,
    .read_private = mldsa_read_private,
    .read_public = mldsa_read_public,
    .sign = evp_sign,
    .verify = evp_verify,
    .release = evp_release,
};

static void *ecdsa_generate(bench_set set)
{
    (void)set;
    return EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
}

/* A bare scalar and a bare point: OpenSSL's DER decoders would take longer than the signature. */
static bool ecdsa_write(void *key, bench_bytes *private_key, bench_bytes *public_key)
{
    OSSL_PARAM params[] = {
        OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, private_key->data, P256_SCALAR_BYTES),
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, public_key->data, sizeof public_key->data),
        OSSL_PARAM_END,
    };
    bool ok = EVP_PKEY_get_params(key, params) == 1;
    private_key->len = params[0].return_size;
    public_key->len = params[1].return_size;
    return ok;
}

static void *ecdsa_read(int selection, OSSL_PARAM value)
{
    char group[] = "prime256v1";
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, group, sizeof group - 1),
        value,
        OSSL_PARAM_END,
    };
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, "EC", NULL);
    EVP_PKEY *key = NULL;
    bool ok = ctx && EVP_PKEY_fromdata_init(ctx) == 1 &&
              EVP_PKEY_fromdata(ctx, &key, selection, params) == 1;
    EVP_PKEY_CTX_free(ctx);
    return ok ? key : NULL;
}

static void *ecdsa_read_private(bench_set set, const bench_bytes *key)
{
    (void)set;
    OSSL_PARAM scalar = OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, (void *)key->data, key->len);
    return ecdsa_read(EVP_PKEY_KEYPAIR, scalar);
}

static void *ecdsa_read_public(bench_set set, const bench_bytes *key)
{
    (void)set;
    OSSL_PARAM point =
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)key->data, key->len);
    return ecdsa_read(EVP_PKEY_PUBLIC_KEY, point);
}

static const bench_library ecdsa = {
    .name = "ECDSA P-256",
    .version = version,
    .classical = true,
    .generate = ecdsa_generate,
    .write = ecdsa_write,
    .read_private = ecdsa_read_private,
    .read_public = ecdsa_read_public,
    .sign = evp_sign,
    .verify = evp_verify,
    .release = evp_release,
};

const bench_library *const bench_libraries[] = {&mldsa, &ecdsa, NULL};
