/* Keccak, and what is sampled from it. OpenSSL's SHAKE is the reference. */
#include <openssl/evp.h>

#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/pipeline.h"
#include "support/mldsa.h"

static void openssl_shake(size_t rate, slv_view in, uint8_t *out, size_t len)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const EVP_MD *kind = rate == SLV_SHAKE128_RATE ? EVP_shake128() : EVP_shake256();
    assert_true(EVP_DigestInit(context, kind) && EVP_DigestUpdate(context, in.data, in.len) &&
                EVP_DigestFinalXOF(context, out, len));
    EVP_MD_CTX_free(context);
}

BACKEND_TEST(shakes_like_openssl_however_the_bytes_are_split)
{
    uint8_t in[3 * SLV_SHAKE128_RATE];
    uint8_t wanted[sizeof in];
    uint8_t got[sizeof in];
    test_random_bytes(in, sizeof in);
    for (size_t run = 0; run < 2 * sizeof in; run++) {
        size_t rate = run % 2 ? SLV_SHAKE128_RATE : SLV_SHAKE256_RATE;
        slv_view message = SLV_VIEW(in, run / 2);
        size_t split = (size_t)test_random_between(0, (int32_t)message.len);
        slv_shake shake;
        slv_shake_start(&shake, backend->keccak, rate);
        slv_shake_absorb(&shake, slv_view_head(message, split));
        slv_shake_absorb(&shake, slv_view_skip(message, split));
        slv_shake_squeeze(&shake, got, message.len);
        slv_shake_squeeze(&shake, got + message.len, sizeof got - message.len);
        openssl_shake(rate, message, wanted, sizeof wanted);
        assert_memory_equal(got, wanted, sizeof got);
    }
}

BACKEND_TEST(permutes_each_lane_by_itself)
{
    slv_keccak4 before;
    test_random_bytes(&before, sizeof before);
    slv_keccak4 after = before;
    backend->keccak4(&after, (1U << SLV_LANES) - 1);
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        uint64_t single[SLV_KECCAK_WORDS];
        for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
            single[i] = before.words[i][lane];
        }
        slv_keccak_portable(single);
        for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
            assert_int_equal(after.words[i][lane], single[i]);
        }
    }
}

BACKEND_TEST(reads_a_block_of_each_lane_and_no_more)
{
    const size_t rates[] = {SLV_SHAKE128_RATE, SLV_SHAKE256_RATE};
    slv_keccak4 state;
    test_random_bytes(&state, sizeof state);
    for (size_t r = 0; r < SLV_COUNT(rates); r++) {
        uint8_t got[SLV_LANES][8 * SLV_KECCAK_WORDS] = {0};
        backend->read_blocks((uint8_t *[]){got[0], got[1], got[2], got[3]}, &state, rates[r]);
        for (size_t lane = 0; lane < SLV_LANES; lane++) {
            for (size_t i = 0; i < sizeof got[lane]; i++) {
                uint8_t byte = (uint8_t)(state.words[i / 8][lane] >> (i % 8 * 8));
                assert_int_equal(got[lane][i], i < rates[r] ? byte : 0);
            }
        }
    }
}

BACKEND_TEST(accepts_q_less_one_and_rejects_q)
{
    const uint8_t triples[] = {0x01, 0xe0, 0x7f, 0x00, 0xe0, 0xff}; /* the top bit is ignored */
    uint8_t block[SLV_SHAKE128_RATE];
    for (size_t i = 0; i < sizeof block; i++) {
        block[i] = triples[i % sizeof triples];
    }
    slv_poly p;
    size_t have = backend->sample_uniform(&p, 0, SLV_VIEW_OF(block));
    assert_int_equal(have, sizeof block / sizeof triples);
    for (size_t i = 0; i < have; i++) {
        assert_int_equal(p.c[i], SLV_Q - 1);
    }
}

static void check_twins(slv_sample_kernel *sample, slv_sample_kernel *twin, slv_view bytes)
{
    for (size_t have = 0; have <= SLV_N; have++) {
        slv_poly got = {0};
        slv_poly wanted = {0};
        size_t count = twin(&wanted, have, bytes);
        assert_int_equal(sample(&got, have, bytes), count);
        assert_memory_equal(got.c, wanted.c, count * sizeof got.c[0]);
    }
}

BACKEND_TEST(samples_as_the_portable_twins_do)
{
    uint8_t block[SLV_SHAKE128_RATE];
    for (int32_t ones = 0; ones <= 20; ones++) { /* from few rejections to nothing but */
        test_random_bytes(block, sizeof block);
        for (size_t i = 0; i < sizeof block; i++) {
            block[i] |= test_random_between(0, 19) < ones ? 0xff : 0;
        }
        check_twins(backend->sample_uniform, slv_sample_uniform_portable, SLV_VIEW_OF(block));
        check_twins(backend->sample_eta2, slv_sample_eta2_portable, SLV_VIEW_OF(block));
        check_twins(backend->sample_eta4, slv_sample_eta4_portable, SLV_VIEW_OF(block));
    }
}

