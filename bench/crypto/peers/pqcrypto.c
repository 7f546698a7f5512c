/* pqcrypto-mldsa: PQClean's AVX2 code, called by name, so that no slower code can stand in. */
#include <stdlib.h>
#include <string.h>

#include "bench/crypto/library.h"

/* The crate installs no headers. These are the types of the three calls in its api.h. */
typedef int keypair_call(uint8_t *pk, uint8_t *sk);
typedef int sign_call(uint8_t *signature, size_t *signature_len, const uint8_t *message,
                      size_t message_len, const uint8_t *context, size_t context_len,
                      const uint8_t *sk);
typedef int verify_call(const uint8_t *signature, size_t signature_len, const uint8_t *message,
                        size_t message_len, const uint8_t *context, size_t context_len,
                        const uint8_t *pk);

#define CALL(set, name) PQCLEAN_MLDSA##set##_AVX2_crypto_sign_##name

keypair_call CALL(44, keypair), CALL(65, keypair), CALL(87, keypair);
sign_call CALL(44, signature_ctx), CALL(65, signature_ctx), CALL(87, signature_ctx);
verify_call CALL(44, verify_ctx), CALL(65, verify_ctx), CALL(87, verify_ctx);

typedef struct scheme {
    size_t public_bytes; /* FIPS 204, Table 2 */
    size_t private_bytes;
    keypair_call *keypair;
    sign_call *sign;
    verify_call *verify;
} scheme;

static const scheme schemes[BENCH_SETS] = {
    {1312, 2560, CALL(44, keypair), CALL(44, signature_ctx), CALL(44, verify_ctx)},
    {1952, 4032, CALL(65, keypair), CALL(65, signature_ctx), CALL(65, verify_ctx)},
    {2592, 4896, CALL(87, keypair), CALL(87, signature_ctx), CALL(87, verify_ctx)},
};

/* The library works on encoded keys, so reading one only borrows its bytes. */
typedef struct key_pair {
    const scheme *scheme;
    const uint8_t *pk;
    const uint8_t *sk;
    uint8_t generated[];
} key_pair;

static const char *version(void)
{
    return CRATE_VERSION " (avx2)";
}

static void *generate(bench_set set)
{
    const scheme *chosen = &schemes[set];
    key_pair *pair = malloc(sizeof *pair + chosen->public_bytes + chosen->private_bytes);
    if (!pair || chosen->keypair(pair->generated, pair->generated + chosen->public_bytes) != 0) {
        free(pair);
        return NULL;
    }
    pair->scheme = chosen;
    pair->pk = pair->generated;
    pair->sk = pair->generated + chosen->public_bytes;
    return pair;
}

static bool write_key(void *key, bench_bytes *private_key, bench_bytes *public_key)
{
    const key_pair *pair = key;
    private_key->len = pair->scheme->private_bytes;
    memcpy(private_key->data, pair->sk, private_key->len);
    public_key->len = pair->scheme->public_bytes;
    memcpy(public_key->data, pair->pk, public_key->len);
    return true;
}

static void *borrow(bench_set set, const uint8_t *pk, const uint8_t *sk)
{
    key_pair *pair = malloc(sizeof *pair);
    if (pair) {
        *pair = (key_pair){.scheme = &schemes[set], .pk = pk, .sk = sk};
    }
    return pair;
}

static void *read_private(bench_set set, const bench_bytes *private_key)
{
    return borrow(set, NULL, private_key->data);
}

static void *read_public(bench_set set, const bench_bytes *public_key)
{
    return borrow(set, public_key->data, NULL);
}

static bool sign(void *key, const bench_bytes *message, bench_bytes *signature)
{
    const key_pair *pair = key;
    return pair->scheme->sign(signature->data, &signature->len, message->data, message->len, NULL,
                              0, pair->sk) == 0;
}

static bool verify(void *key, const bench_bytes *message, const bench_bytes *signature)
{
    const key_pair *pair = key;
    return pair->scheme->verify(signature->data, signature->len, message->data, message->len, NULL,
                                0, pair->pk) == 0;
}

static const bench_library pqcrypto = {
    .name = "pqcrypto-mldsa",
    .version = version,
    .generate = generate,
    .write = write_key,
    .read_private = read_private,
    .read_public = read_public,
    .sign = sign,
    .verify = verify,
    .release = free,
};

const bench_library *const bench_libraries[] = {&pqcrypto, NULL};
