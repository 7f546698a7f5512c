/* A block in its two encodings, and the two hashes that chain it.
 *
 * Peers send the common.Block protobuf. On disk they keep a *record*, which is not protobuf:
 *
 *     number, data hash, previous hash, count, envelopes..., count, metadata slots...
 *
 * with numbers as varints, and a varint length in front of each byte string. */
#ifndef SLV_FABRIC_BLOCK_H
#define SLV_FABRIC_BLOCK_H

#include "base/pb.h"
#include "crypto/hash.h"
#include "fabric/validation.h"

#define SLV_BLOCK_HASH_BYTES SLV_SHA256_BYTES

/* No metadata is under the hash chain, and honest nodes hold different signatures. */
typedef enum slv_block_slot {
    SLV_BLOCK_SIGNATURES,
    SLV_BLOCK_LAST_CONFIG,
    SLV_BLOCK_VALIDATION_CODES,
    SLV_BLOCK_ORDERER,
    SLV_BLOCK_COMMIT_HASH,
    SLV_BLOCK_SLOTS,
} slv_block_slot;

/* Byte strings in either encoding, already checked. Copy it to walk it again. */
typedef struct slv_block_list {
    slv_reader rest;
    size_t count;
    bool tagged; /* each is a protobuf field */
} slv_block_list;

bool slv_block_list_next(slv_block_list *list, slv_view *item);

/* Borrows from the bytes that it was parsed from. */
typedef struct slv_block {
    uint64_t number;
    slv_view previous_hash; /* SLV_BLOCK_HASH_BYTES, or empty in block 0 */
    slv_view data_hash;     /* SLV_BLOCK_HASH_BYTES, as claimed */
    slv_block_list envelopes;
    slv_block_list metadata;
    slv_view codes; /* the slot of validation codes; empty in an orderer's copy */
} slv_block;

/* These check the encoding, and no hash. A record comes without the length that frames it. */
SLV_MUST_CHECK slv_status slv_block_parse(slv_view protobuf, slv_block *block, slv_error *err);
SLV_MUST_CHECK slv_status slv_block_parse_record(slv_view record, slv_block *block, slv_error *err);

/* Whether the first SLV_BLOCK_SNIFF_BYTES of a file start a Block protobuf or a framed record. */
#define SLV_BLOCK_SNIFF_BYTES 96
bool slv_block_sniff(slv_view start);

/* For a record that is shorter than its length says: whether an interrupted write explains that,
 * rather than damage to the length. */
bool slv_block_record_is_torn(slv_view start);

/* SLV_TX_NOT_VALIDATED unless the block has exactly one code for each envelope. */
slv_validation_code slv_block_code(const slv_block *block, size_t index);

/* The header as it is hashed, and as orderers sign it. */
void slv_block_write_header_der(slv_writer *out, const slv_block *block);
SLV_MUST_CHECK slv_status slv_block_hash_header(const slv_block *block,
                                                uint8_t hash[SLV_BLOCK_HASH_BYTES], slv_error *err);
/* Whether the envelopes have the hash that the header claims. */
SLV_MUST_CHECK slv_status slv_block_check_data(const slv_block *block, bool *intact,
                                               slv_error *err);

/* The orderers' signatures in a block's metadata, read strictly. Every view borrows from it. */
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
