/* Algorithm 8, ML-DSA.Verify_internal, from mu onwards. Nothing here is secret. */
#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/hint.h"
#include "crypto/mldsa/keys.h"

#define CACHE_LINE_BYTES 64

typedef struct response {
    slv_view c_tilde;
    slv_view hints[SLV_K_MAX];
    slv_poly vector_hat[SLV_L_MAX + 1]; /* z_hat, then c_hat */
} response;

static void expand_c(const slv_mldsa_public *key, slv_view c_tilde, slv_poly *c_hat)
{
    slv_shake stream;
    slv_challenge c;
    slv_shake_start(&stream, key->backend->keccak, SLV_SHAKE256_RATE);
    slv_shake_absorb(&stream, c_tilde);
    slv_challenge_sample(&c, key->params->tau, &stream);
    slv_challenge_to_poly(&c, c_hat);
    key->backend->ntt(c_hat);
}

/* Algorithm 27, sigDecode, and the test of z's size. */
static slv_status decode(const slv_mldsa_public *key, slv_view signature, response *out,
                         slv_error *err)
{
    const slv_mldsa_params *params = key->params;
    if (signature.len != params->signature_bytes) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the signature is %zu bytes; an %s signature is %zu", signature.len,
                        params->name, params->signature_bytes);
    }
    out->c_tilde = slv_view_head(signature, params->c_tilde_bytes);
    /* A signature is seldom in the cache. The rest of it can arrive while c is hashed. */
    for (size_t at = 0; at < signature.len; at += CACHE_LINE_BYTES) {
        __builtin_prefetch(signature.data + at);
    }
    expand_c(key, out->c_tilde, &out->vector_hat[params->l]);
    const uint8_t *in = signature.data + params->c_tilde_bytes;
    for (size_t i = 0; i < params->l; i++, in += SLV_PACKED_BYTES(params->z_bits)) {
        slv_poly *z = &out->vector_hat[i];
        key->backend->unpack(z, in, params->z_bits, params->gamma1);
        if (key->backend->reaches(z, params->gamma1 - params->beta)) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "the signature is malformed: its z is too large");
        }
        key->backend->ntt(z);
    }
    return slv_hint_decode(params, in, out->hints, err);
}

/* Lines 9 and 10, packed. The sum within `dot` is below 7 * q * 10q + 10q * 10q. */
static slv_view recover_w1(const slv_matrix *matrix, const response *in, uint8_t *out)
{
    const slv_mldsa_params *params = matrix->params;
    const size_t row_bytes = SLV_PACKED_BYTES(params->w1_bits);
    for (size_t row = 0; row < params->k; row++) {
        slv_poly w;
        slv_high_bits w1;
        slv_row_times(matrix, row, in->vector_hat, params->l + 1, &w);
        matrix->backend->decompose(&w1, &w, params->gamma2);
        slv_hint_use(&w1, &w, in->hints[row], params->gamma2);
        matrix->backend->pack_high(out + row * row_bytes, &w1, params->w1_bits);
    }
    return SLV_VIEW(out, params->k * row_bytes);
}

slv_status slv_mldsa_verify(const slv_mldsa_public *key, const uint8_t mu[SLV_MLDSA_MU_BYTES],
                            slv_view signature, slv_error *err)
{
    response decoded;
    SLV_TRY(decode(key, signature, &decoded, err));
    const slv_matrix *matrix = NULL;
    SLV_AUTO(slv_matrix_freep) slv_matrix *temporary = NULL;
    SLV_TRY(slv_mldsa_public_matrix(key, &matrix, &temporary, err));

    uint8_t w1[SLV_W1_MAX_BYTES];
    uint8_t c_tilde[SLV_C_TILDE_MAX_BYTES];
    const slv_view commitment[] = {SLV_VIEW(mu, SLV_MLDSA_MU_BYTES),
                                   recover_w1(matrix, &decoded, w1)};
    slv_shake256(key->backend->keccak, commitment, SLV_COUNT(commitment), c_tilde,
                 decoded.c_tilde.len);
    if (!slv_view_equal(SLV_VIEW(c_tilde, decoded.c_tilde.len), decoded.c_tilde)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the signature does not match the key, the message and the context");
    }
    return SLV_OK;
}
