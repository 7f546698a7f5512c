/* The NTT in two passes, each over eight vectors that stay in registers: the outer pass does the
 * layers of half-width 128, 64 and 32, and the inner one does the rest. Sixteen at a time is faster
 * in a loop of NTTs alone, but slower within a verification.
 *
 * Below a half-width of 8, a butterfly's two inputs lie in one vector, so each pair of vectors is
 * shuffled before each layer. Nothing shuffles them back: that is this back end's order. */
#ifdef __x86_64__

#include "crypto/mldsa/avx2/avx2.h"
#include "crypto/mldsa/twiddle.h"

#define HELD           ((size_t)8) /* vectors in registers */
#define GROUPS         (SLV_VECTORS / HELD)
#define DOT_WIDTH      2 /* vectors of sums in registers */
#define SHUFFLED_STEPS 3 /* the layers of half-width 4, 2 and 1 */

typedef struct twiddles {
    __m256i value;
    __m256i quotient;
} twiddles;

/* The zeta of each lane in the shuffled layers, for each pair of vectors. */
static twiddles forward_zetas[SLV_VECTORS / 2][SHUFFLED_STEPS];
static twiddles inverse_zetas[SLV_VECTORS / 2][SHUFFLED_STEPS];

SLV_AVX2_INLINE twiddles broadcast(const slv_twiddle *w)
{
    return (twiddles){_mm256_set1_epi32(w->value), _mm256_set1_epi32(w->quotient)};
}

/* Brings the odd lanes to where _mm256_mul_epi32 reads. */
SLV_AVX2_INLINE __m256i odd_lanes(__m256i v)
{
    return _mm256_shuffle_epi32(v, _MM_SHUFFLE(3, 3, 1, 1));
}

/* The upper halves of the even lanes' and the odd lanes' 64-bit products, back in order. */
SLV_AVX2_INLINE __m256i upper_halves(__m256i even, __m256i odd)
{
    return _mm256_blend_epi32(odd_lanes(even), odd, 0xaa);
}

/* As twiddle.h describes. `paired` says that each odd lane has the zeta of the lane before it. */
SLV_AVX2_INLINE __m256i multiply(__m256i b, twiddles w, bool paired)
{
    __m256i even = _mm256_mul_epi32(b, w.quotient);
    __m256i odd = _mm256_mul_epi32(odd_lanes(b), paired ? w.quotient : odd_lanes(w.quotient));
    __m256i q = _mm256_set1_epi32(SLV_Q);
    __asm__("" : "+x"(q)); /* or GCC turns one multiplication by q into four shifts and sums */
    return _mm256_sub_epi32(_mm256_mullo_epi32(b, w.value),
                            _mm256_mullo_epi32(upper_halves(even, odd), q));
}

SLV_AVX2_INLINE void forward_butterfly(__m256i *a, __m256i *b, twiddles zeta, bool paired)
{
    __m256i t = multiply(*b, zeta, paired);
    *b = _mm256_sub_epi32(*a, t);
    *a = _mm256_add_epi32(*a, t);
}

SLV_AVX2_INLINE void inverse_butterfly(__m256i *a, __m256i *b, twiddles zeta, bool paired)
{
    __m256i difference = _mm256_sub_epi32(*b, *a);
    *a = _mm256_add_epi32(*a, *b);
    *b = multiply(difference, zeta, paired);
}

/* Leaves the butterflies' first inputs in pair[0] and their second inputs in pair[1]. */
SLV_AVX2_INLINE void shuffle(__m256i pair[2], int step)
{
    __m256i a = pair[0];
    __m256i b = pair[1];
    if (step == 0) {
        pair[0] = _mm256_permute2x128_si256(a, b, 0x20);
        pair[1] = _mm256_permute2x128_si256(a, b, 0x31);
    } else if (step == 1) {
        pair[0] = _mm256_unpacklo_epi64(a, b);
        pair[1] = _mm256_unpackhi_epi64(a, b);
    } else {
        pair[0] = (__m256i)_mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(2, 0, 2, 0));
        pair[1] = (__m256i)_mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(3, 1, 3, 1));
    }
}

