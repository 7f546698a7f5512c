/* Each arithmetic kernel against the standard's definition and against its portable twin. */
#include <stdlib.h>

#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/hint.h"
#include "support/mldsa.h"

#define PATTERNS 40

static const int32_t gamma2s[] = {SLV_GAMMA2_NARROW, SLV_GAMMA2_WIDE};

/* Zeros, both extremes, the extremes alternating in runs of each length that a layer of the NTT
 * joins, and then random values. */
static slv_poly pattern(size_t number, int32_t lowest, int32_t highest)
{
    slv_poly p = {0};
    for (size_t i = 0; i < SLV_N && number > 0; i++) {
        if (number <= 2) {
            p.c[i] = number == 1 ? lowest : highest;
        } else if (number <= 10) {
            p.c[i] = i >> (number - 3) & 1 ? lowest : highest;
        } else {
            p.c[i] = test_random_between(lowest, highest);
        }
    }
    return p;
}

static int32_t mod_q(int64_t value)
{
    return (int32_t)((value % SLV_Q + SLV_Q) % SLV_Q);
}

static slv_poly schoolbook_product(const slv_poly *a, const slv_poly *b)
{
    int64_t sums[SLV_N] = {0};
    for (size_t i = 0; i < SLV_N; i++) {
        for (size_t j = 0; j < SLV_N; j++) {
            sums[(i + j) % SLV_N] += (int64_t)a->c[i] * b->c[j] * (i + j < SLV_N ? 1 : -1);
        }
    }
    slv_poly product;
    for (size_t i = 0; i < SLV_N; i++) {
        product.c[i] = mod_q(sums[i]);
    }
    return product;
}

BACKEND_TEST(multiplies_in_the_ring)
{
    for (size_t n = 0; n < PATTERNS; n++) {
        slv_poly a = pattern(n, -SLV_Q, SLV_Q);
        slv_poly b = pattern(n + 1, -SLV_Q, SLV_Q);
        slv_poly wanted = schoolbook_product(&a, &b);
        slv_poly got;
        backend->ntt(&a);
        backend->ntt(&b);
        assert_false(slv_reaches_portable(&a, 10 * SLV_Q));
        backend->dot(&got, &a, &b, 1);
        backend->inverse_ntt(&got);
        assert_memory_equal(&got, &wanted, sizeof got);
    }
}

BACKEND_TEST(transforms_as_the_portable_twin_does)
{
    for (size_t n = 0; n < PATTERNS; n++) {
        slv_poly wanted = pattern(n, -SLV_Q, SLV_Q);
        slv_poly got = wanted;
        slv_ntt_portable(&wanted);
        backend->reorder(&wanted);
        backend->ntt(&got);
        assert_memory_equal(&got, &wanted, sizeof got);

        wanted = got = pattern(n, 1 - SLV_Q, SLV_Q - 1);
        slv_inverse_ntt_portable(&wanted);
        backend->reorder(&got);
        backend->inverse_ntt(&got);
        assert_memory_equal(&got, &wanted, sizeof got);
    }
}

BACKEND_TEST(sums_products_up_to_the_stated_bound)
{
    enum {
        COUNT = SLV_L_MAX + 1
    }; /* 8 * 3q * 10q is just below 256q^2 */
    for (size_t n = 0; n < PATTERNS; n++) {
        slv_poly a[COUNT];
        slv_poly b[COUNT];
        slv_poly got;
        for (size_t i = 0; i < COUNT; i++) {
            a[i] = pattern(n, -3 * SLV_Q, 3 * SLV_Q);
            b[i] = pattern(n + 1, -10 * SLV_Q, 10 * SLV_Q);
        }
        backend->dot(&got, a, b, COUNT);
        assert_false(slv_reaches_portable(&got, SLV_Q));
        for (size_t at = 0; at < SLV_N; at++) {
            int64_t sum = 0;
            for (size_t i = 0; i < COUNT; i++) {
                sum += (int64_t)a[i].c[at] * b[i].c[at];
            }
            assert_int_equal(mod_q(got.c[at] * (INT64_C(1) << 32)), mod_q(sum));
        }
    }
}

/* Algorithm 36, as the standard writes it. */
static int32_t high_bits(int32_t r, int32_t gamma2, int32_t *low)
{
    *low = r % (2 * gamma2);
    *low -= *low > gamma2 ? 2 * gamma2 : 0;
    if (r - *low == SLV_Q - 1) {
        *low -= 1;
        return 0;
    }
    return (r - *low) / (2 * gamma2);
}

