/* Eight coefficients of `bits` bits are `bits` bytes. Each half of a vector handles four. */
#ifdef __x86_64__

#include "base/secret.h"
#include "crypto/mldsa/avx2/avx2.h"

#define HALF_BYTES ((size_t)16)

/* Leaves each half's four values, joined, at the start of that half. With an odd width the upper
 * half starts within a byte, so it moves up by four bits and takes in the lower half's last four.
 */
SLV_AVX2_INLINE __m256i join_values(__m256i values, unsigned bits, bool odd_width)
{
    const __m256i width = _mm256_set1_epi64x(bits);
    const __m256i carry = _mm256_setr_epi64x(0, 0, odd_width ? 4 : 0, odd_width ? 4 : 0);
    __m256i pairs = _mm256_or_si256(_mm256_blend_epi32(values, _mm256_setzero_si256(), 0xaa),
                                    _mm256_sllv_epi64(_mm256_srli_epi64(values, 32), width));
    pairs = _mm256_sllv_epi64(pairs, carry);
    __m256i second = _mm256_unpackhi_epi64(pairs, pairs);
    __m256i low = _mm256_or_si256(pairs, _mm256_sllv_epi64(second, _mm256_set1_epi64x(2L * bits)));
    __m256i high = _mm256_srlv_epi64(second, _mm256_set1_epi64x(64 - 2L * bits));
    __m256i joined = _mm256_unpacklo_epi64(low, high);
    if (odd_width) {
        __m128i pick = _mm_insert_epi8(_mm_set1_epi8(-1), (char)(bits / 2), 0);
        __m128i shared = _mm_shuffle_epi8(_mm256_castsi256_si128(joined), pick);
        joined = _mm256_or_si256(joined, _mm256_setr_m128i(_mm_setzero_si128(), shared));
    }
    return joined;
}

/* Each store runs past its own bytes. */
SLV_AVX2_INLINE void pack_with_slack(uint8_t *out, const slv_poly *p, unsigned bits, int32_t top,
                                     bool odd_width)
{
    for (size_t i = 0; i < SLV_VECTORS; i++, out += bits) {
        __m256i values = _mm256_sub_epi32(_mm256_set1_epi32(top), slv_get(p, i));
        slv_store_halves(out, out + bits / 2, join_values(values, bits, odd_width));
    }
}

SLV_AVX2 void slv_pack_avx2(uint8_t *out, const slv_poly *p, unsigned bits, int32_t top)
{
    uint8_t packed[SLV_PACKED_BYTES(20) + HALF_BYTES];
    if (bits % 2 != 0) {
        pack_with_slack(packed, p, bits, top, true);
    } else {
        pack_with_slack(packed, p, bits, top, false);
    }
    memcpy(out, packed, SLV_PACKED_BYTES(bits));
    slv_wipe(packed, SLV_PACKED_BYTES(bits) + HALF_BYTES);
}

/* Where each lane's value lies in its half: which four bytes, and how far up in them. */
typedef struct layout {
    __m256i bytes;
    __m256i shifts;
    __m256i mask;
    __m256i top;
} layout;

SLV_AVX2_INLINE layout layout_of(int bits, int32_t top)
{
    int carry = 4 * bits % 8; /* the upper half may start within a byte */
    __m256i first_bit = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(bits)),
        _mm256_setr_epi32(0, 0, 0, 0, carry, carry, carry, carry));
    __m256i first_byte =
        _mm256_mullo_epi32(_mm256_srli_epi32(first_bit, 3), _mm256_set1_epi32(0x01010101));
    return (layout){
        .bytes = _mm256_add_epi32(first_byte, _mm256_set1_epi32(0x03020100)),
        .shifts = _mm256_and_si256(first_bit, _mm256_set1_epi32(7)),
        .mask = _mm256_set1_epi32((1 << bits) - 1),
        .top = _mm256_set1_epi32(top),
    };
}

SLV_AVX2_INLINE __m256i split_values(__m256i halves, __m256i bytes, const layout *where)
{
    __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(halves, bytes), where->shifts);
    return _mm256_sub_epi32(where->top, _mm256_and_si256(values, where->mask));
}

SLV_AVX2 void slv_unpack_avx2(slv_poly *p, const uint8_t *in, unsigned bits, int32_t top)
{
    const layout where = layout_of((int)bits, top);
    const size_t last = SLV_PACKED_BYTES(bits) - HALF_BYTES; /* the last place to load from */
    size_t i = 0;
    size_t at = 0;
    for (; at + bits / 2 <= last; i++, at += bits) {
        __m256i halves = slv_load_halves(in + at, in + at + bits / 2);
        slv_put(p, i, split_values(halves, where.bytes, &where));
    }
    /* Near the end, a load starts early and the shuffle reaches further into it. */
    for (; i < SLV_VECTORS; i++, at += bits) {
        size_t low = at < last ? at : last;
        __m256i early = _mm256_setr_m128i(_mm_set1_epi8((char)(at - low)),
                                          _mm_set1_epi8((char)(at + bits / 2 - last)));
        __m256i halves = slv_load_halves(in + low, in + last);
        slv_put(p, i, split_values(halves, _mm256_add_epi8(where.bytes, early), &where));
    }
}

SLV_AVX2_INLINE void pack_high_4(uint8_t *out, const __m256i *in)
{
    const __m256i weights = _mm256_set1_epi16(1 | 16 << 8);
    for (size_t i = 0; i < SLV_N / 64; i++) {
        __m256i bytes = _mm256_packus_epi16(_mm256_maddubs_epi16(in[2 * i], weights),
                                            _mm256_maddubs_epi16(in[2 * i + 1], weights));
        _mm256_storeu_si256((__m256i *)out + i,
                            _mm256_permute4x64_epi64(bytes, _MM_SHUFFLE(3, 1, 2, 0)));
    }
}

SLV_AVX2_INLINE void pack_high_6(uint8_t *out, const __m256i *in)
{
    const __m256i triples = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1));
    for (size_t i = 0; i < SLV_N / 32; i++, out += 24) {
        __m256i v = _mm256_maddubs_epi16(in[i], _mm256_set1_epi16(1 | 64 << 8));
        v = _mm256_madd_epi16(v, _mm256_set1_epi32(1 | 4096 << 16));
        v = _mm256_shuffle_epi8(v, triples);
        v = _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7));
        _mm_storeu_si128((__m128i *)out, _mm256_castsi256_si128(v));
        _mm_storel_epi64((__m128i *)(out + 16), _mm256_extracti128_si256(v, 1));
    }
}

SLV_AVX2 void slv_pack_high_avx2(uint8_t *out, const slv_high_bits *w1, unsigned bits)
{
    if (bits == 4) {
        pack_high_4(out, (const __m256i *)w1->c);
    } else {
        pack_high_6(out, (const __m256i *)w1->c);
    }
}

#endif
