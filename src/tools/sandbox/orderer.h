/* What the sandbox writes as an orderer: the transaction of the genesis block, and the signature
 * on a block of a channel that is never reconfigured. */
#ifndef SLV_TOOLS_SANDBOX_ORDERER_H
#define SLV_TOOLS_SANDBOX_ORDERER_H

#include "fabric/block.h"
#include "fabric/identity.h"
#include "tools/sandbox/channel.h"

/* Appends an unsigned CONFIG Envelope that names the hash and each member's CA. It has no orderer's
 * address and no policies, because the sandbox has none: a real peer could not join this channel.
 */
SLV_MUST_CHECK slv_status slv_configuration_write(const slv_channel *channel, slv_writer *envelope,
                                                  slv_error *err);

/* Appends the block's first slot of metadata. As in Fabric, nobody signs the genesis block. */
SLV_MUST_CHECK slv_status slv_block_signatures_write(slv_writer *out, const slv_identity *orderer,
                                                     const slv_block *block, slv_error *err);

#endif
