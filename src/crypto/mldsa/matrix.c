#include "crypto/mldsa/matrix.h"

#include <stdlib.h>

#include "crypto/mldsa/expand.h"

slv_status slv_matrix_new(const slv_mldsa_params *params, const slv_backend *backend,
                          const uint8_t rho[SLV_RHO_BYTES], slv_matrix **matrix, slv_error *err)
{
    size_t size = sizeof(slv_matrix) + slv_row_at(params, params->k) * sizeof(slv_poly);
    /* Not aligned_alloc: glibc's often passes over a freed matrix's place, and touches new pages.
     */
    uint8_t *allocation = malloc(size + alignof(slv_matrix));
    if (!allocation) {
        return slv_fail_memory(err);
    }
    slv_matrix *made = (slv_matrix *)(allocation + -(uintptr_t)allocation % alignof(slv_matrix));
    *made = (slv_matrix){.allocation = allocation, .params = params, .backend = backend};
    slv_expand_a(made, rho);
    *matrix = made;
    return SLV_OK;
}

void slv_matrix_set_t1(slv_matrix *matrix, const uint8_t *pk)
{
    const slv_mldsa_params *params = matrix->params;
    for (size_t row = 0; row < params->k; row++) {
        slv_poly *entry = &matrix->rows[slv_row_at(params, row) + params->l];
        /* Unpacking from a top of 0 negates. */
        matrix->backend->unpack(entry, pk + slv_pk_t1_at(row), SLV_T1_BITS, 0);
        for (size_t i = 0; i < SLV_N; i++) {
            entry->c[i] *= 1 << SLV_T0_BITS;
        }
        matrix->backend->ntt(entry);
    }
}

void slv_matrix_free(slv_matrix *matrix)
{
    if (matrix) {
        free(matrix->allocation);
    }
}
