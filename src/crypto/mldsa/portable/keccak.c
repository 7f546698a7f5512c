/* Keccak in general registers. */
#include "crypto/mldsa/lane.h"

#define KECCAK_FUNCTION SLV_INLINE

typedef uint64_t keccak_word;

SLV_INLINE keccak_word rotate_left(keccak_word word, int count)
{
    return word << count | word >> (-count & 63);
}

#include "crypto/mldsa/keccak_rounds.h"

void slv_keccak_portable(uint64_t state[SLV_KECCAK_WORDS])
{
    keccak_permute(state);
}

#ifdef __x86_64__
/* The same code with ANDN and RORX, which leave their operands alone and so save the copies. */
__attribute__((target("bmi,bmi2"))) void slv_keccak_bmi(uint64_t state[SLV_KECCAK_WORDS])
{
    keccak_permute(state);
}
#endif

void slv_keccak4_portable(slv_keccak4 *state, unsigned lanes)
{
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        if (lanes >> lane & 1) {
            uint64_t single[SLV_KECCAK_WORDS];
            for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
                single[i] = state->words[i][lane];
            }
            slv_keccak_portable(single);
            for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
                state->words[i][lane] = single[i];
            }
        }
    }
}

void slv_read_blocks_portable(uint8_t *const out[SLV_LANES], const slv_keccak4 *state, size_t rate)
{
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        slv_lane_read(state, lane, out[lane], rate);
    }
}
