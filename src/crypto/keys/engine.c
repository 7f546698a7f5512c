#include "crypto/keys/engine.h"

#include <stdatomic.h>

#include "crypto/keys/self_test.h"
#include "crypto/mldsa/backend.h"

static slv_status choose(const slv_engine **engine, const char **name, slv_error *err)
{
    if (slv_backend_is_openssl()) {
        *name = "openssl";
        return slv_engine_openssl(engine, err);
    }
    *engine = &slv_engine_own;
    return slv_mldsa_backend_name(name, err);
}

slv_status slv_key_backend_name(const char **name, slv_error *err)
{
    const slv_engine *engine;
    return choose(&engine, name, err);
}

/* Threads that get here together each run the test, so none needs a lock. Only a pass is
 * remembered: a back end that fails is tested, and refused, for every key. */
static slv_status test_once(const slv_engine *engine, const char *name,
                            const slv_mldsa_params *params, slv_error *err)
{
    static _Atomic(const char *) passed_by_k[SLV_K_MAX + 1]; /* k tells the sets apart */
    if (atomic_load(&passed_by_k[params->k]) != name) {
        SLV_TRY_IN(slv_self_test(engine, params, err), err, "%s on the %s back end", params->name,
                   name);
        atomic_store(&passed_by_k[params->k], name);
    }
    return SLV_OK;
}

static slv_status choose_tested(const slv_mldsa_params *params, const slv_engine **engine,
                                slv_error *err)
{
    const char *name;
    SLV_TRY(choose(engine, &name, err));
    return test_once(*engine, name, params, err);
}

slv_status slv_engine_load(const slv_mldsa_params *params, slv_key_source source, slv_view bytes,
                           slv_engine_key **key, slv_error *err)
{
    const slv_engine *engine;
    SLV_TRY(choose_tested(params, &engine, err));
    return engine->load(params, source, bytes, key, err);
}

slv_status slv_engine_pk_from_seed(const slv_mldsa_params *params, const uint8_t *seed, uint8_t *pk,
                                   slv_error *err)
{
    const slv_engine *engine;
    SLV_TRY(choose_tested(params, &engine, err));
    if (engine->pk_from_seed) {
        return engine->pk_from_seed(params, seed, pk, err);
    }
    SLV_AUTO(slv_engine_key_freep) slv_engine_key *key = NULL;
    SLV_TRY(engine->load(params, SLV_FROM_SEED, SLV_VIEW(seed, SLV_MLDSA_SEED_BYTES), &key, err));
    memcpy(pk, key->pk.data, key->pk.len);
    return SLV_OK;
}

void slv_engine_key_free(slv_engine_key *key)
{
    if (key) {
        key->engine->release(key);
    }
}

void slv_engine_mu_clear(slv_engine_mu *hash)
{
    slv_hash_clear(&hash->openssl);
}
