/* SHA-256 of two public messages at once.
 *
 * Each of x86's SHA instructions waits for the one before it, so a second message rides along for
 * almost nothing. Hashing is most of an audit's work, and OpenSSL offers no call for this. Without
 * those instructions, OpenSSL hashes one and then the other. */
#ifndef SLV_CRYPTO_SHA256_PAIR_H
#define SLV_CRYPTO_SHA256_PAIR_H

#include "crypto/hash.h"

/* A message that comes in pieces, and then its hash. */
typedef struct slv_sha256_job {
    bool (*next)(void *pieces, slv_view *piece); /* false at the end */
    void *pieces;
    uint8_t hash[SLV_SHA256_BYTES];
} slv_sha256_job;

/* `count` is 1 or 2. */
SLV_MUST_CHECK slv_status slv_sha256_pair(slv_sha256_job *jobs, size_t count, slv_error *err);

#endif
