/* The transaction of the genesis block. */
#ifndef SLV_TOOLS_SANDBOX_CONFIGURATION_H
#define SLV_TOOLS_SANDBOX_CONFIGURATION_H

#include "tools/sandbox/channel.h"

/* Appends an unsigned CONFIG Envelope that names the hash and each member's CA. It has no orderer's
 * address and no policies, because the sandbox has none: a real peer could not join this channel.
 */
SLV_MUST_CHECK slv_status slv_configuration_write(const slv_channel *channel, slv_writer *envelope,
                                                  slv_error *err);

#endif
