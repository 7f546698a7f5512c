#include "crypto/mldsa/pipeline.h"

#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/keys.h"
#include "crypto/mldsa/lane.h"
#include "crypto/mldsa/secrecy.h"

#define RATE       SLV_SHAKE256_RATE
#define CHAIN_LANE SLV_MASK_LANES
#define CHAIN_BIT  (1U << CHAIN_LANE)

_Static_assert(SLV_MASK_SLOTS >= SLV_L_MAX + SLV_MASK_LANES, "an attempt's masks must fit");

void slv_pipeline_start(slv_pipeline *pipeline, const slv_mldsa_private *key, const uint8_t *rnd,
                        const uint8_t *mu)
{
    pipeline->state = (slv_keccak4){0};
    pipeline->params = key->public->params;
    pipeline->backend = key->public->backend;
    pipeline->kappa = 0;
    pipeline->ready = 0;
    pipeline->blocks_done = 0;
    const slv_view input[] = {SLV_VIEW(key->sk + SLV_SK_K_AT, SLV_K_BYTES),
                              SLV_VIEW(rnd, SLV_MLDSA_RND_BYTES), SLV_VIEW(mu, SLV_MLDSA_MU_BYTES)};
    slv_shake256(pipeline->backend->keccak, input, SLV_COUNT(input), pipeline->seed,
                 sizeof pipeline->seed);
}

/* Takes the first `count` mask lanes one block further, and permutes the lanes in `others` too. */
static void advance_masks(slv_pipeline *pipeline, size_t count, unsigned others)
{
    if (pipeline->blocks_done == 0) {
        for (size_t lane = 0; lane < count; lane++) {
            slv_lane_seed(&pipeline->state, lane, SLV_VIEW_OF(pipeline->seed),
                          pipeline->ready + lane, RATE);
        }
    }
    pipeline->backend->keccak4(&pipeline->state, ((1U << count) - 1) | others);
    for (size_t lane = 0; lane < count; lane++) {
        uint8_t *mask = pipeline->masks[(pipeline->ready + lane) % SLV_MASK_SLOTS];
        slv_lane_read(&pipeline->state, lane, mask + pipeline->blocks_done * RATE, RATE);
    }
    if (++pipeline->blocks_done == SLV_MASK_BLOCKS) {
        pipeline->blocks_done = 0;
        pipeline->ready += count;
    }
}

void slv_pipeline_mask(slv_pipeline *pipeline, size_t index, slv_poly *y)
{
    size_t number = pipeline->kappa + index;
    while (pipeline->ready <= number) {
        advance_masks(pipeline, pipeline->backend->lanes_are_free ? SLV_MASK_LANES : 1, 0);
    }
    pipeline->backend->unpack(y, pipeline->masks[number % SLV_MASK_SLOTS], pipeline->params->z_bits,
                              pipeline->params->gamma1);
}

/* A batch that is under way always has room, since kappa only grows: it is never left halfway,
 * to have its lanes permuted behind its back. */
static void advance_chain(slv_pipeline *pipeline)
{
    bool room = pipeline->ready + SLV_MASK_LANES <= pipeline->kappa + SLV_MASK_SLOTS;
    if (pipeline->backend->lanes_are_free && room) {
        advance_masks(pipeline, SLV_MASK_LANES, CHAIN_BIT);
    } else {
        pipeline->backend->keccak4(&pipeline->state, CHAIN_BIT);
    }
}

/* Leaves the first block of H(message) in the chain's lane. `message` is whole words. */
static void hash_in_chain(slv_pipeline *pipeline, slv_view message)
{
    slv_lane_clear(&pipeline->state, CHAIN_LANE);
    for (; message.len >= RATE; message = slv_view_skip(message, RATE)) {
        slv_lane_absorb(&pipeline->state, CHAIN_LANE, SLV_VIEW(message.data, RATE));
        advance_chain(pipeline);
    }
    slv_lane_absorb(&pipeline->state, CHAIN_LANE, message);
    slv_lane_pad(&pipeline->state, CHAIN_LANE, message.len, RATE);
    advance_chain(pipeline);
}

void slv_pipeline_challenge(slv_pipeline *pipeline, slv_view commitment, uint8_t *c_tilde,
                            slv_challenge *c)
{
    size_t len = pipeline->params->c_tilde_bytes;
    hash_in_chain(pipeline, commitment);
    slv_lane_read(&pipeline->state, CHAIN_LANE, c_tilde, len);
    /* Public, even if the attempt is rejected: a hash of w1, which depends on y and not on s1, s2
     * or t0. */
    SLV_DECLASSIFY(c_tilde, len);
    hash_in_chain(pipeline, SLV_VIEW(c_tilde, len));

    /* The first block is nearly always enough. If it is not, the stream goes on by itself. */
    slv_shake stream = {.permute = pipeline->backend->keccak, .rate = RATE, .squeezing = true};
    for (size_t i = 0; i < SLV_KECCAK_WORDS; i++) {
        stream.state[i] = pipeline->state.words[i][CHAIN_LANE];
    }
    slv_challenge_sample(c, pipeline->params->tau, &stream);
}

void slv_pipeline_next_attempt(slv_pipeline *pipeline)
{
    pipeline->kappa += pipeline->params->l;
}
