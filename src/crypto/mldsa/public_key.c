#include <stdlib.h>

#include "crypto/mldsa/keys.h"

slv_status slv_mldsa_public_new(const slv_mldsa_params *params, const slv_backend *backend,
                                slv_mldsa_public **key, slv_error *err)
{
    *key = calloc(1, sizeof **key);
    if (!*key) {
        return slv_fail_memory(err);
    }
    (*key)->params = params;
    (*key)->backend = backend;
    return SLV_OK;
}

void slv_mldsa_public_hash(slv_mldsa_public *key)
{
    slv_view pk = slv_mldsa_public_bytes(key);
    slv_shake256(key->backend->keccak, &pk, 1, key->tr, sizeof key->tr);
}

/* New pages for a matrix cost more than expanding it, and are wasted on a key that is used once.
 * So the first use gives its memory back, for the next key, and the second keeps it. */
slv_status slv_mldsa_public_matrix(const slv_mldsa_public *key, const slv_matrix **matrix,
                                   slv_matrix **temporary, slv_error *err)
{
    *matrix = atomic_load(&key->matrix);
    if (*matrix) {
        return SLV_OK;
    }
    slv_matrix *made = NULL;
    SLV_TRY(slv_matrix_new(key->params, key->backend, key->pk, &made, err));
    slv_matrix_set_t1(made, key->pk);
    *matrix = made;

    /* Threads that get here together make equal copies, of which one is kept. */
    slv_mldsa_public *shared = (slv_mldsa_public *)key;
    slv_matrix *none = NULL;
    bool kept = atomic_exchange(&shared->used, true) &&
                atomic_compare_exchange_strong(&shared->matrix, &none, made);
    *temporary = kept ? NULL : made;
    return SLV_OK;
}

slv_status slv_mldsa_public_decode(const slv_mldsa_params *params, slv_view pk,
                                   slv_mldsa_public **key, slv_error *err)
{
    if (pk.len != params->public_bytes) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the public key is %zu bytes; an %s public key is %zu", pk.len,
                        params->name, params->public_bytes);
    }
    const slv_backend *backend = NULL;
    SLV_TRY(slv_backend_choose(&backend, err));
    SLV_TRY(slv_mldsa_public_new(params, backend, key, err));
    memcpy((*key)->pk, pk.data, pk.len);
    slv_mldsa_public_hash(*key);
    return SLV_OK;
}

slv_view slv_mldsa_public_bytes(const slv_mldsa_public *key)
{
    return SLV_VIEW(key->pk, key->params->public_bytes);
}

void slv_mldsa_public_free(slv_mldsa_public *key)
{
    if (key) {
        slv_matrix_free(key->matrix);
        free(key);
    }
}

/* mu = H(tr || M', 64). */

void slv_mldsa_mu_start_internal(slv_mldsa_mu *hash, const slv_mldsa_public *key)
{
    slv_shake_start(&hash->shake, key->backend->keccak, SLV_SHAKE256_RATE);
    slv_mldsa_mu_add(hash, SLV_VIEW_OF(key->tr));
}

slv_status slv_mldsa_mu_start(slv_mldsa_mu *hash, const slv_mldsa_public *key, slv_view context,
                              slv_error *err)
{
    if (context.len > SLV_MLDSA_CONTEXT_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("use a shorter context"),
                        "the context is %zu bytes; the limit is %d", context.len,
                        SLV_MLDSA_CONTEXT_MAX_BYTES);
    }
    const uint8_t prefix[] = {0 /* not pre-hashed */, (uint8_t)context.len};
    slv_mldsa_mu_start_internal(hash, key);
    slv_mldsa_mu_add(hash, SLV_VIEW_OF(prefix));
    slv_mldsa_mu_add(hash, context);
    return SLV_OK;
}

void slv_mldsa_mu_add(slv_mldsa_mu *hash, slv_view bytes)
{
    slv_shake_absorb(&hash->shake, bytes);
}

void slv_mldsa_mu_finish(slv_mldsa_mu *hash, uint8_t mu[SLV_MLDSA_MU_BYTES])
{
    slv_shake_squeeze(&hash->shake, mu, SLV_MLDSA_MU_BYTES);
}
