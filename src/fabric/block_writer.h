/* Making blocks, and writing them in either encoding. */
#ifndef SLV_FABRIC_BLOCK_WRITER_H
#define SLV_FABRIC_BLOCK_WRITER_H

#include "fabric/block.h"

typedef struct slv_block_draft {
    uint64_t number;
    slv_view previous_hash;
    const slv_view *envelopes;
    size_t envelope_count;
    slv_view metadata[SLV_BLOCK_SLOTS];
} slv_block_draft;

/* Computes the data hash. `block` borrows from `storage`, whose content is replaced. */
SLV_MUST_CHECK slv_status slv_block_build(const slv_block_draft *draft, slv_writer *storage,
                                          slv_block *block, slv_error *err);

/* Appends the common.Block protobuf. */
void slv_block_write(slv_writer *out, const slv_block *block);
/* Appends what a block file holds for the block: the record, with its length in front. */
void slv_block_write_framed(slv_writer *out, const slv_block *block);

#endif
