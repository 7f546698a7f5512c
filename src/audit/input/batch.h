/* A run of blocks that are in memory together, so that all cores can work on them. */
#ifndef SLV_AUDIT_INPUT_BATCH_H
#define SLV_AUDIT_INPUT_BATCH_H

#include "base/file.h"
#include "fabric/block.h"

/* Enough to keep many cores busy between two meetings, and little enough for their cache. */
#define SLV_BATCH_BYTES  (4 * SLV_MIB)
#define SLV_BATCH_BLOCKS 512

/* Start from {0}. */
typedef struct slv_batch {
    slv_block blocks[SLV_BATCH_BLOCKS];
    slv_writer buffers[SLV_BATCH_BLOCKS]; /* what each block borrows from */
    size_t count;
    size_t bytes;
} slv_batch;

void slv_batch_clear(slv_batch *batch);
/* Empties it, and keeps a bounded amount of its memory. */
void slv_batch_reset(slv_batch *batch);

bool slv_batch_is_full(const slv_batch *batch);
/* Takes the memory of `bytes`, from which `block` borrows, and leaves other memory there. */
void slv_batch_take(slv_batch *batch, const slv_block *block, slv_writer *bytes);

/* Adds blocks to an empty batch. Adding none means that there are no more. */
typedef struct slv_batch_source {
    slv_status (*fill)(void *context, slv_batch *batch, slv_error *err);
    void *context;
} slv_batch_source;

#endif
