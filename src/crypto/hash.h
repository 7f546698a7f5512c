/* SHA-2, SHA-3 and SHAKE, from OpenSSL. */
#ifndef SLV_CRYPTO_HASH_H
#define SLV_CRYPTO_HASH_H

#include <openssl/types.h>

#include "base/bytes.h"

#define SLV_SHA256_BYTES 32
#define SLV_SHA384_BYTES 48
#define SLV_SHA512_BYTES 64

typedef enum slv_hash_kind {
    SLV_SHA256,
    SLV_SHA384,
    SLV_SHA512,
    SLV_SHAKE256_512, /* the first 64 bytes */
    /* The rest are only for callers who ask for them by name. */
    SLV_SHA224,
    SLV_SHA3_224,
    SLV_SHA3_256,
    SLV_SHA3_384,
    SLV_SHA3_512,
} slv_hash_kind;

size_t slv_hash_bytes(slv_hash_kind kind);

/* Like a writer, a hash remembers a failure, and reports it when it is finished. */
typedef struct slv_hash {
    EVP_MD_CTX *context;
    bool failed;
} slv_hash;

/* `hash` is zeroed or was used before. */
void slv_hash_start(slv_hash *hash, slv_hash_kind kind);
void slv_hash_add(slv_hash *hash, slv_view bytes);
/* Adds LP(bytes): their length in four big-endian bytes, then the bytes. */
void slv_hash_add_prefixed(slv_hash *hash, slv_view bytes);
SLV_MUST_CHECK slv_status slv_hash_finish(slv_hash *hash, uint8_t *digest, slv_error *err);
void slv_hash_clear(slv_hash *hash);

SLV_MUST_CHECK slv_status slv_hash_once(slv_hash_kind kind, slv_view bytes, uint8_t *digest,
                                        slv_error *err);
SLV_MUST_CHECK slv_status slv_hmac(slv_hash_kind kind, slv_view key, slv_view message, uint8_t *mac,
                                   slv_error *err);

#endif