/* Algorithm 29, as the standard writes it. */
static slv_poly sample_in_ball(const uint8_t *stream, size_t tau)
{
    slv_poly c = {0};
    const uint8_t *next = stream + 8;
    for (size_t i = SLV_N - tau, bit = 0; i < SLV_N; i++, bit++) {
        while (*next > i) {
            next++;
        }
        c.c[i] = c.c[*next];
        c.c[*next++] = stream[bit / 8] >> (bit % 8) & 1 ? -1 : 1;
    }
    return c;
}

static void assert_challenge_from(const slv_challenge *c, const uint8_t *stream, size_t tau)
{
    slv_poly wanted = sample_in_ball(stream, tau);
    slv_poly got;
    slv_challenge_to_poly(c, &got);
    assert_memory_equal(&got, &wanted, sizeof got);
}

/* No seed is known that does this, so the test sets the state. */
BACKEND_TEST(samples_a_challenge_past_a_block_of_rejections)
{
    slv_shake stream = {.permute = backend->keccak, .rate = SLV_SHAKE256_RATE, .squeezing = true};
    memset(stream.state, 0xff, sizeof stream.state);
    slv_shake copy = stream;
    uint8_t bytes[3 * SLV_SHAKE256_RATE];
    slv_shake_squeeze(&copy, bytes, sizeof bytes);
    slv_challenge c;
    slv_challenge_sample(&c, SLV_TAU_MAX, &stream);
    assert_challenge_from(&c, bytes, SLV_TAU_MAX);
}

static void check_masks(slv_pipeline *pipeline, size_t attempt)
{
    const slv_mldsa_params *params = pipeline->params;
    for (size_t i = 0; i < params->l; i++) {
        size_t nonce = attempt * params->l + i;
        uint8_t seed[SLV_RHO_PRIME_BYTES + 2];
        uint8_t packed[SLV_PACKED_BYTES(20)];
        memcpy(seed, pipeline->seed, SLV_RHO_PRIME_BYTES);
        seed[SLV_RHO_PRIME_BYTES] = (uint8_t)nonce;
        seed[SLV_RHO_PRIME_BYTES + 1] = (uint8_t)(nonce >> 8);
        openssl_shake(SLV_SHAKE256_RATE, SLV_VIEW_OF(seed), packed, sizeof packed);
        slv_poly wanted;
        slv_poly got;
        slv_unpack_portable(&wanted, packed, params->z_bits, params->gamma1);
        slv_pipeline_mask(pipeline, i, &got);
        assert_memory_equal(&got, &wanted, sizeof got);
    }
}

static void check_challenge(slv_pipeline *pipeline)
{
    const slv_mldsa_params *params = pipeline->params;
    uint8_t bytes[SLV_MLDSA_MU_BYTES + SLV_W1_MAX_BYTES];
    test_random_bytes(bytes, sizeof bytes);
    slv_view commitment =
        SLV_VIEW(bytes, SLV_MLDSA_MU_BYTES + params->k * SLV_PACKED_BYTES(params->w1_bits));
    uint8_t got[SLV_C_TILDE_MAX_BYTES];
    uint8_t wanted[SLV_C_TILDE_MAX_BYTES];
    slv_challenge c;
    slv_pipeline_challenge(pipeline, commitment, got, &c);
    openssl_shake(SLV_SHAKE256_RATE, commitment, wanted, sizeof wanted);
    assert_memory_equal(got, wanted, params->c_tilde_bytes);
    openssl_shake(SLV_SHAKE256_RATE, SLV_VIEW(wanted, params->c_tilde_bytes), bytes, sizeof bytes);
    assert_challenge_from(&c, bytes, params->tau);
}

/* Far more attempts than a published vector needs: the ring wraps, and the nonce passes 255. */
BACKEND_TEST(keeps_masks_and_challenges_apart_over_many_attempts)
{
    const uint8_t zeros[SLV_MLDSA_MU_BYTES] = {0};
    for (size_t set = 0; set < SLV_COUNT(test_mldsa_sets); set++) {
        SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
        assert_ok(slv_mldsa_private_from_seed(test_mldsa_sets[set], zeros, &key, &test_error));
        slv_pipeline pipeline;
        slv_pipeline_start(&pipeline, key, zeros, zeros);
        for (size_t attempt = 0; attempt < 200; attempt++) {
            check_masks(&pipeline, attempt);
            check_challenge(&pipeline);
            check_masks(&pipeline, attempt); /* z reads them again */
            slv_pipeline_next_attempt(&pipeline);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(shakes_like_openssl_however_the_bytes_are_split),
        ON_EACH_BACKEND(permutes_each_lane_by_itself),
        ON_EACH_BACKEND(reads_a_block_of_each_lane_and_no_more),
        ON_EACH_BACKEND(accepts_q_less_one_and_rejects_q),
        ON_EACH_BACKEND(samples_a_challenge_past_a_block_of_rejections),
        ON_EACH_BACKEND(keeps_masks_and_challenges_apart_over_many_attempts),
        ON_BACKEND(samples_as_the_portable_twins_do, "avx2"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
