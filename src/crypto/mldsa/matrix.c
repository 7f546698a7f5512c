#include "crypto/mldsa/matrix.h"

#include <stdlib.h>

#include "base/secret.h"
#include "crypto/mldsa/lane.h"

typedef struct sample_job {
    slv_poly *out;
    size_t nonce;
    size_t have;
} sample_job;

/* Fills each job's polynomial from the stream of `seed` and its nonce. A lane takes the next job
 * as soon as it is done, so one unlucky stream does not hold up the other three. */
typedef struct sampler {
    slv_keccak4 state;
    const slv_backend *backend;
    slv_sample_kernel *sample;
    size_t rate;
    slv_view seed;
    sample_job jobs[SLV_K_MAX * SLV_L_MAX];
    size_t count;
    size_t started;
    size_t finished;
    sample_job *running[SLV_LANES]; /* NULL in an idle lane */
    uint8_t blocks[SLV_LANES][SLV_SHAKE128_RATE];
} sampler;

/* Takes a block from each lane. */
static void step(sampler *s)
{
    unsigned busy = 0;
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        if (!s->running[lane] && s->started < s->count) {
            s->running[lane] = &s->jobs[s->started++];
            slv_lane_seed(&s->state, lane, s->seed, s->running[lane]->nonce, s->rate);
        }
        busy |= s->running[lane] ? 1U << lane : 0;
    }
    uint8_t *const blocks[] = {s->blocks[0], s->blocks[1], s->blocks[2], s->blocks[3]};
    s->backend->keccak4(&s->state, busy);
    s->backend->read_blocks(blocks, &s->state, s->rate);
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        sample_job *j = s->running[lane];
        if (j) {
            j->have = s->sample(j->out, j->have, SLV_VIEW(blocks[lane], s->rate));
            if (j->have == SLV_N) {
                s->running[lane] = NULL;
                s->finished++;
            }
        }
    }
}

static void run_to_end(sampler *s)
{
    while (s->finished < s->count) {
        step(s);
    }
}

/* Algorithm 32, ExpandA. */
static void expand_a(slv_matrix *matrix, const uint8_t rho[SLV_RHO_BYTES])
{
    sampler s = {.backend = matrix->backend,
                 .sample = matrix->backend->sample_uniform,
                 .rate = SLV_SHAKE128_RATE,
                 .seed = SLV_VIEW(rho, SLV_RHO_BYTES)};
    for (size_t row = 0; row < matrix->params->k; row++) {
        slv_poly *entries = &matrix->rows[slv_row_at(matrix->params, row)];
        for (size_t column = 0; column < matrix->params->l; column++) {
            s.jobs[s.count++] = (sample_job){.out = &entries[column], .nonce = row << 8 | column};
        }
    }
    run_to_end(&s);
    for (size_t i = 0; i < s.count; i++) {
        s.backend->reorder(s.jobs[i].out);
    }
}

void slv_expand_s(const slv_mldsa_params *params, const slv_backend *backend,
                  const uint8_t rho_prime[SLV_RHO_PRIME_BYTES], slv_poly *s)
{
    sampler secrets = {.backend = backend,
                       .sample = params->eta == 2 ? backend->sample_eta2 : backend->sample_eta4,
                       .rate = SLV_SHAKE256_RATE,
                       .seed = SLV_VIEW(rho_prime, SLV_RHO_PRIME_BYTES),
                       .count = params->l + params->k};
    for (size_t i = 0; i < secrets.count; i++) {
        secrets.jobs[i] = (sample_job){.out = &s[i], .nonce = i};
    }
    run_to_end(&secrets);
    slv_wipe(&secrets, sizeof secrets);
}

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
    expand_a(made, rho);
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
