#include "crypto/keys/engine.h"

#include <stdatomic.h>

#include "base/encoding.h"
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

/* The self-test that a back end passes before it gets its first key. It catches a wrong build or a
 * faulty processor, whose signatures could give a key away.
 *
 * The key from the seed 00 01 ... 1f signs "selvage" in the context "test". These are from
 * `openssl pkeyutl -sign -rawin -pkeyopt deterministic:1 -pkeyopt context-string:test | sha256sum`.
 * A signature depends on all of both keys, so it vouches for key generation too. */
static const char *known_answer(const slv_mldsa_params *params)
{
    if (params == &slv_mldsa_44) {
        return "560e2f26cdf2b3ee2fc40646f2e852e79d698f9b7cd3e79f0e8de0f6b6cc9f14";
    }
    if (params == &slv_mldsa_65) {
        return "301a2720938f5a72607b6cc9ff7ec9a78ad597f8a12ae4f711e6a328975e7ca6";
    }
    return "f62e1b322e0ee4ead8c21aebb3ed4263f93ed69b93a91557a67b3cac8096aa73";
}

static slv_status fail(const char *how, slv_error *err)
{
    return slv_fail(err, SLV_E_INTERNAL,
                    SLV_HINT("do not trust this build on this machine; try another compiler, or "
                             "SELVAGE_BACKEND=portable"),
                    "the self-test failed: %s", how);
}

static slv_status sign_example(const slv_engine_key *key, uint8_t *mu, uint8_t *signature,
                               slv_error *err)
{
    SLV_AUTO(slv_engine_mu_clear) slv_engine_mu hash = {0};
    SLV_TRY(key->engine->mu_start(&hash, key, SLV_LITERAL("test"), err));
    key->engine->mu_add(&hash, SLV_LITERAL("selvage"));
    SLV_TRY(key->engine->mu_finish(&hash, mu, err));
    return key->engine->sign(key, mu, SLV_DETERMINISTIC, signature, err);
}

static slv_status check_signature(const slv_mldsa_params *params, slv_view signature,
                                  slv_error *err)
{
    uint8_t digest[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, signature, digest, err));
    if (strcmp(slv_hex(SLV_VIEW_OF(digest)).text, known_answer(params)) != 0) {
        return fail("its signature is not the known answer", err);
    }
    return SLV_OK;
}

/* One key generation, one signature and two verifications. */
static slv_status self_test(const slv_engine *engine, const slv_mldsa_params *params,
                            slv_error *err)
{
    uint8_t seed[SLV_MLDSA_SEED_BYTES];
    for (size_t i = 0; i < sizeof seed; i++) {
        seed[i] = (uint8_t)i;
    }
    SLV_AUTO(slv_engine_key_freep) slv_engine_key *key = NULL;
    SLV_TRY(engine->load(params, SLV_FROM_SEED, SLV_VIEW_OF(seed), &key, err));

    uint8_t mu[SLV_MU_BYTES];
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    slv_view signature = SLV_VIEW(bytes, params->signature_bytes);
    SLV_TRY(sign_example(key, mu, bytes, err));
    SLV_TRY(check_signature(params, signature, err));
    if (engine->verify(key, mu, signature, NULL) != SLV_OK) {
        return fail("it refuses a good signature", err);
    }
    mu[0] ^= 1;
    if (engine->verify(key, mu, signature, NULL) != SLV_E_VERIFY) {
        return fail("it does not refuse a signature of another message", err);
    }
    return SLV_OK;
}

/* Threads that get here together each run the test, so none needs a lock. Only a pass is
 * remembered: a back end that fails is tested, and refused, for every key. */
static slv_status test_once(const slv_engine *engine, const char *name,
                            const slv_mldsa_params *params, slv_error *err)
{
    static _Atomic(const char *) passed_by_k[SLV_K_MAX + 1]; /* k tells the sets apart */
    if (atomic_load(&passed_by_k[params->k]) != name) {
        SLV_TRY_IN(self_test(engine, params, err), err, "%s on the %s back end", params->name,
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

slv_status slv_engine_load(const slv_mldsa_params *params, slv_key_material source, slv_view bytes,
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
