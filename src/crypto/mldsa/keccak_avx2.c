/* Four Keccak states at once, one in each 64-bit lane. */
#ifdef __x86_64__

#include "crypto/mldsa/avx2.h"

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

#endif
