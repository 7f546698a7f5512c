/* What the AVX2 kernels share. Only functions marked here may use the instructions, so the rest of
 * the program runs on any x86-64. */
#ifndef SLV_CRYPTO_MLDSA_AVX2_AVX2_H
#define SLV_CRYPTO_MLDSA_AVX2_AVX2_H

#include <immintrin.h>

#include "crypto/mldsa/kernels.h"

#define SLV_AVX2        __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define SLV_AVX2_INLINE SLV_AVX2 SLV_INLINE

/* A polynomial is this many vectors of eight coefficients. */
#define SLV_VECTORS (SLV_N / 8)

SLV_AVX2_INLINE __m256i slv_get(const slv_poly *p, size_t vector)
{
    return _mm256_load_si256((const __m256i *)p->c + vector);
}

SLV_AVX2_INLINE void slv_put(slv_poly *p, size_t vector, __m256i value)
{
    _mm256_store_si256((__m256i *)p->c + vector, value);
}

/* Sixteen bytes from each address. */
SLV_AVX2_INLINE __m256i slv_load_halves(const uint8_t *low, const uint8_t *high)
{
    return _mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
}

/* Where the two overlap, the high half wins. */
SLV_AVX2_INLINE void slv_store_halves(uint8_t *low, uint8_t *high, __m256i value)
{
    _mm_storeu_si128((__m128i *)low, _mm256_castsi256_si128(value));
    _mm_storeu_si128((__m128i *)high, _mm256_extracti128_si256(value, 1));
}

/* From -q <= c < 2q to 0 <= c < q. Read as unsigned, the value in range is the smallest. */
SLV_AVX2_INLINE __m256i slv_canonical_lanes(__m256i v)
{
    __m256i q = _mm256_set1_epi32(SLV_Q);
    return _mm256_min_epu32(_mm256_min_epu32(v, _mm256_add_epi32(v, q)), _mm256_sub_epi32(v, q));
}

/* Four vectors of values that each fit a signed byte, as those 32 bytes. */
SLV_AVX2_INLINE __m256i slv_narrow(__m256i a, __m256i b, __m256i c, __m256i d)
{
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
    /* Packing mixes the halves. */
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

#endif
