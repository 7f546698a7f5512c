/* Describes a block. */
#ifndef SLV_TOOLS_INSPECT_BLOCK_H
#define SLV_TOOLS_INSPECT_BLOCK_H

#include "fabric/block.h"
#include "tools/inspect/description.h"

/* Its header, and its transactions only counted. */
cJSON *slv_describe_block_briefly(const slv_block *block);
cJSON *slv_describe_block(const slv_block *block, const slv_described_channel *channel);

/* One of its envelopes, with its place and what the peer decided. */
cJSON *slv_describe_transaction(const slv_block *block, size_t index, slv_view envelope,
                                const slv_described_channel *channel);

#endif
