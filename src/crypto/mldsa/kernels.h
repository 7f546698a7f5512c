/* The contract of each kernel. The portable twin defines the right answer; the AVX2 one exists on
 * x86-64 only. Unless it says otherwise, a kernel's time and addresses do not depend on its data.
 */
#ifndef SLV_CRYPTO_MLDSA_KERNELS_H
#define SLV_CRYPTO_MLDSA_KERNELS_H

#include "crypto/mldsa/poly.h"

#define SLV_LANES 4

/* Four Keccak states, side by side. */
typedef struct slv_keccak4 {
    alignas(32) uint64_t words[SLV_KECCAK_WORDS][SLV_LANES];
} slv_keccak4;

/* FIPS 202, Keccak-f[1600]. */
slv_keccak_permutation slv_keccak_portable, slv_keccak_bmi;

/* Permutes each lane whose bit is set in `lanes`. A back end may permute the others too. */
typedef void slv_keccak4_kernel(slv_keccak4 *state, unsigned lanes);
slv_keccak4_kernel slv_keccak4_portable, slv_keccak4_avx2;

/* Copies the first `rate` bytes of each lane, a block of SHAKE128 or SHAKE256, to its `out`. */
typedef void slv_read_blocks_kernel(uint8_t *const out[SLV_LANES], const slv_keccak4 *state,
                                    size_t rate);
slv_read_blocks_kernel slv_read_blocks_portable, slv_read_blocks_avx2;

typedef void slv_transform_kernel(slv_poly *p);

/* Algorithm 41. Takes |c| <= q and leaves |c| < 10q: each of the eight layers adds less than
 * 1.02q, so int32_t holds the sums with no reduction between layers. */
slv_transform_kernel slv_ntt_portable, slv_ntt_avx2;

/* Algorithm 42, times 2^32 to undo the factor that `dot` leaves. Takes |c| < q, so that the sums
 * stay below 256q < 2^31, and leaves 0 <= c < q. */
slv_transform_kernel slv_inverse_ntt_portable, slv_inverse_ntt_avx2;

/* Moves NTT-domain coefficients from the standard's order to the back end's. */
slv_transform_kernel slv_reorder_portable, slv_reorder_avx2;

/* The sum of a[i] * b[i] / 2^32 in the NTT domain, with |c| < q. At each coefficient the
 * products' sizes must add up to less than 256q^2. */
typedef void slv_dot_kernel(slv_poly *out, const slv_poly *a, const slv_poly *b, size_t count);
slv_dot_kernel slv_dot_portable, slv_dot_avx2;

/* Rejection sampling: adds to the `have` coefficients of `p` until it or `bytes` is used up, and
 * returns how many it has now. The time depends on which candidates are rejected. */
typedef size_t slv_sample_kernel(slv_poly *p, size_t have, slv_view bytes);
/* Algorithm 30, from whole triples of bytes. */
slv_sample_kernel slv_sample_uniform_portable, slv_sample_uniform_avx2;
/* Algorithm 31. */
slv_sample_kernel slv_sample_eta2_portable, slv_sample_eta2_avx2;
slv_sample_kernel slv_sample_eta4_portable, slv_sample_eta4_avx2;

/* Algorithms 17 and 19: each coefficient c is stored as top - c, in 3 to 20 bits. */
typedef void slv_pack_kernel(uint8_t *out, const slv_poly *p, unsigned bits, int32_t top);
typedef void slv_unpack_kernel(slv_poly *p, const uint8_t *in, unsigned bits, int32_t top);
slv_pack_kernel slv_pack_portable, slv_pack_avx2;
slv_unpack_kernel slv_unpack_portable, slv_unpack_avx2;

/* Algorithm 28 for one polynomial, in 4 or 6 bits. */
typedef void slv_pack_high_kernel(uint8_t *out, const slv_high_bits *w1, unsigned bits);
slv_pack_high_kernel slv_pack_high_portable, slv_pack_high_avx2;

/* Algorithm 35 on t + s2, for 0 <= t < q and |s2| <= q. Leaves -t1 in `t`, as `pack` negates. */
typedef void slv_power2round_kernel(slv_poly *t, slv_poly *t0, const slv_poly *s2);
slv_power2round_kernel slv_power2round_portable, slv_power2round_avx2;

/* Algorithm 36. Takes 0 <= c < q, and leaves the low bits in `w`. */
typedef void slv_decompose_kernel(slv_high_bits *w1, slv_poly *w, int32_t gamma2);
slv_decompose_kernel slv_decompose_portable, slv_decompose_avx2;

/* Algorithm 39: marks where adding ct0 moves the high bits of w - cs2, which are `w1`, and whose
 * low bits are `r0`. Takes 0 <= ct0 < q and leaves it centred. Returns the number of marks. */
typedef uint32_t slv_make_hint_kernel(slv_hint_bits *h, slv_poly *ct0, const slv_poly *r0,
                                      const slv_high_bits *w1, int32_t gamma2);
slv_make_hint_kernel slv_make_hint_portable, slv_make_hint_avx2;

/* Whether some |c| >= bound. Takes |c| < 2^30. */
typedef bool slv_reaches_kernel(const slv_poly *p, int32_t bound);
slv_reaches_kernel slv_reaches_portable, slv_reaches_avx2;

/* Lays out sign * s, for |s| <= 4 and a sign of 1 or -1. */
typedef void slv_rotations_kernel(slv_rotations *out, const slv_poly *s, int8_t sign);
slv_rotations_kernel slv_rotations_portable, slv_rotations_avx2;

/* p += c * s, with no reduction. The addresses depend on c, but not on s. */
typedef void slv_add_product_kernel(slv_poly *p, const slv_challenge *c, const slv_rotations *s);
slv_add_product_kernel slv_add_product_portable, slv_add_product_avx2;

/* Each fills the tables of its kernels, once, before any is called. */
void slv_ntt_avx2_prepare(void);
void slv_sample_avx2_prepare(void);

/* The challenge times a small polynomial is a sum of tau rotations, added up in bytes. */

/* Where the batch of terms that starts at `first` ends. A byte holds 31 terms of size 4. */
static inline size_t slv_sparse_batch_end(const slv_challenge *c, size_t first)
{
    size_t end = first + INT8_MAX / 4;
    return end < c->count ? end : c->count;
}

#endif
