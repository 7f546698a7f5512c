#include <stdlib.h>

#include "crypto/mldsa/expand.h"

slv_status slv_mldsa_public_new(const slv_mldsa_params *params, const slv_backend *backend,
                                slv_mldsa_public **key, slv_error *err)
{
    size_t size = sizeof(slv_mldsa_public) + slv_row_at(params, params->k) * sizeof(slv_poly);
    /* Not aligned_alloc: glibc's cannot reuse a freed key's place, so it touches new pages. */
    uint8_t *allocation = malloc(size + alignof(slv_mldsa_public));
    if (!allocation) {
        return slv_fail_memory(err);
    }
    slv_mldsa_public *made =
        (slv_mldsa_public *)(allocation + -(uintptr_t)allocation % alignof(slv_mldsa_public));
    made->allocation = allocation;
    made->params = params;
    made->backend = backend;
    *key = made;
    return SLV_OK;
}

void slv_mldsa_public_expand_t1(slv_mldsa_public *key)
{
    const slv_mldsa_params *params = key->params;
    for (size_t row = 0; row < params->k; row++) {
        slv_poly *entry = &key->rows[slv_row_at(params, row) + params->l];
        /* Unpacking from a top of 0 negates. */
        key->backend->unpack(entry, key->pk + slv_pk_t1_at(row), SLV_T1_BITS, 0);
        for (size_t i = 0; i < SLV_N; i++) {
            entry->c[i] *= 1 << SLV_T0_BITS;
        }
        key->backend->ntt(entry);
    }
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
    slv_expand_a_and_tr(*key);
    slv_mldsa_public_expand_t1(*key);
    return SLV_OK;
}

slv_view slv_mldsa_public_bytes(const slv_mldsa_public *key)
{
    return SLV_VIEW(key->pk, key->params->public_bytes);
}

void slv_mldsa_public_free(slv_mldsa_public *key)
{
    if (key) {
        free(key->allocation);
    }
}
