/* The orderers' signatures in a block's metadata, read strictly. Every view borrows from it. */
#ifndef SLV_FABRIC_BLOCK_SIGNATURES_H
#define SLV_FABRIC_BLOCK_SIGNATURES_H

#include "base/pb.h"
#include "fabric/block.h"

typedef struct slv_block_signatures {
    slv_view value; /* an OrdererBlockMetadata */
    slv_pb_list items;
} slv_block_signatures;

SLV_MUST_CHECK slv_status slv_block_signatures_parse(const slv_block *block,
                                                     slv_block_signatures *signatures,
                                                     slv_error *err);

/* The same in two steps, for a caller that keeps the slot and not the block. */
slv_view slv_block_signatures_slot(const slv_block *block);
SLV_MUST_CHECK slv_status slv_block_signatures_parse_slot(slv_view slot,
                                                          slv_block_signatures *signatures,
                                                          slv_error *err);

/* It signs value || header || the block's header in DER. */
typedef struct slv_block_signature {
    slv_view header;
    slv_view signature;
    bool by_consenter; /* a BFT orderer gives its number in the configuration, not its identity */
    uint64_t consenter;
    slv_view creator; /* a SerializedIdentity */
} slv_block_signature;

SLV_MUST_CHECK slv_status slv_block_signature_parse(slv_view item, slv_block_signature *signature,
                                                    slv_error *err);

/* The number that the block gives for the latest configuration block, which may be its own. */
bool slv_block_last_config(const slv_block *block, uint64_t *number);

#endif
