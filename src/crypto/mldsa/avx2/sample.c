/* Rejection sampling, eight candidates at a time. The portable twins finish what is left. */
#ifdef __x86_64__

#include "crypto/mldsa/avx2/avx2.h"
#include "crypto/mldsa/secrecy.h"
#include "crypto/mldsa/words.h"

/* For each set of accepted lanes, the numbers of those lanes. */
static uint8_t accepted_lanes[256][8];

void slv_sample_avx2_prepare(void)
{
    for (unsigned set = 0; set < 256; set++) {
        size_t count = 0;
        for (uint8_t lane = 0; lane < 8; lane++) {
            if (set >> lane & 1) {
                accepted_lanes[set][count++] = lane;
            }
        }
    }
}

SLV_AVX2_INLINE unsigned lanes_below(__m256i candidates, int32_t limit)
{
    return (unsigned)_mm256_movemask_ps(
        (__m256)_mm256_cmpgt_epi32(_mm256_set1_epi32(limit), candidates));
}

/* Needs room for eight, whatever the number accepted. */
SLV_AVX2_INLINE size_t append(slv_poly *p, size_t have, __m256i values, unsigned accepted)
{
    __m128i lanes = _mm_loadl_epi64((const __m128i *)accepted_lanes[accepted]);
    values = _mm256_permutevar8x32_epi32(values, _mm256_cvtepu8_epi32(lanes));
    _mm256_storeu_si256((__m256i *)&p->c[have], values);
    return have + (size_t)__builtin_popcount(accepted);
}

SLV_AVX2 size_t slv_sample_uniform_avx2(slv_poly *p, size_t have, slv_view bytes)
{
    /* The upper half is loaded from byte 8, so that no load passes the group's 24 bytes. */
    const __m256i triples =
        _mm256_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1, 4, 5, 6, -1, 7, 8, 9,
                         -1, 10, 11, 12, -1, 13, 14, 15, -1);
    size_t at = 0;
    for (; at + 24 <= bytes.len && have + 8 <= SLV_N; at += 24) {
        __m256i v = slv_load_halves(bytes.data + at, bytes.data + at + 8);
        v = _mm256_and_si256(_mm256_shuffle_epi8(v, triples), _mm256_set1_epi32(0x7fffff));
        unsigned accepted = lanes_below(v, SLV_Q);
        if (__builtin_expect(accepted == 0xff, 1)) { /* 99 times in 100 */
            _mm256_storeu_si256((__m256i *)&p->c[have], v);
            have += 8;
        } else {
            have = append(p, have, v, accepted);
        }
    }
    if (at == bytes.len) {
        return have;
    }
    return slv_sample_uniform_portable(p, have, slv_view_skip(bytes, at));
}

/* Consumes `bytes` while a whole vector fits. */
SLV_AVX2_INLINE size_t sample_small(slv_poly *p, size_t have, slv_view *bytes, int32_t eta)
{
    const __m256i shifts = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    const __m256i mod_5 =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0));
    size_t at = 0;
    for (; at + 4 <= bytes->len && have + 8 <= SLV_N; at += 4) {
        __m256i halves = _mm256_set1_epi32((int32_t)slv_load32(bytes->data + at));
        halves = _mm256_and_si256(_mm256_srlv_epi32(halves, shifts), _mm256_set1_epi32(15));
        /* Public: a rejected half is thrown away, and says nothing of those that are kept. */
        unsigned accepted = slv_declassified(lanes_below(halves, eta == 2 ? 15 : 9));
        __m256i reduced = eta == 2 ? _mm256_shuffle_epi8(mod_5, halves) : halves;
        have = append(p, have, _mm256_sub_epi32(_mm256_set1_epi32(eta), reduced), accepted);
    }
    *bytes = slv_view_skip(*bytes, at);
    return have;
}

SLV_AVX2 size_t slv_sample_eta2_avx2(slv_poly *p, size_t have, slv_view bytes)
{
    have = sample_small(p, have, &bytes, 2);
    return slv_sample_eta2_portable(p, have, bytes);
}

SLV_AVX2 size_t slv_sample_eta4_avx2(slv_poly *p, size_t have, slv_view bytes)
{
    have = sample_small(p, have, &bytes, 4);
    return slv_sample_eta4_portable(p, have, bytes);
}

#endif