static void check_decomposing_from(const slv_backend *backend, int32_t first, int32_t gamma2)
{
    slv_poly w;
    slv_poly wanted_w0;
    slv_high_bits w1;
    slv_high_bits wanted_w1;
    for (int32_t i = 0; i < (int32_t)SLV_N; i++) {
        w.c[i] = (first + i) % SLV_Q;
        wanted_w1.c[i] = (uint8_t)high_bits(w.c[i], gamma2, &wanted_w0.c[i]);
    }
    backend->decompose(&w1, &w, gamma2);
    assert_view_equal(SLV_VIEW_OF(w.c), SLV_VIEW_OF(wanted_w0.c));
    assert_view_equal(SLV_VIEW_OF(w1.c), SLV_VIEW_OF(wanted_w1.c));
}

BACKEND_TEST(decomposes_every_residue)
{
    for (size_t g = 0; g < SLV_COUNT(gamma2s); g++) {
        for (int32_t first = 0; first < SLV_Q; first += (int32_t)SLV_N) {
            check_decomposing_from(backend, first, gamma2s[g]);
        }
    }
}

/* t + s2 wraps around q at both ends, and falls on each side of every rounding boundary. */
BACKEND_TEST(rounds_every_residue_to_a_power_of_two)
{
    for (int32_t first = 0; first < SLV_Q; first += (int32_t)SLV_N) {
        slv_poly s2 = pattern((size_t)first / SLV_N % 11, -SLV_Q, SLV_Q);
        slv_poly t;
        slv_poly t0;
        slv_poly wanted_t0;
        slv_poly wanted_minus_t1;
        for (int32_t i = 0; i < (int32_t)SLV_N; i++) {
            int32_t r = (first + i) % SLV_Q;
            t.c[i] = mod_q(r - s2.c[i]);
            wanted_t0.c[i] = r % 8192 > 4096 ? r % 8192 - 8192 : r % 8192;
            wanted_minus_t1.c[i] = (wanted_t0.c[i] - r) / 8192;
        }
        backend->power2round(&t, &t0, &s2);
        assert_view_equal(SLV_VIEW_OF(t0.c), SLV_VIEW_OF(wanted_t0.c));
        assert_view_equal(SLV_VIEW_OF(t.c), SLV_VIEW_OF(wanted_minus_t1.c));
    }
}

/* Moves values whose high bits are `high` to each side of `edge`, then makes and uses the hint. */
static void check_hint_at(const slv_backend *backend, int32_t high, int32_t edge, int32_t gamma2)
{
    slv_poly r0;
    slv_poly ct0;
    slv_poly moved;
    slv_high_bits w1;
    slv_hint_bits wanted = {0};
    uint8_t places[SLV_N];
    size_t count = 0;
    for (size_t i = 0; i < SLV_N; i++) {
        int32_t low = edge + test_random_between(-2, 2);
        r0.c[i] = test_random_between(3, gamma2 - 1) * (edge < 0 ? -1 : 1);
        ct0.c[i] = mod_q(low - r0.c[i]);
        w1.c[i] = (uint8_t)high;
        moved.c[i] = mod_q(high * 2 * gamma2 + low);
        if (high_bits(moved.c[i], gamma2, &low) != high) {
            wanted.words[i / 64] |= UINT64_C(1) << (i % 64);
            places[count++] = (uint8_t)i;
        }
    }
    slv_hint_bits got;
    assert_int_equal(backend->make_hint(&got, &ct0, &r0, &w1, gamma2), count);
    assert_memory_equal(&got, &wanted, sizeof got);
    assert_false(slv_reaches_portable(&ct0, gamma2));

    slv_high_bits recovered;
    backend->decompose(&recovered, &moved, gamma2);
    slv_hint_use(&recovered, &moved, SLV_VIEW(places, count), gamma2);
    assert_memory_equal(&recovered, &w1, sizeof w1);
}

BACKEND_TEST(hints_exactly_where_the_high_bits_move)
{
    for (size_t g = 0; g < SLV_COUNT(gamma2s); g++) {
        for (int32_t high = 0; high < (SLV_Q - 1) / (2 * gamma2s[g]); high++) {
            check_hint_at(backend, high, gamma2s[g], gamma2s[g]);
            check_hint_at(backend, high, -gamma2s[g], gamma2s[g]);
        }
    }
}

BACKEND_TEST(finds_the_bound_at_any_place_and_with_either_sign)
{
    const int32_t bound = 1 << 19;
    for (size_t i = 0; i < SLV_N; i++) {
        slv_poly p = pattern(i % PATTERNS, 1 - bound, bound - 1);
        assert_false(backend->reaches(&p, bound));
        p.c[i] = bound;
        assert_true(backend->reaches(&p, bound));
        p.c[i] = -bound;
        assert_true(backend->reaches(&p, bound));
    }
}

