/* What identifies a channel: its name, and the header hash of its block 0. */
#ifndef SLV_FABRIC_GENESIS_H
#define SLV_FABRIC_GENESIS_H

#include "fabric/block.h"

#define SLV_CHANNEL_NAME_MAX_CHARS 249 /* Fabric's limit */

typedef struct slv_genesis {
    char channel[SLV_CHANNEL_NAME_MAX_CHARS + 1];
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
} slv_genesis;

/* SLV_E_FORMAT unless it is a configuration block, numbered 0, with the right data hash. */
SLV_MUST_CHECK slv_status slv_genesis_of(const slv_block *block, slv_genesis *genesis,
                                         slv_error *err);
/* From a single block, or from the start of a block file. */
SLV_MUST_CHECK slv_status slv_genesis_read(const char *path, slv_genesis *genesis, slv_error *err);

#endif
