/* All the hashing of the signing loop, in one four-lane Keccak.
 *
 * An attempt needs five permutations for each polynomial of its mask y, which are independent, and
 * then eight to ten for its challenge, which form a chain. So the chain runs in one lane, while
 * the other three make the masks of the attempts to come. */
#ifndef SLV_CRYPTO_MLDSA_PIPELINE_H
#define SLV_CRYPTO_MLDSA_PIPELINE_H

#include "crypto/mldsa/backend.h"

#define SLV_MASK_BLOCKS 5  /* hold 256 coefficients of 18 or 20 bits */
#define SLV_MASK_SLOTS  18 /* this attempt's masks, the next one's, and a batch under way */

/* Holds secrets: wipe it. */
typedef struct slv_pipeline {
    slv_keccak4 state;
    const slv_mldsa_params *params;
    const slv_backend *backend;
    uint8_t seed[SLV_RHO_PRIME_BYTES]; /* rho'' */
    size_t kappa;                      /* the number of this attempt's first mask */
    size_t ready;                      /* masks below this number are complete */
    size_t batch;       /* how many masks from `ready` on are under way, one in each lane */
    size_t blocks_done; /* of each of those */
    uint8_t masks[SLV_MASK_SLOTS][SLV_MASK_BLOCKS * SLV_SHAKE256_RATE]; /* a ring, still packed */
    uint8_t unused[SLV_SHAKE256_RATE]; /* takes the blocks of the lanes outside the batch */
} slv_pipeline;

/* Algorithm 7, line 7: seeds the masks with H(K || rnd || mu). */
void slv_pipeline_start(slv_pipeline *pipeline, const slv_mldsa_private *key, const uint8_t *rnd,
                        const uint8_t *mu);

/* Algorithm 34, ExpandMask: polynomial `index` of this attempt's y. May be asked for again. */
void slv_pipeline_mask(slv_pipeline *pipeline, size_t index, slv_poly *y);

/* Algorithm 7, lines 15 and 16. `commitment` is mu and then the packed w1. */
void slv_pipeline_challenge(slv_pipeline *pipeline, slv_view commitment, uint8_t *c_tilde,
                            slv_challenge *c);

void slv_pipeline_next_attempt(slv_pipeline *pipeline);

#endif
