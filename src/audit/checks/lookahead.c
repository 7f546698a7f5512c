#include "audit/checks/lookahead.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "evidence/rules/witness.h"

/* More than a batch of real transactions has. A block of millions of empty envelopes takes many
 * windows, and no more memory. */
#define WINDOW 2048

#define CACHE_LINE_BYTES 64
#define PREFETCH_BYTES   (16 * SLV_KIB)

struct slv_lookahead {
    const slv_seals *seals;
    slv_side_task side_task;
    atomic_bool failed;

    const slv_block *blocks;
    size_t block_count;
    size_t to_hash; /* of the blocks: all in the first window, and none in a later one */
    bool intact[SLV_BATCH_BLOCKS];

    /* Where the next window starts. */
    size_t at_block;
    size_t at_index;
    slv_block_list rest;

    size_t count;
    size_t taken;
    slv_examined window[WINDOW];
};

slv_status slv_lookahead_new(const slv_seals *seals, slv_lookahead **ahead, slv_error *err)
{
    *ahead = calloc(1, sizeof **ahead);
    if (!*ahead) {
        return slv_fail_memory(err);
    }
    (*ahead)->seals = seals;
    return SLV_OK;
}

void slv_lookahead_free(slv_lookahead *ahead)
{
    free(ahead);
}

static void lay_out_window(slv_lookahead *ahead)
{
    ahead->count = ahead->taken = 0;
    while (ahead->count < WINDOW && ahead->at_block < ahead->block_count) {
        const slv_block *block = &ahead->blocks[ahead->at_block];
        slv_examined *tx = &ahead->window[ahead->count];
        if (ahead->at_index == 0) {
            ahead->rest = block->envelopes;
        }
        if (!slv_block_list_next(&ahead->rest, &tx->bytes)) {
            ahead->at_block++;
            ahead->at_index = 0;
            continue;
        }
        tx->block = block->number;
        tx->index = ahead->at_index++;
        tx->code = slv_block_code(block, tx->index);
        tx->valid_in_history = slv_witness_takes_as_valid(block, tx->code);
        ahead->count++;
    }
}

/* Another core read these bytes. Parsing hops through them, and would wait at every hop. */
static void prefetch(slv_view envelope)
{
    size_t len = slv_view_head(envelope, PREFETCH_BYTES).len;
    for (size_t at = 0; at < len; at += CACHE_LINE_BYTES) {
        __builtin_prefetch(envelope.data + at);
    }
}

static bool examine_slice(slv_lookahead *ahead, size_t first)
{
    const slv_audit_basis *basis = &ahead->seals->basis;
    size_t left = ahead->count - first;
    size_t count = left < SLV_SEALS_AT_ONCE ? left : SLV_SEALS_AT_ONCE;
    bool failed = false;
    for (slv_examined *tx = &ahead->window[first]; tx < &ahead->window[first + count]; tx++) {
        prefetch(tx->bytes);
        slv_examine(tx, basis->trust, basis->history);
        failed = failed || tx->failed;
    }
    slv_seals_prepare(ahead->seals, &ahead->window[first], count);
    return !failed;
}

/* The long steps come first, so that the short ones even the cores out at the end. */
static void take_step(void *context, size_t step)
{
    slv_lookahead *ahead = context;
    bool done = true;
    if (step == 0 && ahead->side_task.run) {
        ahead->side_task.run(ahead->side_task.context);
    } else if (step > ahead->to_hash) {
        done = examine_slice(ahead, (step - 1 - ahead->to_hash) * SLV_SEALS_AT_ONCE);
    } else if (step > 0) {
        done = slv_block_check_data(&ahead->blocks[step - 1], &ahead->intact[step - 1], NULL) ==
               SLV_OK;
    }
    if (!done) {
        ahead->failed = true;
    }
}

static slv_status fill_window(slv_lookahead *ahead, slv_error *err)
{
    lay_out_window(ahead);
    size_t slices = (ahead->count + SLV_SEALS_AT_ONCE - 1) / SLV_SEALS_AT_ONCE;
    slv_thread_pool_run(ahead->seals->basis.pool, 1 + ahead->to_hash + slices, take_step, ahead);
    ahead->side_task = (slv_side_task){0};
    ahead->to_hash = 0;
    return ahead->failed ? slv_fail(err, SLV_E_INTERNAL, SLV_HINT("check OpenSSL's configuration"),
                                    "OpenSSL could not compute a hash")
                         : SLV_OK;
}

slv_status slv_lookahead_start(slv_lookahead *ahead, const slv_block *blocks, size_t count,
                               slv_side_task side_task, slv_error *err)
{
    assert(count <= SLV_BATCH_BLOCKS);
    ahead->side_task = side_task;
    ahead->blocks = blocks;
    ahead->block_count = count;
    ahead->to_hash = count;
    ahead->at_block = ahead->at_index = 0;
    return fill_window(ahead, err);
}

bool slv_lookahead_is_intact(const slv_lookahead *ahead, size_t block)
{
    return ahead->intact[block];
}

bool slv_lookahead_may_post(const slv_lookahead *ahead, size_t distance)
{
    return distance >= ahead->count - ahead->taken ||
           ahead->window[ahead->taken + distance].may_post;
}

slv_status slv_lookahead_next(slv_lookahead *ahead, slv_examined **tx, slv_error *err)
{
    if (ahead->taken == ahead->count) {
        SLV_TRY(fill_window(ahead, err));
    }
    assert(ahead->taken < ahead->count);
    *tx = &ahead->window[ahead->taken++];
    return SLV_OK;
}
