/* What a peer decided about a transaction: one byte for each, in a block's metadata. */
#ifndef SLV_FABRIC_VALIDATION_H
#define SLV_FABRIC_VALIDATION_H

#include <stdint.h>

/* protos.TxValidationCode. Only SLV_TX_VALID changes the state. */
typedef enum slv_validation_code {
    SLV_TX_VALID = 0,
    SLV_TX_NIL_ENVELOPE = 1,
    SLV_TX_BAD_PAYLOAD = 2,
    SLV_TX_BAD_COMMON_HEADER = 3,
    SLV_TX_BAD_CREATOR_SIGNATURE = 4,
    SLV_TX_INVALID_ENDORSER_TRANSACTION = 5,
    SLV_TX_INVALID_CONFIG_TRANSACTION = 6,
    SLV_TX_UNSUPPORTED_TX_PAYLOAD = 7,
    SLV_TX_BAD_PROPOSAL_TXID = 8,
    SLV_TX_DUPLICATE_TXID = 9,
    SLV_TX_ENDORSEMENT_POLICY_FAILURE = 10,
    SLV_TX_MVCC_READ_CONFLICT = 11,
    SLV_TX_PHANTOM_READ_CONFLICT = 12,
    SLV_TX_UNKNOWN_TX_TYPE = 13,
    SLV_TX_TARGET_CHAIN_NOT_FOUND = 14,
    SLV_TX_MARSHAL_TX_ERROR = 15,
    SLV_TX_NIL_TXACTION = 16,
    SLV_TX_EXPIRED_CHAINCODE = 17,
    SLV_TX_CHAINCODE_VERSION_CONFLICT = 18,
    SLV_TX_BAD_HEADER_EXTENSION = 19,
    SLV_TX_BAD_CHANNEL_HEADER = 20,
    SLV_TX_BAD_RESPONSE_PAYLOAD = 21,
    SLV_TX_BAD_RWSET = 22,
    SLV_TX_ILLEGAL_WRITESET = 23,
    SLV_TX_INVALID_WRITESET = 24,
    SLV_TX_INVALID_CHAINCODE = 25,
    SLV_TX_NOT_VALIDATED = 254,
    SLV_TX_INVALID_OTHER_REASON = 255,
} slv_validation_code;

/* Fabric's own name, such as "MVCC_READ_CONFLICT", or "UNKNOWN" for a code that is not above. */
const char *slv_validation_name(uint64_t code);

#endif