SLV_AVX2_INLINE void unshuffle(__m256i pair[2], int step)
{
    if (step < 2) {
        shuffle(pair, step); /* these two are their own inverses */
    } else {
        __m256i a = pair[0];
        pair[0] = _mm256_unpacklo_epi32(a, pair[1]);
        pair[1] = _mm256_unpackhi_epi32(a, pair[1]);
    }
}

/* The vectors first, first + stride, first + 2 * stride, ... of a polynomial. */
typedef struct group {
    __m256i v[HELD];
    size_t first;
    size_t stride;
} group;

SLV_AVX2_INLINE void load_group(group *g, const slv_poly *p, size_t first, size_t stride)
{
    g->first = first;
    g->stride = stride;
#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++) {
        g->v[i] = slv_get(p, first + i * stride);
    }
}

SLV_AVX2_INLINE void store_group(slv_poly *p, const group *g)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++) {
        slv_put(p, g->first + i * g->stride, g->v[i]);
    }
}

/* One layer whose butterflies join whole vectors, `gap` apart within the group. */
SLV_AVX2_INLINE void whole_layer(group *g, size_t gap, bool forward)
{
    size_t len = 8 * gap * g->stride;
#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++) {
        if (i & gap) {
            continue;
        }
        size_t block = i / (2 * gap);
        if (forward) {
            twiddles zeta = broadcast(slv_forward_zeta(len, 8 * g->first) + block);
            forward_butterfly(&g->v[i], &g->v[i + gap], zeta, true);
        } else {
            twiddles zeta = broadcast(slv_inverse_zeta(len, 8 * g->first) - block);
            inverse_butterfly(&g->v[i], &g->v[i + gap], zeta, true);
        }
    }
}

SLV_AVX2_INLINE void shuffled_layer(group *g, int step, bool forward)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < HELD; i += 2) {
        size_t pair = g->first / 2 + i / 2;
        if (forward) {
            shuffle(&g->v[i], step);
            forward_butterfly(&g->v[i], &g->v[i + 1], forward_zetas[pair][step], step < 2);
        } else {
            inverse_butterfly(&g->v[i], &g->v[i + 1], inverse_zetas[pair][step], step < 2);
            unshuffle(&g->v[i], step);
        }
    }
}

SLV_AVX2 void slv_ntt_avx2(slv_poly *p)
{
    group g;
    for (size_t i = 0; i < GROUPS; i++) {
        load_group(&g, p, i, GROUPS);
        whole_layer(&g, 4, true);
        whole_layer(&g, 2, true);
        whole_layer(&g, 1, true);
        store_group(p, &g);
    }
    for (size_t i = 0; i < GROUPS; i++) {
        load_group(&g, p, i * HELD, 1);
        whole_layer(&g, 2, true);
        whole_layer(&g, 1, true);
        shuffled_layer(&g, 0, true);
        shuffled_layer(&g, 1, true);
        shuffled_layer(&g, 2, true);
        store_group(p, &g);
    }
}

SLV_AVX2_INLINE void last_inverse_layer(group *g)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < HELD / 2; i++) {
        __m256i *a = &g->v[i];
        __m256i *b = &g->v[i + HELD / 2];
        inverse_butterfly(a, b, broadcast(&slv_twiddles.scaled_zeta), true);
        *a = slv_canonical_lanes(multiply(*a, broadcast(&slv_twiddles.scale), true));
        *b = slv_canonical_lanes(*b);
    }
}

