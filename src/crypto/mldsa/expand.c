#include "crypto/mldsa/expand.h"

#include "base/secret.h"
#include "crypto/mldsa/lane.h"

typedef struct job {
    slv_poly *out; /* NULL in an idle lane */
    size_t nonce;
    size_t have;
} job;

/* Fills each job's polynomial from the stream of `seed` and its nonce. A lane takes the next job
 * as soon as it is done, so one unlucky stream does not hold up the other three. */
SLV_INLINE void sample_all(const slv_backend *backend, slv_sample_kernel *sample, size_t rate,
                           slv_view seed, const job *jobs, size_t count)
{
    slv_keccak4 state = {0};
    uint8_t blocks[SLV_LANES][SLV_SHAKE128_RATE];
    job running[SLV_LANES] = {0};
    unsigned busy = 0;
    for (size_t started = 0; started < count || busy != 0;) {
        for (size_t lane = 0; lane < SLV_LANES; lane++) {
            if (!running[lane].out && started < count) {
                running[lane] = jobs[started++];
                slv_lane_seed(&state, lane, seed, running[lane].nonce, rate);
                busy |= 1U << lane;
            }
        }
        backend->keccak4(&state, busy);
        for (size_t lane = 0; lane < SLV_LANES; lane++) {
            slv_lane_read(&state, lane, blocks[lane], rate);
        }
        for (size_t lane = 0; lane < SLV_LANES; lane++) {
            job *j = &running[lane];
            if (j->out) {
                j->have = sample(j->out, j->have, SLV_VIEW(blocks[lane], rate));
            }
            if (j->have == SLV_N) {
                *j = (job){0};
                busy &= ~(1U << lane);
            }
        }
    }
    slv_wipe(&state, sizeof state);
    slv_wipe(blocks, sizeof blocks);
}

void slv_expand_a(slv_mldsa_public *key)
{
    job jobs[SLV_K_MAX * SLV_L_MAX];
    size_t count = 0;
    for (size_t row = 0; row < key->params->k; row++) {
        for (size_t column = 0; column < key->params->l; column++) {
            jobs[count++] = (job){.out = &key->rows[slv_row_at(key->params, row) + column],
                                  .nonce = row << 8 | column};
        }
    }
    sample_all(key->backend, key->backend->sample_uniform, SLV_SHAKE128_RATE,
               SLV_VIEW(key->pk, SLV_RHO_BYTES), jobs, count);
    for (size_t i = 0; i < count; i++) {
        key->backend->reorder(jobs[i].out);
    }
}

void slv_expand_s(const slv_mldsa_params *params, const slv_backend *backend,
                  const uint8_t rho_prime[SLV_RHO_PRIME_BYTES], slv_poly *s)
{
    job jobs[SLV_L_MAX + SLV_K_MAX];
    size_t count = params->l + params->k;
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (job){.out = &s[i], .nonce = i};
    }
    sample_all(backend, params->eta == 2 ? backend->sample_eta2 : backend->sample_eta4,
               SLV_SHAKE256_RATE, SLV_VIEW(rho_prime, SLV_RHO_PRIME_BYTES), jobs, count);
}
