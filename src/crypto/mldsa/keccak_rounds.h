/* Keccak-f[1600] (FIPS 202, section 3), written once for words and for vectors of words.
 *
 * The including file first defines the type `keccak_word`, the function `rotate_left`, and
 * KECCAK_FUNCTION, the attributes of both functions here. The loops unroll fully, so that every
 * index and every rotation is a constant. */
#ifndef SLV_CRYPTO_MLDSA_KECCAK_ROUNDS_H
#define SLV_CRYPTO_MLDSA_KECCAK_ROUNDS_H

#include "crypto/mldsa/poly.h"

#define KECCAK_ROUNDS 24

/* Algorithms 5 and 6. */
static const uint64_t iota_constants[KECCAK_ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

/* Algorithm 2, mod 64, by y and then x. */
static const int rho_offsets[5][5] = {
    {0, 1, 62, 28, 27},  {36, 44, 6, 55, 20}, {3, 10, 43, 25, 39},
    {41, 45, 15, 21, 8}, {18, 2, 61, 56, 14},
};

/* One round, a row of the output at a time. `parity` holds the column sums of `in`, and is left
 * with those of `out`. */
KECCAK_FUNCTION void keccak_round(keccak_word *out, const keccak_word *in, keccak_word parity[5],
                                  uint64_t iota)
{
    keccak_word theta[5];
#pragma GCC unroll 5
    for (int x = 0; x < 5; x++) {
        theta[x] = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
    }
#pragma GCC unroll 5
    for (int y = 0; y < 5; y++) {
        keccak_word row[5];
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            int column = (x + 3 * y) % 5; /* pi takes (x, y) from (x + 3y, x) */
            row[x] = rotate_left(in[column + 5 * x] ^ theta[column], rho_offsets[x][column]);
        }
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            keccak_word word = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
            if (x == 0 && y == 0) {
                word ^= iota;
            }
            out[x + 5 * y] = word;
            if (y == 0) {
                parity[x] = word;
            } else {
                parity[x] ^= word;
            }
        }
    }
}

KECCAK_FUNCTION void keccak_permute(keccak_word *state)
{
    keccak_word other[SLV_KECCAK_WORDS];
    keccak_word parity[5];
    /* Keeps `other` in memory. It cannot fit the registers, and GCC does worse when it tries. */
    __asm__("" : : "r"(other) : "memory");
#pragma GCC unroll 5
    for (int x = 0; x < 5; x++) {
        parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
    }
    for (int round = 0; round < KECCAK_ROUNDS; round += 2) {
        keccak_round(other, state, parity, iota_constants[round]);
        keccak_round(state, other, parity, iota_constants[round + 1]);
    }
}

#endif
