#include "audit/input/batch.h"

#include <assert.h>

/* A buffer is up to twice the size of the largest block that it has held. */
#define SPARE_BYTES (4 * SLV_BATCH_BYTES)

void slv_batch_clear(slv_batch *batch)
{
    for (size_t i = 0; i < SLV_BATCH_BLOCKS; i++) {
        slv_writer_clear(&batch->buffers[i]);
    }
    batch->count = batch->bytes = 0;
}

void slv_batch_reset(slv_batch *batch)
{
    size_t kept = 0;
    for (size_t i = 0; i < SLV_BATCH_BLOCKS; i++) {
        if (kept + batch->buffers[i].capacity > SPARE_BYTES) {
            slv_writer_clear(&batch->buffers[i]);
        }
        kept += batch->buffers[i].capacity;
    }
    batch->count = batch->bytes = 0;
}

bool slv_batch_is_full(const slv_batch *batch)
{
    return batch->count == SLV_BATCH_BLOCKS || batch->bytes >= SLV_BATCH_BYTES;
}

void slv_batch_take(slv_batch *batch, const slv_block *block, slv_writer *bytes)
{
    assert(batch->count < SLV_BATCH_BLOCKS);
    slv_writer spare = batch->buffers[batch->count];
    batch->bytes += bytes->len;
    batch->blocks[batch->count] = *block;
    batch->buffers[batch->count++] = *bytes;
    *bytes = spare;
    slv_writer_truncate(bytes, 0);
}
