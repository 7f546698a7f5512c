#ifdef __x86_64__

#include "crypto/mldsa/avx2/avx2.h"
#include "crypto/mldsa/kernels.h"

#define BYTE_VECTORS (SLV_N / 32) /* a whole polynomial of bytes stays in registers */

/* Sums of type __m256i would cost GCC a register copy for each addition. */
typedef uint8_t byte_vector __attribute__((vector_size(32)));

SLV_AVX2 void slv_rotations_avx2(slv_rotations *out, const slv_poly *s, int8_t sign)
{
    byte_vector *vectors = (byte_vector *)out->c;
    for (size_t i = 0; i < BYTE_VECTORS; i++) {
        __m256i bytes = slv_narrow(slv_get(s, 4 * i), slv_get(s, 4 * i + 1), slv_get(s, 4 * i + 2),
                                   slv_get(s, 4 * i + 3));
        byte_vector values = sign < 0 ? -(byte_vector)bytes : (byte_vector)bytes;
        vectors[i] = -values;
        vectors[BYTE_VECTORS + i] = values;
        vectors[2 * BYTE_VECTORS + i] = -values;
    }
}

SLV_AVX2_INLINE void add_widened(slv_poly *p, size_t vector, __m128i bytes)
{
    __m256i first = _mm256_cvtepi8_epi32(bytes);
    __m256i second = _mm256_cvtepi8_epi32(_mm_unpackhi_epi64(bytes, bytes));
    slv_put(p, vector, _mm256_add_epi32(slv_get(p, vector), first));
    slv_put(p, vector + 1, _mm256_add_epi32(slv_get(p, vector + 1), second));
}

/* Not inlined, or GCC copies `p` to the stack for the length of the caller's loop. */
SLV_AVX2 __attribute__((noinline)) static void add_batch(slv_poly *p, const uint16_t *offsets,
                                                         size_t count, const slv_rotations *s)
{
    byte_vector sums[BYTE_VECTORS] = {0};
    for (size_t term = 0; term < count; term++) {
        const __m256i *rotation = (const __m256i *)&s->c[offsets[term]];
#pragma GCC unroll 8
        for (size_t i = 0; i < BYTE_VECTORS; i++) {
            sums[i] += (byte_vector)_mm256_loadu_si256(rotation + i);
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < BYTE_VECTORS; i++) {
        add_widened(p, 4 * i, _mm256_castsi256_si128((__m256i)sums[i]));
        add_widened(p, 4 * i + 2, _mm256_extracti128_si256((__m256i)sums[i], 1));
    }
}

SLV_AVX2 void slv_add_product_avx2(slv_poly *p, const slv_challenge *c, const slv_rotations *s)
{
    for (size_t first = 0; first < c->count; first = slv_sparse_batch_end(c, first)) {
        add_batch(p, &c->offsets[first], slv_sparse_batch_end(c, first) - first, s);
    }
}

#endif
