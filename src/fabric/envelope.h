/* A common.Envelope, read strictly. Every view borrows from the bytes that were parsed. */
#ifndef SLV_FABRIC_ENVELOPE_H
#define SLV_FABRIC_ENVELOPE_H

#include "fabric/block.h"
#include "fabric/proposal.h"

typedef struct slv_envelope {
    slv_view bytes;   /* the whole message */
    slv_view payload; /* what the signature covers */
    slv_view signature;
    slv_header header;
    slv_view data; /* `header.type` says what it is */
} slv_envelope;

SLV_MUST_CHECK slv_status slv_envelope_parse(slv_view bytes, slv_envelope *envelope,
                                             slv_error *err);

/* Fabric's rule for every envelope outside a configuration block: a payload, a signature, and the
 * same bytes when encoded again. The data hash alone does not fix where one envelope ends. */
SLV_MUST_CHECK slv_status slv_envelope_check_encoding(slv_view bytes, slv_error *err);

/* The id that an envelope claims; empty if it cannot be read. */
slv_view slv_envelope_tx_id(slv_view bytes);

/* A block names no channel, but its envelopes do. Empty if none of them can be read. */
slv_view slv_block_channel(const slv_block *block);
bool slv_block_is_config(const slv_block *block);

#endif
