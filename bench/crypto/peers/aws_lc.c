/* aws-lc-sys, in its default build: outside FIPS mode, so a new key gets no pairwise test. */
#include <openssl/crypto.h>
#include <openssl/objects.h>

#include "bench/crypto/peers/evp.h"

/* Until the peers are built, the linter reads this file against OpenSSL's headers. */
#ifndef OPENSSL_IS_AWSLC
enum {
    EVP_PKEY_PQDSA
};
int EVP_PKEY_CTX_pqdsa_set_params(EVP_PKEY_CTX *ctx, int nid);
EVP_PKEY *EVP_PKEY_pqdsa_new_raw_private_key(int nid, const uint8_t *in, size_t len);
EVP_PKEY *EVP_PKEY_pqdsa_new_raw_public_key(int nid, const uint8_t *in, size_t len);
#endif

static int nids[BENCH_SETS];

/* CRYPTO_library_init detects the processor, which is what turns the AVX2 code on. */
__attribute__((constructor)) static void start(void)
{
#ifdef OPENSSL_IS_AWSLC
    CRYPTO_library_init();
#endif
    for (bench_set set = 0; set < BENCH_SETS; set++) {
        nids[set] = OBJ_ln2nid(bench_set_name(set));
    }
}

static const char *version(void)
{
    return CRATE_VERSION;
}

static void *generate(bench_set set)
{
    EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_id(EVP_PKEY_PQDSA, NULL);
    EVP_PKEY *key = NULL;
    bool ok = ctx && EVP_PKEY_CTX_pqdsa_set_params(ctx, nids[set]) == 1 &&
              EVP_PKEY_keygen_init(ctx) == 1 && EVP_PKEY_keygen(ctx, &key) == 1;
    EVP_PKEY_CTX_free(ctx);
    return ok ? key : NULL;
}

static void *read_private(bench_set set, const bench_bytes *private_key)
{
    return EVP_PKEY_pqdsa_new_raw_private_key(nids[set], private_key->data, private_key->len);
}

static void *read_public(bench_set set, const bench_bytes *public_key)
{
    return EVP_PKEY_pqdsa_new_raw_public_key(nids[set], public_key->data, public_key->len);
}

static const bench_library aws_lc = {
    .name = "aws-lc-sys",
    .version = version,
    .generate = generate,
    .write = evp_write_raw,
    .read_private = read_private,
    .read_public = read_public,
    .sign = evp_sign,
    .verify = evp_verify,
    .release = evp_release,
};

const bench_library *const bench_libraries[] = {&aws_lc, NULL};
