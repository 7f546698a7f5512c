/* An orderer's signature on a block of a channel that is never reconfigured. */
#ifndef SLV_TOOLS_SANDBOX_BLOCK_SIGNING_H
#define SLV_TOOLS_SANDBOX_BLOCK_SIGNING_H

#include "fabric/block.h"
#include "fabric/identity.h"

/* Appends the block's first slot of metadata. As in Fabric, nobody signs the genesis block. */
SLV_MUST_CHECK slv_status slv_block_signatures_write(slv_writer *out, const slv_identity *orderer,
                                                     const slv_block *block, slv_error *err);

#endif