SLV_AVX2 void slv_inverse_ntt_avx2(slv_poly *p)
{
    group g;
    for (size_t i = 0; i < GROUPS; i++) {
        load_group(&g, p, i * HELD, 1);
        shuffled_layer(&g, 2, false);
        shuffled_layer(&g, 1, false);
        shuffled_layer(&g, 0, false);
        whole_layer(&g, 1, false);
        whole_layer(&g, 2, false);
        store_group(p, &g);
    }
    for (size_t i = 0; i < GROUPS; i++) {
        load_group(&g, p, i, GROUPS);
        whole_layer(&g, 1, false);
        whole_layer(&g, 2, false);
        last_inverse_layer(&g);
        store_group(p, &g);
    }
}

SLV_AVX2 void slv_reorder_avx2(slv_poly *p)
{
    for (size_t i = 0; i < SLV_VECTORS; i += 2) {
        __m256i pair[2] = {slv_get(p, i), slv_get(p, i + 1)};
        shuffle(pair, 0);
        shuffle(pair, 1);
        shuffle(pair, 2);
        slv_put(p, i, pair[0]);
        slv_put(p, i + 1, pair[1]);
    }
}

/* Algorithm 49 on four 64-bit sums. Each result is in the upper half of its lane. */
SLV_AVX2_INLINE __m256i divide_by_2_32(__m256i sums)
{
    __m256i multiple = _mm256_mul_epi32(sums, _mm256_set1_epi32(SLV_Q_INVERSE));
    return _mm256_sub_epi64(sums, _mm256_mul_epi32(multiple, _mm256_set1_epi32(SLV_Q)));
}

SLV_AVX2 void slv_dot_avx2(slv_poly *out, const slv_poly *a, const slv_poly *b, size_t count)
{
    for (size_t at = 0; at < SLV_VECTORS; at += DOT_WIDTH) {
        __m256i even[DOT_WIDTH] = {0};
        __m256i odd[DOT_WIDTH] = {0};
        for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 2
            for (size_t j = 0; j < DOT_WIDTH; j++) {
                __m256i x = slv_get(&a[i], at + j);
                __m256i y = slv_get(&b[i], at + j);
                __asm__("" : "+x"(x), "+x"(y)); /* or GCC loads each of them twice */
                even[j] += _mm256_mul_epi32(x, y);
                odd[j] += _mm256_mul_epi32(odd_lanes(x), odd_lanes(y));
            }
        }
#pragma GCC unroll 2
        for (size_t j = 0; j < DOT_WIDTH; j++) {
            slv_put(out, at + j, upper_halves(divide_by_2_32(even[j]), divide_by_2_32(odd[j])));
        }
    }
}

/* The zetas of the coefficients whose numbers are in the lanes of `numbers`. */
SLV_AVX2 static twiddles gather(const slv_twiddle *zeta_of(size_t, size_t), size_t len,
                                __m256i numbers)
{
    uint32_t number[8];
    int32_t value[8];
    int32_t quotient[8];
    _mm256_storeu_si256((__m256i *)number, numbers);
    for (size_t lane = 0; lane < 8; lane++) {
        value[lane] = zeta_of(len, number[lane])->value;
        quotient[lane] = zeta_of(len, number[lane])->quotient;
    }
    return (twiddles){_mm256_loadu_si256((const __m256i *)value),
                      _mm256_loadu_si256((const __m256i *)quotient)};
}

/* Sends the coefficients' own numbers through the shuffles, to see where each one lands. */
SLV_AVX2 void slv_ntt_avx2_prepare(void)
{
    slv_poly numbers;
    for (size_t j = 0; j < SLV_N; j++) {
        numbers.c[j] = (int32_t)j;
    }
    for (size_t i = 0; i < SLV_VECTORS / 2; i++) {
        __m256i pair[2] = {slv_get(&numbers, 2 * i), slv_get(&numbers, 2 * i + 1)};
        for (int step = 0; step < SHUFFLED_STEPS; step++) {
            shuffle(pair, step);
            forward_zetas[i][step] = gather(slv_forward_zeta, (size_t)4 >> step, pair[0]);
            inverse_zetas[i][step] = gather(slv_inverse_zeta, (size_t)4 >> step, pair[0]);
        }
    }
}

#endif
