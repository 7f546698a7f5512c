/* Selvage's own ML-DSA as an engine. */
#include <stdlib.h>

#include "base/secret.h"
#include "crypto/keys/engine.h"

typedef struct own_key {
    slv_engine_key base;
    slv_mldsa_private *private; /* one of these two is NULL */
    slv_mldsa_public *public;
} own_key;

const slv_mldsa_public *slv_engine_own_public(const slv_engine_key *key)
{
    const own_key *own = (const own_key *)key;
    return own->private ? slv_mldsa_private_public(own->private) : own->public;
}

static void release(slv_engine_key *key)
{
    own_key *own = (own_key *)key;
    slv_mldsa_private_free(own->private);
    slv_mldsa_public_free(own->public);
    free(own);
}

static slv_status expand(own_key *own, slv_key_material source, slv_view bytes, slv_error *err)
{
    const slv_mldsa_params *params = own->base.params;
    switch (source) {
    case SLV_FROM_SEED:
        return slv_mldsa_private_from_seed(params, bytes.data, &own->private, err);
    case SLV_FROM_PRIVATE:
        return slv_mldsa_private_decode(params, bytes, &own->private, err);
    default:
        return slv_mldsa_public_decode(params, bytes, &own->public, err);
    }
}

static slv_status load(const slv_mldsa_params *params, slv_key_material source, slv_view bytes,
                       slv_engine_key **key, slv_error *err)
{
    own_key *own = calloc(1, sizeof *own);
    if (!own) {
        return slv_fail_memory(err);
    }
    own->base = (slv_engine_key){.engine = &slv_engine_own, .params = params};
    SLV_AUTO(slv_engine_key_freep) slv_engine_key *made = &own->base;
    SLV_TRY(expand(own, source, bytes, err));
    made->pk = slv_mldsa_public_bytes(slv_engine_own_public(made));
    made->sk = own->private ? slv_mldsa_private_bytes(own->private) : SLV_EMPTY;
    *key = SLV_TAKE(made);
    return SLV_OK;
}

static slv_status mu_start(slv_engine_mu *hash, const slv_engine_key *key, slv_view context,
                           slv_error *err)
{
    return slv_mldsa_mu_start(&hash->own, slv_engine_own_public(key), context, err);
}

static void mu_add(slv_engine_mu *hash, slv_view bytes)
{
    slv_mldsa_mu_add(&hash->own, bytes);
}

static slv_status mu_finish(slv_engine_mu *hash, uint8_t *mu,
                            __attribute__((unused)) slv_error *err)
{
    slv_mldsa_mu_finish(&hash->own, mu);
    return SLV_OK;
}

static slv_status sign(const slv_engine_key *key, const uint8_t *mu, slv_signing signing,
                       uint8_t *signature, slv_error *err)
{
    uint8_t rnd[SLV_MLDSA_RND_BYTES] = {0};
    if (signing != SLV_DETERMINISTIC) {
        SLV_TRY(slv_random(rnd, sizeof rnd, err));
    }
    slv_mldsa_sign(((const own_key *)key)->private, mu, rnd, signature);
    slv_wipe(rnd, sizeof rnd);
    return SLV_OK;
}

static slv_status verify(const slv_engine_key *key, const uint8_t *mu, slv_view signature,
                         slv_error *err)
{
    return slv_mldsa_verify(slv_engine_own_public(key), mu, signature, err);
}

const slv_engine slv_engine_own = {
    load, release, mu_start, mu_add, mu_finish, sign, verify, slv_mldsa_pk_from_seed,
};
