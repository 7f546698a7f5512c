/* The life of a key. */
#include "crypto/keys/key_parts.h"

#include <stdatomic.h>
#include <stdlib.h>

#include <openssl/evp.h>

#include "base/secret.h"
#include "crypto/encoding/spki.h"
#include "crypto/hash.h"
#include "crypto/keys/ecdsa.h"

static atomic_size_t expanded_public_keys;

size_t slv_key_expanded_count(void)
{
    return expanded_public_keys;
}

void slv_key_shrink(slv_key *key)
{
    if (key->mldsa && !key->mldsa->sk.len) {
        slv_engine_key_free(atomic_exchange(&key->mldsa, NULL));
        expanded_public_keys--;
    }
}

slv_status slv_key_new(const slv_scheme *scheme, slv_key **key, slv_error *err)
{
    *key = calloc(1, sizeof **key);
    if (!*key) {
        return slv_fail_memory(err);
    }
    (*key)->scheme = scheme;
    return SLV_OK;
}

void slv_key_free(slv_key *key)
{
    if (key) {
        slv_key_shrink(key);
        slv_secret_free(key->seed, SLV_MLDSA_SEED_BYTES);
        slv_engine_key_free(key->mldsa);
        EVP_PKEY_free(key->ecdsa);
        slv_writer_clear(&key->public_der);
        free(key);
    }
}

static slv_status load_private(slv_key *key, slv_key_material source, slv_view bytes,
                               slv_error *err)
{
    slv_engine_key *half = NULL;
    SLV_TRY(slv_engine_load(key->scheme->mldsa, source, bytes, &half, err));
    key->mldsa = half;
    return SLV_OK;
}

slv_status slv_key_set_expanded(slv_key *key, slv_view sk, slv_error *err)
{
    return load_private(key, SLV_FROM_PRIVATE, sk, err);
}

slv_status slv_key_set_seed(slv_key *key, slv_view seed, slv_error *err)
{
    if (seed.len != SLV_MLDSA_SEED_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the seed is %zu bytes and must be %d",
                        seed.len, SLV_MLDSA_SEED_BYTES);
    }
    key->seed = slv_secret_alloc(SLV_MLDSA_SEED_BYTES);
    if (!key->seed) {
        return slv_fail_memory(err);
    }
    memcpy(key->seed, seed.data, seed.len);
    return load_private(key, SLV_FROM_SEED, seed, err);
}

slv_status slv_key_finish_public(slv_key **draft, slv_view mldsa_pk, slv_key **key, slv_error *err)
{
    slv_key *made = *draft;
    SLV_AUTO(slv_writer_clear) slv_writer raw = {0};
    slv_write(&raw, mldsa_pk);
    if (made->ecdsa) {
        slv_ecdsa_write_point(&raw, made->ecdsa);
    }
    SLV_TRY(slv_writer_check(&raw, err));
    slv_spki_write(&made->public_der, made->scheme, slv_writer_view(&raw));
    SLV_TRY(slv_writer_check(&made->public_der, err));

    slv_view der = slv_key_public_der(made);
    made->public_raw = slv_view_skip(der, der.len - raw.len);
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, der, hash, err));
    memcpy(made->id, hash, sizeof made->id);
    *key = SLV_TAKE(*draft);
    return SLV_OK;
}

slv_status slv_key_finish_private(slv_key **draft, slv_key **key, slv_error *err)
{
    const slv_engine_key *mldsa = (*draft)->mldsa;
    slv_view pk = mldsa ? mldsa->pk : SLV_EMPTY;
    (*draft)->is_private = true;
    return slv_key_finish_public(draft, pk, key, err);
}

/* A new key is most often only stored, so it is not expanded until it is used. */
static slv_status draw_seed(slv_key *key, uint8_t *pk, slv_error *err)
{
    key->seed = slv_secret_alloc(SLV_MLDSA_SEED_BYTES);
    if (!key->seed) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_random(key->seed, SLV_MLDSA_SEED_BYTES, err));
    return slv_engine_pk_from_seed(key->scheme->mldsa, key->seed, pk, err);
}

slv_status slv_key_generate(slv_algorithm algorithm, slv_key **key, slv_error *err)
{
    const slv_scheme *scheme = slv_scheme_of(algorithm);
    if (!scheme) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_NO_HINT, "unknown algorithm %d",
                        (int)algorithm);
    }
    SLV_AUTO(slv_key_freep) slv_key *draft = NULL;
    SLV_TRY(slv_key_new(scheme, &draft, err));
    uint8_t pk[SLV_MLDSA_PUBLIC_MAX_BYTES];
    if (scheme->mldsa) {
        SLV_TRY(draw_seed(draft, pk, err));
    }
    if (scheme->ecdsa) {
        SLV_TRY(slv_ecdsa_generate(&draft->ecdsa, err));
    }
    draft->is_private = true;
    slv_view mldsa_pk = scheme->mldsa ? SLV_VIEW(pk, scheme->mldsa->public_bytes) : SLV_EMPTY;
    return slv_key_finish_public(&draft, mldsa_pk, key, err);
}

slv_status slv_key_mldsa(const slv_key *key, const slv_engine_key **half, slv_error *err)
{
    *half = atomic_load(&key->mldsa);
    if (*half) {
        return SLV_OK;
    }
    const slv_mldsa_params *params = key->scheme->mldsa;
    slv_view bytes = key->seed ? SLV_VIEW(key->seed, SLV_MLDSA_SEED_BYTES)
                               : slv_view_head(key->public_raw, params->public_bytes);
    slv_engine_key *ours = NULL;
    SLV_TRY(
        slv_engine_load(params, key->seed ? SLV_FROM_SEED : SLV_FROM_PUBLIC, bytes, &ours, err));
    /* Threads that get here together make equal copies. The first is kept, so none needs a lock,
     * and no caller can tell that the key has changed. */
    slv_engine_key *first = NULL;
    if (atomic_compare_exchange_strong(&((slv_key *)key)->mldsa, &first, ours)) {
        *half = ours;
        expanded_public_keys += !ours->sk.len;
    } else {
        slv_engine_key_free(ours);
        *half = first;
    }
    return SLV_OK;
}

slv_status slv_key_require_private(const slv_key *key, slv_error *err)
{
    if (!key->is_private) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("use the private key"), "this is a public key");
    }
    return SLV_OK;
}

slv_algorithm slv_key_algorithm(const slv_key *key)
{
    return key->scheme->algorithm;
}

bool slv_key_is_private(const slv_key *key)
{
    return key->is_private;
}

slv_view slv_key_public_der(const slv_key *key)
{
    return slv_writer_view(&key->public_der);
}

slv_view slv_key_public_raw(const slv_key *key)
{
    return key->public_raw;
}

slv_view slv_key_id(const slv_key *key)
{
    return SLV_VIEW_OF(key->id);
}
