/* What the AVX2 kernels share. Only functions marked here may use the instructions, so the rest of
 * the program runs on any x86-64. */
#ifndef SLV_CRYPTO_MLDSA_AVX2_H
#define SLV_CRYPTO_MLDSA_AVX2_H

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

#endif
