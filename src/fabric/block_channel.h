/* Which channel a block is of, as far as no member can have a say in that. */
#ifndef SLV_FABRIC_BLOCK_CHANNEL_H
#define SLV_FABRIC_BLOCK_CHANNEL_H

#include "fabric/block.h"

/* The channel that its configuration or its first valid transaction names: an orderer wrote the
 * one, and a peer checked the other. Empty if it has neither, as any other envelope may name any
 * channel. */
slv_view slv_block_proven_channel(const slv_block *block);

#endif
