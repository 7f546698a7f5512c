/* Whose ML-DSA a key uses: Selvage's own, or OpenSSL's. For src/crypto alone. */
#ifndef SLV_CRYPTO_KEYS_ENGINE_H
#define SLV_CRYPTO_KEYS_ENGINE_H

#include "crypto/hash.h"
#include "crypto/keys/key.h"
#include "crypto/mldsa/mldsa.h"

typedef struct slv_engine slv_engine;

/* The start of every engine's key. The views last as long as the key. */
typedef struct slv_engine_key {
    const slv_engine *engine;
    const slv_mldsa_params *params;
    slv_view pk; /* pkEncode's bytes */
    slv_view sk; /* skEncode's, in locked memory; empty for a public key */
} slv_engine_key;

/* A mu in the making. Start from {0}, and end with slv_engine_mu_clear. */
typedef struct slv_engine_mu {
    slv_mldsa_mu own;
    slv_hash openssl;
} slv_engine_mu;

typedef enum slv_key_material {
    SLV_FROM_SEED,
    SLV_FROM_PRIVATE,
    SLV_FROM_PUBLIC,
} slv_key_material;

/* Each call keeps the contract of its counterpart in mldsa.h. The caller has checked the length of
 * a seed and of a context. */
struct slv_engine {
    slv_status (*load)(const slv_mldsa_params *params, slv_key_material source, slv_view bytes,
                       slv_engine_key **key, slv_error *err);
    void (*release)(slv_engine_key *key);
    slv_status (*mu_start)(slv_engine_mu *hash, const slv_engine_key *key, slv_view context,
                           slv_error *err);
    void (*mu_add)(slv_engine_mu *hash, slv_view bytes);
    slv_status (*mu_finish)(slv_engine_mu *hash, uint8_t *mu, slv_error *err);
    slv_status (*sign)(const slv_engine_key *key, const uint8_t *mu, slv_signing signing,
                       uint8_t *signature, slv_error *err);
    slv_status (*verify)(const slv_engine_key *key, const uint8_t *mu, slv_view signature,
                         slv_error *err);
    /* NULL where it would be no faster than `load`. */
    slv_status (*pk_from_seed)(const slv_mldsa_params *params, const uint8_t *seed, uint8_t *pk,
                               slv_error *err);
};

extern const slv_engine slv_engine_own;
/* The public half of a key of that engine. */
const slv_mldsa_public *slv_engine_own_public(const slv_engine_key *key);

/* SLV_E_USAGE when Selvage was built against an OpenSSL without ML-DSA. */
SLV_MUST_CHECK slv_status slv_engine_openssl(const slv_engine **engine, slv_error *err);

/* Makes a key on the back end that SELVAGE_BACKEND chooses, once that has passed its self-test. */
SLV_MUST_CHECK slv_status slv_engine_load(const slv_mldsa_params *params, slv_key_material source,
                                          slv_view bytes, slv_engine_key **key, slv_error *err);
/* Only the public key of a seed, on the same terms. */
SLV_MUST_CHECK slv_status slv_engine_pk_from_seed(const slv_mldsa_params *params,
                                                  const uint8_t *seed, uint8_t *pk, slv_error *err);
/* Accepts NULL. */
void slv_engine_key_free(slv_engine_key *key);
SLV_DEFINE_AUTO(slv_engine_key, slv_engine_key_free)

void slv_engine_mu_clear(slv_engine_mu *hash);

#endif
