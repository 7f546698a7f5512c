/* Algorithm 8, ML-DSA.Verify_internal, from mu onwards. Nothing here is secret. */
#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/hint.h"
#include "crypto/mldsa/keys.h"
#include "crypto/mldsa/lane.h"

#define CACHE_LINE_BYTES 64

typedef struct response {
    slv_view hints[SLV_K_MAX];
    slv_poly vector_hat[SLV_L_MAX + 1]; /* z_hat, then c_hat */
} response;

/* What the signer hashed to c_tilde, if the signature is good: mu, then the packed w1. */
typedef struct commitment {
    uint8_t bytes[SLV_MLDSA_MU_BYTES + SLV_W1_MAX_BYTES];
    size_t len;
} commitment;

/* Checks the length, and finds c_tilde. */
static slv_status open_signature(const slv_mldsa_params *params, slv_view signature,
                                 slv_view *c_tilde, slv_error *err)
{
    if (signature.len != params->signature_bytes) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the signature is %zu bytes; an %s signature is %zu", signature.len,
                        params->name, params->signature_bytes);
    }
    /* A signature is seldom in the cache. The rest of it can arrive while c_tilde is hashed. */
    for (size_t at = 0; at < signature.len; at += CACHE_LINE_BYTES) {
        __builtin_prefetch(signature.data + at);
    }
    *c_tilde = SLV_VIEW(signature.data, params->c_tilde_bytes);
    return SLV_OK;
}

/* Algorithm 27, sigDecode, and the test of z's size. `c_stream` has absorbed c_tilde. */
static slv_status decode(const slv_mldsa_public *key, slv_view signature, slv_shake *c_stream,
                         response *out, slv_error *err)
{
    const slv_mldsa_params *params = key->params;
    slv_challenge c;
    slv_challenge_sample(&c, params->tau, c_stream);
    slv_challenge_to_poly(&c, &out->vector_hat[params->l]);
    key->backend->ntt(&out->vector_hat[params->l]);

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
static size_t recover_w1(const slv_matrix *matrix, const response *in, uint8_t *out)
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
    return params->k * row_bytes;
}

static slv_status recover(const slv_mldsa_public *key, const uint8_t *mu, slv_view signature,
                          slv_shake *c_stream, commitment *out, slv_error *err)
{
    response decoded;
    SLV_TRY(decode(key, signature, c_stream, &decoded, err));
    const slv_matrix *matrix = NULL;
    SLV_AUTO(slv_matrix_freep) slv_matrix *temporary = NULL;
    SLV_TRY(slv_mldsa_public_matrix(key, &matrix, &temporary, err));
    memcpy(out->bytes, mu, SLV_MLDSA_MU_BYTES);
    out->len = SLV_MLDSA_MU_BYTES + recover_w1(matrix, &decoded, out->bytes + SLV_MLDSA_MU_BYTES);
    return SLV_OK;
}

static slv_status compare(slv_view c_tilde, const uint8_t *hash, slv_error *err)
{
    if (!slv_view_equal(c_tilde, SLV_VIEW(hash, c_tilde.len))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the signature does not match the key, the message and the context");
    }
    return SLV_OK;
}

slv_status slv_mldsa_verify(const slv_mldsa_public *key, const uint8_t mu[SLV_MLDSA_MU_BYTES],
                            slv_view signature, slv_error *err)
{
    slv_view c_tilde = SLV_EMPTY;
    SLV_TRY(open_signature(key->params, signature, &c_tilde, err));
    slv_shake stream;
    slv_shake_start(&stream, key->backend->keccak, SLV_SHAKE256_RATE);
    slv_shake_absorb(&stream, c_tilde);
    commitment found;
    SLV_TRY(recover(key, mu, signature, &stream, &found, err));

    uint8_t hash[SLV_C_TILDE_MAX_BYTES];
    slv_shake_start(&stream, key->backend->keccak, SLV_SHAKE256_RATE);
    slv_shake_absorb(&stream, SLV_VIEW(found.bytes, found.len));
    slv_shake_squeeze(&stream, hash, c_tilde.len);
    return compare(c_tilde, hash, err);
}

_Static_assert(SLV_MLDSA_BATCH == SLV_LANES, "each claim has a lane");

/* Starts SHAKE256 of the message of each claim that has not failed. Uses the messages up. */
static void hash_side_by_side(const slv_mldsa_claim *claims, size_t count, slv_view *messages,
                              slv_shake *streams)
{
    const slv_backend *backend = claims[0].key->backend;
    slv_keccak4 state = {0};
    unsigned busy = 0;
    for (size_t i = 0; i < count; i++) {
        busy |= claims[i].status == SLV_OK ? 1U << i : 0;
    }
    while (busy != 0) {
        unsigned ended = 0;
        for (size_t i = 0; i < count; i++) {
            ended |= busy >> i & 1 && slv_lane_feed(&state, i, &messages[i]) ? 1U << i : 0;
        }
        backend->keccak4(&state, busy);
        for (size_t i = 0; i < count; i++) {
            if (ended >> i & 1) {
                slv_lane_stream(&state, i, backend->keccak, &streams[i]);
            }
        }
        busy &= ~ended;
    }
}

void slv_mldsa_verify_batch(slv_mldsa_claim *claims, size_t count)
{
    slv_view c_tildes[SLV_LANES] = {0};
    slv_view messages[SLV_LANES];
    slv_shake streams[SLV_LANES];
    commitment found[SLV_LANES];
    for (size_t i = 0; i < count; i++) {
        slv_mldsa_claim *claim = &claims[i];
        claim->status = open_signature(claim->key->params, claim->signature, &c_tildes[i], NULL);
        messages[i] = c_tildes[i];
    }
    hash_side_by_side(claims, count, messages, streams);
    for (size_t i = 0; i < count; i++) {
        slv_mldsa_claim *claim = &claims[i];
        if (claim->status == SLV_OK) {
            found[i].len = 0;
            claim->status =
                recover(claim->key, claim->mu, claim->signature, &streams[i], &found[i], NULL);
            messages[i] = SLV_VIEW(found[i].bytes, found[i].len);
        }
    }
    hash_side_by_side(claims, count, messages, streams);
    for (size_t i = 0; i < count; i++) {
        if (claims[i].status == SLV_OK) {
            uint8_t hash[SLV_C_TILDE_MAX_BYTES];
            slv_shake_squeeze(&streams[i], hash, c_tildes[i].len);
            claims[i].status = compare(c_tildes[i], hash, NULL);
        }
    }
}
