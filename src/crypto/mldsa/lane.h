/* SHAKE in one lane of four. The caller permutes, so that lanes can be at different jobs. */
#ifndef SLV_CRYPTO_MLDSA_LANE_H
#define SLV_CRYPTO_MLDSA_LANE_H

#include "crypto/mldsa/kernels.h"
#include "crypto/mldsa/words.h"

SLV_INLINE void slv_lane_clear(slv_keccak4 *state, size_t lane)
{
#pragma GCC unroll 25
    for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
        state->words[i][lane] = 0;
    }
}

/* Adds whole words, at most a block of them. */
SLV_INLINE void slv_lane_absorb(slv_keccak4 *state, size_t lane, slv_view bytes)
{
#pragma GCC unroll 17
    for (size_t i = 0; i < bytes.len / 8; i++) {
        state->words[i][lane] ^= slv_load64(bytes.data + 8 * i);
    }
}

/* Ends a message whose last block holds `used` bytes. */
SLV_INLINE void slv_lane_pad(slv_keccak4 *state, size_t lane, size_t used, size_t rate)
{
    state->words[used / 8][lane] ^= (uint64_t)SLV_SHAKE_PAD_FIRST << (used % 8 * 8);
    state->words[rate / 8 - 1][lane] ^= (uint64_t)SLV_SHAKE_PAD_LAST << 56;
}

/* Adds the next block of a SHAKE256 message of whole words. True if that was its last. */
SLV_INLINE bool slv_lane_feed(slv_keccak4 *state, size_t lane, slv_view *message)
{
    if (message->len >= SLV_SHAKE256_RATE) {
        slv_lane_absorb(state, lane, SLV_VIEW(message->data, SLV_SHAKE256_RATE));
        *message = slv_view_skip(*message, SLV_SHAKE256_RATE);
        return false;
    }
    slv_lane_absorb(state, lane, *message);
    slv_lane_pad(state, lane, message->len, SLV_SHAKE256_RATE);
    return true;
}

/* Starts the stream of `seed` and a two-byte nonce, from which each polynomial is sampled. */
SLV_INLINE void slv_lane_seed(slv_keccak4 *state, size_t lane, slv_view seed, size_t nonce,
                              size_t rate)
{
    slv_lane_clear(state, lane);
    slv_lane_absorb(state, lane, seed);
    state->words[seed.len / 8][lane] = (uint16_t)nonce;
    slv_lane_pad(state, lane, seed.len + 2, rate);
}

/* Goes on by itself with the SHAKE256 stream whose first block is in the lane. */
SLV_INLINE void slv_lane_stream(const slv_keccak4 *state, size_t lane,
                                slv_keccak_permutation *permute, slv_shake *stream)
{
    stream->permute = permute;
    stream->rate = SLV_SHAKE256_RATE;
    stream->used = 0;
    stream->squeezing = true;
    for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
        stream->state[i] = state->words[i][lane];
    }
}

/* Copies out whole words, at most a block of them. */
SLV_INLINE void slv_lane_read(const slv_keccak4 *state, size_t lane, uint8_t *out, size_t len)
{
#pragma GCC unroll 21
    for (size_t i = 0; i < len / 8; i++) {
        slv_store64(out + 8 * i, state->words[i][lane]);
    }
}

#endif