BACKEND_TEST(lays_out_rotations_with_either_sign)
{
    for (size_t n = 0; n < 2 * (size_t)PATTERNS; n++) {
        slv_poly s = pattern(n / 2, -4, 4);
        int8_t sign = n % 2 ? -1 : 1;
        slv_rotations got;
        backend->rotations(&got, &s, sign);
        for (size_t i = 0; i < 3 * SLV_N; i++) {
            assert_int_equal(got.c[i], s.c[i % SLV_N] * (i / SLV_N == 1 ? sign : -sign));
        }
    }
}

static void check_sparse_product(const slv_backend *backend, const slv_challenge *c,
                                 const slv_poly *s)
{
    slv_rotations rotations;
    backend->rotations(&rotations, s, 1);
    slv_poly dense;
    slv_challenge_to_poly(c, &dense);
    slv_poly product = schoolbook_product(&dense, s);
    slv_poly before = pattern(PATTERNS, -SLV_Q, SLV_Q);
    slv_poly after = before;
    backend->add_product(&after, c, &rotations);
    for (size_t i = 0; i < SLV_N; i++) {
        assert_int_equal(mod_q(after.c[i] - before.c[i]), product.c[i]);
    }
}

BACKEND_TEST(multiplies_by_a_challenge_without_overflowing_a_byte)
{
    slv_shake stream;
    slv_shake_start(&stream, backend->keccak, SLV_SHAKE256_RATE);
    slv_challenge same_signs = {.count = SLV_TAU_MAX};
    for (size_t term = 0; term < SLV_TAU_MAX; term++) {
        same_signs.offsets[term] = (uint16_t)(SLV_N - term);
    }
    for (size_t n = 0; n < PATTERNS; n++) {
        slv_poly s = pattern(n, -4, 4);
        slv_challenge sampled;
        slv_challenge_sample(&sampled, test_mldsa_sets[n % 3]->tau, &stream);
        check_sparse_product(backend, &sampled, &s);
        check_sparse_product(backend, &same_signs, &s);
    }
}

/* Buffers are exactly as long as the contract says, so that ASan sees an access beyond them. */
static void check_packing(const slv_backend *backend, const slv_poly *p, unsigned bits, int32_t top)
{
    uint8_t wanted[SLV_PACKED_BYTES(20)] = {0};
    for (size_t bit = 0; bit < SLV_N * bits; bit++) {
        wanted[bit / 8] |= (uint8_t)(((top - p->c[bit / bits]) >> (bit % bits) & 1) << (bit % 8));
    }
    uint8_t *packed = malloc(SLV_PACKED_BYTES(bits));
    slv_poly unpacked;
    backend->pack(packed, p, bits, top);
    assert_memory_equal(packed, wanted, SLV_PACKED_BYTES(bits));
    backend->unpack(&unpacked, packed, bits, top);
    assert_memory_equal(&unpacked, p, sizeof unpacked);
    free(packed);
}

BACKEND_TEST(packs_and_unpacks_every_width)
{
    for (unsigned bits = 3; bits <= 20; bits++) {
        int32_t top = 1 << (bits - 1);
        for (size_t n = 0; n < PATTERNS; n++) {
            slv_poly p = pattern(n, 1 - top, top);
            check_packing(backend, &p, bits, top);
        }
    }
}

BACKEND_TEST(packs_high_bits_like_any_other_coefficients)
{
    for (size_t n = 0; n < PATTERNS; n++) {
        for (unsigned bits = 4; bits <= 6; bits += 2) {
            slv_poly negated = pattern(n, 1 - (1 << bits), 0);
            slv_high_bits w1;
            for (size_t i = 0; i < SLV_N; i++) {
                w1.c[i] = (uint8_t)-negated.c[i];
            }
            uint8_t wanted[SLV_PACKED_BYTES(7)] = {0};
            uint8_t got[SLV_PACKED_BYTES(7)] = {0};
            slv_pack_portable(wanted, &negated, bits, 0);
            backend->pack_high(got, &w1, bits);
            assert_memory_equal(got, wanted, sizeof got);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(multiplies_in_the_ring),
        ON_EACH_BACKEND(sums_products_up_to_the_stated_bound),
        ON_EACH_BACKEND(decomposes_every_residue),
        ON_EACH_BACKEND(rounds_every_residue_to_a_power_of_two),
        ON_EACH_BACKEND(hints_exactly_where_the_high_bits_move),
        ON_EACH_BACKEND(finds_the_bound_at_any_place_and_with_either_sign),
        ON_EACH_BACKEND(lays_out_rotations_with_either_sign),
        ON_EACH_BACKEND(multiplies_by_a_challenge_without_overflowing_a_byte),
        ON_EACH_BACKEND(packs_and_unpacks_every_width),
        ON_EACH_BACKEND(packs_high_bits_like_any_other_coefficients),
        ON_BACKEND(transforms_as_the_portable_twin_does, "avx2"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
