#ifdef __x86_64__

#include "crypto/mldsa/round.h"
#include "crypto/mldsa/avx2/avx2.h"

SLV_AVX2 void slv_power2round_avx2(slv_poly *t, slv_poly *t0, const slv_poly *s2)
{
    for (size_t i = 0; i < SLV_VECTORS; i++) {
        __m256i value = slv_canonical_lanes(_mm256_add_epi32(slv_get(t, i), slv_get(s2, i)));
        __m256i t1 = _mm256_add_epi32(value, _mm256_set1_epi32(SLV_T0_TOP - 1));
        t1 = _mm256_srli_epi32(t1, SLV_T0_BITS);
        slv_put(t0, i, _mm256_sub_epi32(value, _mm256_slli_epi32(t1, SLV_T0_BITS)));
        slv_put(t, i, _mm256_sub_epi32(_mm256_setzero_si256(), t1));
    }
}

/* Leaves the low bits of one vector in `w`, and returns its high bits. */
SLV_AVX2_INLINE __m256i decompose(slv_poly *w, size_t vector, int32_t gamma2)
{
    __m256i r = slv_get(w, vector);
    __m256i high = _mm256_add_epi32(r, _mm256_set1_epi32(gamma2 - 1));
    high = _mm256_srli_epi32(high, SLV_ROUND_FIRST_SHIFT);
    high = _mm256_mullo_epi32(high, _mm256_set1_epi32(slv_round_reciprocal(gamma2)));
    high = _mm256_srli_epi32(high, SLV_ROUND_SECOND_SHIFT);
    __m256i wraps = _mm256_cmpeq_epi32(high, _mm256_set1_epi32(slv_round_modulus(gamma2)));
    __m256i low = _mm256_sub_epi32(r, _mm256_mullo_epi32(high, _mm256_set1_epi32(2 * gamma2)));
    slv_put(w, vector, _mm256_add_epi32(low, wraps));
    return _mm256_andnot_si256(wraps, high);
}

SLV_AVX2 void slv_decompose_avx2(slv_high_bits *w1, slv_poly *w, int32_t gamma2)
{
    for (size_t i = 0; i < SLV_VECTORS; i += 4) {
        __m256i bytes = slv_narrow(decompose(w, i, gamma2), decompose(w, i + 1, gamma2),
                                   decompose(w, i + 2, gamma2), decompose(w, i + 3, gamma2));
        _mm256_store_si256((__m256i *)&w1->c[8 * i], bytes);
    }
}

SLV_AVX2_INLINE __m256i centred(__m256i v)
{
    __m256i upper = _mm256_cmpgt_epi32(v, _mm256_set1_epi32(SLV_Q / 2));
    return _mm256_sub_epi32(v, _mm256_and_si256(upper, _mm256_set1_epi32(SLV_Q)));
}

SLV_AVX2 uint32_t slv_make_hint_avx2(slv_hint_bits *h, slv_poly *ct0, const slv_poly *r0,
                                     const slv_high_bits *w1, int32_t gamma2)
{
    uint8_t *marks = (uint8_t *)h->words; /* x86 is little-endian */
    uint32_t weight = 0;
    for (size_t i = 0; i < SLV_VECTORS; i++) {
        __m256i change = centred(slv_get(ct0, i));
        slv_put(ct0, i, change);
        __m256i low = _mm256_add_epi32(slv_get(r0, i), change);
        __m256i high = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&w1->c[8 * i]));
        __m256i lowest = _mm256_add_epi32(_mm256_set1_epi32(1 - gamma2),
                                          _mm256_cmpeq_epi32(high, _mm256_setzero_si256()));
        __m256i moves = _mm256_or_si256(_mm256_cmpgt_epi32(low, _mm256_set1_epi32(gamma2)),
                                        _mm256_cmpgt_epi32(lowest, low));
        unsigned lanes = (unsigned)_mm256_movemask_ps((__m256)moves);
        marks[i] = (uint8_t)lanes;
        weight += (uint32_t)__builtin_popcount(lanes);
    }
    return weight;
}

SLV_AVX2 bool slv_reaches_avx2(const slv_poly *p, int32_t bound)
{
    __m256i largest = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (size_t i = 0; i < SLV_VECTORS; i++) {
        largest = _mm256_max_epi32(largest, _mm256_abs_epi32(slv_get(p, i)));
    }
    return _mm256_movemask_epi8(_mm256_cmpgt_epi32(largest, _mm256_set1_epi32(bound - 1))) != 0;
}

#endif
