/* The ring Z_q[X]/(X^256 + 1), and the forms that its elements take here. */
#ifndef SLV_CRYPTO_MLDSA_POLY_H
#define SLV_CRYPTO_MLDSA_POLY_H

#include <stdalign.h>

#include "crypto/mldsa/mldsa.h"

#define SLV_N         ((size_t)256)
#define SLV_Q         8380417
#define SLV_Q_INVERSE 58728449 /* mod 2^32 */

#define SLV_T0_BITS 13 /* d */
#define SLV_T1_BITS 10
#define SLV_T0_TOP  (1 << (SLV_T0_BITS - 1))

#define SLV_GAMMA2_NARROW ((SLV_Q - 1) / 88)
#define SLV_GAMMA2_WIDE   ((SLV_Q - 1) / 32)

#define SLV_RHO_BYTES       ((size_t)32)
#define SLV_RHO_PRIME_BYTES ((size_t)64)
#define SLV_K_BYTES         ((size_t)32)
#define SLV_TR_BYTES        ((size_t)64)

/* The largest values among the parameter sets. */
#define SLV_K_MAX             8
#define SLV_L_MAX             7
#define SLV_TAU_MAX           60
#define SLV_C_TILDE_MAX_BYTES 64
#define SLV_W1_MAX_BYTES      1024

#define SLV_PACKED_BYTES(bits) (SLV_N / 8 * (bits))

/* For a function whose constant arguments must reach its loops. */
#define SLV_INLINE static inline __attribute__((always_inline))

/* In the NTT domain (names ending in _hat), the order of the coefficients is the back end's own. */
typedef struct slv_poly {
    alignas(32) int32_t c[SLV_N];
} slv_poly;

/* One polynomial of w1, the high bits. */
typedef struct slv_high_bits {
    alignas(32) uint8_t c[SLV_N];
} slv_high_bits;

/* One polynomial of h: coefficient i is bit i % 64 of word i / 64. */
typedef struct slv_hint_bits {
    uint64_t words[SLV_N / 64];
} slv_hint_bits;

/* A polynomial s with |s| <= 4, laid out as -s, s, -s. As X^256 = -1, the 256 bytes from offset
 * 256 - i are X^i * s, and those from offset 512 - i are -X^i * s. */
typedef struct slv_rotations {
    alignas(32) int8_t c[3 * SLV_N];
} slv_rotations;

/* The challenge c: each of its tau terms, as its offset into an slv_rotations. */
typedef struct slv_challenge {
    size_t count;
    uint16_t offsets[SLV_TAU_MAX];
} slv_challenge;

/* All ones for a negative value, else zero. */
static inline int32_t slv_sign_mask(int32_t value)
{
    int32_t mask = value >> 31;
    __asm__("" : "+r"(mask)); /* hides the two values, so that no compiler makes a branch of them */
    return mask;
}

/* From -q <= value < 2q to 0 <= value < q. */
static inline int32_t slv_canonical(int32_t value)
{
    value += (slv_sign_mask(value) & SLV_Q) - SLV_Q;
    return value + (slv_sign_mask(value) & SLV_Q);
}

#endif
