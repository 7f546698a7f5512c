/* ML-DSA (FIPS 204) with keys that are expanded once and used many times.
 *
 * No caller can see a key change, and any number of threads may use it at once. Nothing here
 * draws randomness: the caller gives the seed and `rnd`. Making a key chooses the back end, which
 * fails with SLV_E_USAGE when SELVAGE_BACKEND names one that is unknown or cannot run here. */
#ifndef SLV_CRYPTO_MLDSA_MLDSA_H
#define SLV_CRYPTO_MLDSA_MLDSA_H

#include "crypto/mldsa/shake.h"

#define SLV_MLDSA_SEED_BYTES          32
#define SLV_MLDSA_RND_BYTES           32
#define SLV_MLDSA_MU_BYTES            64
#define SLV_MLDSA_CONTEXT_MAX_BYTES   255
#define SLV_MLDSA_PUBLIC_MAX_BYTES    2592
#define SLV_MLDSA_PRIVATE_MAX_BYTES   4896
#define SLV_MLDSA_SIGNATURE_MAX_BYTES 4627

/* FIPS 204, Tables 1 and 2. */
typedef struct slv_mldsa_params {
    const char *name; /* "ml-dsa-65" */
    size_t public_bytes;
    size_t private_bytes;
    size_t signature_bytes;

    size_t k;
    size_t l;
    size_t tau;
    size_t omega;
    size_t c_tilde_bytes; /* lambda / 4 */
    int32_t eta;
    int32_t beta;
    int32_t gamma1;
    int32_t gamma2;
    unsigned s_bits; /* the packed width of a coefficient of s1 or s2, of z, and of w1 */
    unsigned z_bits;
    unsigned w1_bits;
} slv_mldsa_params;

extern const slv_mldsa_params slv_mldsa_44;
extern const slv_mldsa_params slv_mldsa_65;
extern const slv_mldsa_params slv_mldsa_87;

/* The back end that a key made now would use: "portable" or "avx2". */
SLV_MUST_CHECK slv_status slv_mldsa_backend_name(const char **name, slv_error *err);

typedef struct slv_mldsa_public slv_mldsa_public;
typedef struct slv_mldsa_private slv_mldsa_private;

/* Reads pkEncode's bytes. SLV_E_FORMAT for a wrong length. */
SLV_MUST_CHECK slv_status slv_mldsa_public_decode(const slv_mldsa_params *params, slv_view pk,
                                                  slv_mldsa_public **key, slv_error *err);
/* pkEncode's bytes. The view lasts as long as the key. */
slv_view slv_mldsa_public_bytes(const slv_mldsa_public *key);
/* Accepts NULL. */
void slv_mldsa_public_free(slv_mldsa_public *key);

/* Algorithm 6, ML-DSA.KeyGen_internal. The key does not keep the seed. */
SLV_MUST_CHECK slv_status slv_mldsa_private_from_seed(const slv_mldsa_params *params,
                                                      const uint8_t seed[SLV_MLDSA_SEED_BYTES],
                                                      slv_mldsa_private **key, slv_error *err);
/* Only the public key that the seed gives, as pkEncode's bytes. */
SLV_MUST_CHECK slv_status slv_mldsa_pk_from_seed(const slv_mldsa_params *params,
                                                 const uint8_t seed[SLV_MLDSA_SEED_BYTES],
                                                 uint8_t *pk, slv_error *err);
/* Reads skEncode's bytes and derives the public key. SLV_E_FORMAT for a wrong length, for s1 or s2
 * out of range, and for a t0 or tr that does not follow from the rest. */
SLV_MUST_CHECK slv_status slv_mldsa_private_decode(const slv_mldsa_params *params, slv_view sk,
                                                   slv_mldsa_private **key, slv_error *err);
/* skEncode's bytes, in locked memory. The view lasts as long as the key. */
slv_view slv_mldsa_private_bytes(const slv_mldsa_private *key);
/* The public half, which `key` owns. */
const slv_mldsa_public *slv_mldsa_private_public(const slv_mldsa_private *key);
/* Wipes and releases a key. Accepts NULL. */
void slv_mldsa_private_free(slv_mldsa_private *key);

SLV_DEFINE_AUTO(slv_mldsa_public, slv_mldsa_public_free)
SLV_DEFINE_AUTO(slv_mldsa_private, slv_mldsa_private_free)

/* Computes mu, the message representative, from a message of any size. Needs no release. */
typedef struct slv_mldsa_mu {
    slv_shake shake;
} slv_mldsa_mu;

/* Pure ML-DSA (Algorithms 2 and 3). SLV_E_LIMIT for a context beyond 255 bytes. */
SLV_MUST_CHECK slv_status slv_mldsa_mu_start(slv_mldsa_mu *hash, const slv_mldsa_public *key,
                                             slv_view context, slv_error *err);
/* The internal interface: what is added is M' itself. */
void slv_mldsa_mu_start_internal(slv_mldsa_mu *hash, const slv_mldsa_public *key);
void slv_mldsa_mu_add(slv_mldsa_mu *hash, slv_view bytes);
void slv_mldsa_mu_finish(slv_mldsa_mu *hash, uint8_t mu[SLV_MLDSA_MU_BYTES]);

/* Algorithm 7. Writes `signature_bytes` bytes. `rnd` is fresh randomness, or zeros for the
 * deterministic variant. Takes about 40 KiB of stack. */
void slv_mldsa_sign(const slv_mldsa_private *key, const uint8_t mu[SLV_MLDSA_MU_BYTES],
                    const uint8_t rnd[SLV_MLDSA_RND_BYTES], uint8_t *signature);

/* Algorithm 8. SLV_E_VERIFY for every signature that is not good, malformed ones included.
 * The first two calls with a decoded public key expand it, and can run out of memory. */
SLV_MUST_CHECK slv_status slv_mldsa_verify(const slv_mldsa_public *key,
                                           const uint8_t mu[SLV_MLDSA_MU_BYTES], slv_view signature,
                                           slv_error *err);

typedef struct slv_mldsa_claim {
    const slv_mldsa_public *key;
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    slv_view signature;
    slv_status status; /* set to what slv_mldsa_verify would return */
} slv_mldsa_claim;

#define SLV_MLDSA_BATCH 4

/* Verifies from 1 to SLV_MLDSA_BATCH signatures, of any keys, with their hashing side by side. */
void slv_mldsa_verify_batch(slv_mldsa_claim *claims, size_t count);

#endif
