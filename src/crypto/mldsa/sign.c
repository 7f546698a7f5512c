/* Algorithm 7, ML-DSA.Sign_internal, from mu onwards.
 *
 * An attempt must pass four tests, so their order does not change the signature. The cheapest and
 * likeliest to fail comes first, and each stops at the first polynomial that fails. */
#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/hint.h"
#include "crypto/mldsa/keys.h"
#include "crypto/mldsa/pipeline.h"
#include "crypto/mldsa/secrecy.h"

typedef struct attempt {
    const slv_mldsa_private *key;
    const slv_mldsa_params *params;
    const slv_backend *backend;
    slv_pipeline pipeline;
    slv_poly z[SLV_L_MAX];  /* holds y_hat first */
    slv_poly r0[SLV_K_MAX]; /* holds w0 first */
    slv_high_bits w1[SLV_K_MAX];
    slv_poly c_hat;
    slv_poly ct0;
    slv_hint_bits h[SLV_K_MAX];
    slv_challenge c;
    uint8_t c_tilde[SLV_C_TILDE_MAX_BYTES];
    uint8_t commitment[SLV_MLDSA_MU_BYTES + SLV_W1_MAX_BYTES];
} attempt;

/* Lines 11 to 16: w = A * y, and the challenge that its high bits give. */
static void commit(attempt *a)
{
    const slv_mldsa_params *params = a->params;
    for (size_t i = 0; i < params->l; i++) {
        slv_pipeline_mask(&a->pipeline, i, &a->z[i]);
        a->backend->ntt(&a->z[i]);
    }
    size_t len = SLV_MLDSA_MU_BYTES;
    for (size_t row = 0; row < params->k; row++) {
        slv_row_times(a->key->public->matrix, row, a->z, params->l, &a->r0[row]);
        a->backend->decompose(&a->w1[row], &a->r0[row], params->gamma2);
        a->backend->pack_high(a->commitment + len, &a->w1[row], params->w1_bits);
        len += SLV_PACKED_BYTES(params->w1_bits);
    }
    slv_pipeline_challenge(&a->pipeline, SLV_VIEW(a->commitment, len), a->c_tilde, &a->c);
}

/* Adds c * s to `p`, and tells whether the sum stays more than beta short of gamma. */
static bool stays_within(const attempt *a, slv_poly *p, const slv_rotations *s, int32_t gamma)
{
    a->backend->add_product(p, &a->c, s);
    /* Public: `p` was as good as uniform and |c * s| <= beta, so every s has the same odds. */
    return !slv_declassified(a->backend->reaches(p, gamma - a->params->beta));
}

/* The standard tests LowBits(w - c * s2). That is w0 - c * s2 whenever either passes the test. */
static bool r0_passes(attempt *a)
{
    for (size_t row = 0; row < a->params->k; row++) {
        if (!stays_within(a, &a->r0[row], &a->key->minus_s2[row], a->params->gamma2)) {
            return false;
        }
    }
    return true;
}

static bool z_passes(attempt *a)
{
    for (size_t i = 0; i < a->params->l; i++) {
        slv_pipeline_mask(&a->pipeline, i, &a->z[i]);
        if (!stays_within(a, &a->z[i], &a->key->s1[i], a->params->gamma1)) {
            return false;
        }
    }
    return true;
}

/* Lines 25 to 28. t0 is too wide for sums of bytes, and about one attempt a signature gets this
 * far, so c * t0 goes through the NTT. */
static bool hint_passes(attempt *a)
{
    const int32_t gamma2 = a->params->gamma2;
    uint32_t weight = 0;
    uint32_t too_large = 0;
    slv_challenge_to_poly(&a->c, &a->c_hat);
    a->backend->ntt(&a->c_hat);
    for (size_t row = 0; row < a->params->k; row++) {
        a->backend->dot(&a->ct0, &a->c_hat, &a->key->t0_hat[row], 1);
        a->backend->inverse_ntt(&a->ct0);
        weight += a->backend->make_hint(&a->h[row], &a->ct0, &a->r0[row], &a->w1[row], gamma2);
        too_large |= a->backend->reaches(&a->ct0, gamma2);
    }
    /* Public: after the other two tests this depends only on what a signature would show anyway,
     * and on t0, which security does not need to be secret. */
    return !slv_declassified(too_large | (weight > a->params->omega));
}

/* Algorithm 26, sigEncode. */
static void encode(const attempt *a, uint8_t *signature)
{
    const slv_mldsa_params *params = a->params;
    /* Public: these are the signature. */
    SLV_DECLASSIFY(a->z, sizeof a->z);
    SLV_DECLASSIFY(a->h, sizeof a->h);

    memcpy(signature, a->c_tilde, params->c_tilde_bytes);
    uint8_t *out = signature + params->c_tilde_bytes;
    for (size_t i = 0; i < params->l; i++, out += SLV_PACKED_BYTES(params->z_bits)) {
        a->backend->pack(out, &a->z[i], params->z_bits, params->gamma1);
    }
    slv_hint_encode(params, a->h, out);
}

void slv_mldsa_sign(const slv_mldsa_private *key, const uint8_t mu[SLV_MLDSA_MU_BYTES],
                    const uint8_t rnd[SLV_MLDSA_RND_BYTES], uint8_t *signature)
{
    attempt a; /* each member is written before it is read */
    a.key = key;
    a.params = key->public->params;
    a.backend = key->public->backend;
    memcpy(a.commitment, mu, SLV_MLDSA_MU_BYTES);
    slv_pipeline_start(&a.pipeline, key, rnd, mu);

    /* Every key here is consistent, so about one attempt in five passes and the loop needs no
     * bound (FIPS 204, Appendix C). */
    for (;; slv_pipeline_next_attempt(&a.pipeline)) {
        commit(&a);
        if (r0_passes(&a) && z_passes(&a) && hint_passes(&a)) {
            break;
        }
    }
    encode(&a, signature);
    slv_wipe(&a, sizeof a);
    slv_wipe_spills();
}
