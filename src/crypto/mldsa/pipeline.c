#include "crypto/mldsa/pipeline.h"

#include "crypto/mldsa/challenge.h"
#include "crypto/mldsa/keys.h"
#include "crypto/mldsa/lane.h"
#include "crypto/mldsa/secrecy.h"

#define RATE        SLV_SHAKE256_RATE
#define SPARE_LANES (SLV_LANES - 1)
#define CHAIN_LANE  SPARE_LANES

_Static_assert(SLV_MASK_SLOTS >= SLV_L_MAX + SLV_LANES, "an attempt's masks must fit");

void slv_pipeline_start(slv_pipeline *pipeline, const slv_mldsa_private *key, const uint8_t *rnd,
                        const uint8_t *mu)
{
    pipeline->state = (slv_keccak4){0};
    pipeline->params = key->public->params;
    pipeline->backend = key->public->backend;
    pipeline->kappa = 0;
    pipeline->ready = 0;
    pipeline->batch = 0;
    pipeline->blocks_done = 0;
    const slv_view input[] = {SLV_VIEW(key->sk + SLV_SK_K_AT, SLV_K_BYTES),
                              SLV_VIEW(rnd, SLV_MLDSA_RND_BYTES), SLV_VIEW(mu, SLV_MLDSA_MU_BYTES)};
    slv_shake256(pipeline->backend->keccak, input, SLV_COUNT(input), pipeline->seed,
                 sizeof pipeline->seed);
}

static void start_batch(slv_pipeline *pipeline, size_t count)
{
    for (size_t lane = 0; lane < count; lane++) {
        slv_lane_seed(&pipeline->state, lane, SLV_VIEW_OF(pipeline->seed), pipeline->ready + lane,
                      RATE);
    }
    pipeline->batch = count;
    pipeline->blocks_done = 0;
}

/* Takes the batch, if there is one, a block further, and permutes the lanes in `others` too. */
static void advance(slv_pipeline *pipeline, unsigned others)
{
    pipeline->backend->keccak4(&pipeline->state, ((1U << pipeline->batch) - 1) | others);
    if (pipeline->batch == 0) {
        return;
    }
    uint8_t *out[SLV_LANES];
    for (size_t lane = 0; lane < SLV_LANES; lane++) {
        uint8_t *mask = pipeline->masks[(pipeline->ready + lane) % SLV_MASK_SLOTS];
        out[lane] = lane < pipeline->batch ? mask + pipeline->blocks_done * RATE : pipeline->unused;
    }
    pipeline->backend->read_blocks(out, &pipeline->state, RATE);
    if (++pipeline->blocks_done == SLV_MASK_BLOCKS) {
        pipeline->ready += pipeline->batch;
        pipeline->batch = 0;
    }
}

void slv_pipeline_mask(slv_pipeline *pipeline, size_t index, slv_poly *y)
{
    size_t number = pipeline->kappa + index;
    while (pipeline->ready <= number) {
        if (pipeline->batch == 0) { /* this one ends within the loop, so it can borrow every lane */
            start_batch(pipeline, pipeline->backend->lanes_are_free ? SLV_LANES : 1);
        }
        advance(pipeline, 0);
    }
    pipeline->backend->unpack(y, pipeline->masks[number % SLV_MASK_SLOTS], pipeline->params->z_bits,
                              pipeline->params->gamma1);
}

static void advance_chain(slv_pipeline *pipeline)
{
    bool room = pipeline->ready + SPARE_LANES <= pipeline->kappa + SLV_MASK_SLOTS;
    if (pipeline->batch == 0 && room && pipeline->backend->lanes_are_free) {
        start_batch(pipeline, SPARE_LANES);
    }
    advance(pipeline, 1U << CHAIN_LANE);
}

/* Leaves the first block of H(message) in the chain's lane. `message` is whole words. */
static void hash_in_chain(slv_pipeline *pipeline, slv_view message)
{
    slv_lane_clear(&pipeline->state, CHAIN_LANE);
    for (bool ended = false; !ended;) {
        ended = slv_lane_feed(&pipeline->state, CHAIN_LANE, &message);
        advance_chain(pipeline);
    }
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
    slv_shake stream;
    slv_lane_stream(&pipeline->state, CHAIN_LANE, pipeline->backend->keccak, &stream);
    slv_challenge_sample(c, pipeline->params->tau, &stream);
}

void slv_pipeline_next_attempt(slv_pipeline *pipeline)
{
    pipeline->kappa += pipeline->params->l;
}
