/* Four Keccak states at once, one in each 64-bit lane. */
#ifdef __x86_64__

#include "crypto/mldsa/avx2/avx2.h"
#include "crypto/mldsa/words.h"

#define KECCAK_FUNCTION SLV_AVX2_INLINE

typedef uint64_t keccak_word __attribute__((vector_size(32), may_alias));

/* AVX2 cannot rotate. Whole bytes take one shuffle in place of three operations. */
SLV_AVX2_INLINE keccak_word rotate_left(keccak_word word, int count)
{
    const keccak_word by_8 = {0x0605040302010007, 0x0e0d0c0b0a09080f, 0x0605040302010007,
                              0x0e0d0c0b0a09080f};
    const keccak_word by_56 = {0x0007060504030201, 0x080f0e0d0c0b0a09, 0x0007060504030201,
                               0x080f0e0d0c0b0a09};
    switch (count) {
    case 0:
        return word;
    case 8:
        return (keccak_word)_mm256_shuffle_epi8((__m256i)word, (__m256i)by_8);
    case 56:
        return (keccak_word)_mm256_shuffle_epi8((__m256i)word, (__m256i)by_56);
    default:
        return word << count | word >> (64 - count);
    }
}

#include "crypto/mldsa/keccak_rounds.h"

SLV_AVX2 void slv_keccak4_avx2(slv_keccak4 *state, unsigned lanes)
{
    (void)lanes;
    keccak_permute((keccak_word *)state->words);
}

/* Two words of every lane at a time. Both rates are an odd number of words. */
SLV_AVX2 void slv_read_blocks_avx2(uint8_t *const out[SLV_LANES], const slv_keccak4 *state,
                                   size_t rate)
{
    uint8_t *const to[SLV_LANES] = {out[0], out[1], out[2], out[3]}; /* no store can change these */
    const __m256i *words = (const __m256i *)state->words;
    const size_t last = rate / 8 - 1;
    for (size_t i = 0; i < last; i += 2) {
        __m256i even_lanes = _mm256_unpacklo_epi64(words[i], words[i + 1]);
        __m256i odd_lanes = _mm256_unpackhi_epi64(words[i], words[i + 1]);
        slv_store_halves(to[0] + 8 * i, to[2] + 8 * i, even_lanes);
        slv_store_halves(to[1] + 8 * i, to[3] + 8 * i, odd_lanes);
    }
#pragma GCC unroll 4
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        slv_store64(to[lane] + 8 * last, state->words[last][lane]);
    }
}

#endif
