/* A proposal and its header, read strictly. Every view borrows from the bytes that were parsed. */
#ifndef SLV_FABRIC_PROPOSAL_H
#define SLV_FABRIC_PROPOSAL_H

#include "base/pb.h"
#include "crypto/hash.h"

#define SLV_PROCESS_PROPOSAL_PATH "/protos.Endorser/ProcessProposal"

/* ChannelHeader.type */
#define SLV_HEADER_CONFIG        1
#define SLV_HEADER_CONFIG_UPDATE 2
#define SLV_HEADER_TRANSACTION   3

/* Fabric's name for it, or "UNKNOWN". */
const char *slv_header_type_name(uint64_t type);

/* A SerializedIdentity. */
typedef struct slv_creator {
    slv_view msp_id;
    slv_view certificate; /* PEM */
} slv_creator;

SLV_MUST_CHECK slv_status slv_creator_parse(slv_view bytes, slv_creator *creator, slv_error *err);

/* A Header, of a proposal or of an envelope's payload. */
typedef struct slv_header {
    slv_view channel_header;   /* as received */
    slv_view signature_header; /* as received */

    uint64_t type;
    int64_t time_s; /* as the client claims it */
    slv_view channel;
    slv_view tx_id;
    slv_view chaincode; /* the name that the peer routes by; empty unless a TRANSACTION */

    slv_view creator_bytes; /* empty in a genesis block */
    slv_creator creator;
    slv_view nonce;
} slv_header;

SLV_MUST_CHECK slv_status slv_header_parse(slv_view bytes, slv_header *header, slv_error *err);
SLV_MUST_CHECK slv_status slv_header_parse_parts(slv_view channel_header, slv_view signature_header,
                                                 slv_header *header, slv_error *err);

#define SLV_TX_ID_CHARS 64

/* SHA-256(nonce || creator); and the id itself, which is that in lower-case hex, NUL-terminated. */
SLV_MUST_CHECK slv_status slv_tx_id_hash(slv_view nonce, slv_view creator_bytes,
                                         uint8_t hash[SLV_SHA256_BYTES], slv_error *err);
SLV_MUST_CHECK slv_status slv_tx_id_compute(slv_view nonce, slv_view creator_bytes,
                                            char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err);
/* SLV_E_VERIFY unless the header's id is that of its nonce and creator. */
SLV_MUST_CHECK slv_status slv_header_check_tx_id(const slv_header *header, slv_error *err);

/* A ChaincodeProposalPayload. In a block it has no transient data. */
typedef struct slv_proposal_payload {
    slv_view input; /* a ChaincodeInvocationSpec, and the seal if there is one */
    slv_pb_list transient;
} slv_proposal_payload;

SLV_MUST_CHECK slv_status slv_proposal_payload_parse(slv_view bytes, slv_proposal_payload *payload,
                                                     slv_error *err);
/* One item of `transient`. */
SLV_MUST_CHECK slv_status slv_transient_entry_parse(slv_view item, slv_view *key, slv_view *value,
                                                    slv_error *err);

/* What `input` asks for. */
typedef struct slv_invocation {
    slv_view chaincode; /* informative only: see slv_header */
    slv_view input;     /* the ChaincodeInput, as the chaincode gets it */
    slv_pb_list args;   /* the function comes first */
    bool is_init;
} slv_invocation;

SLV_MUST_CHECK slv_status slv_invocation_parse(slv_view input, slv_invocation *invocation,
                                               slv_error *err);

/* A Proposal. */
typedef struct slv_proposal {
    slv_view header_bytes;
    slv_header header;
    slv_view payload_bytes;
    slv_proposal_payload payload;
    slv_view extension; /* reaches the chaincode, but not the block */
} slv_proposal;

SLV_MUST_CHECK slv_status slv_proposal_parse(slv_view bytes, slv_proposal *proposal,
                                             slv_error *err);

/* A SignedProposal. */
typedef struct slv_signed_proposal {
    slv_view proposal_bytes;
    slv_proposal proposal;
    slv_view signature; /* empty until the client signs */
} slv_signed_proposal;

SLV_MUST_CHECK slv_status slv_signed_proposal_parse(slv_view bytes, slv_signed_proposal *out,
                                                    slv_error *err);

/* A gateway.ProposedTransaction: what the official SDKs export and import. */
typedef struct slv_proposed {
    slv_view bytes; /* the whole message */
    slv_view tx_id;
    slv_signed_proposal body;
    slv_pb_list endorsers; /* MSP ids */
} slv_proposed;

/* Also checks that it is a chaincode transaction, and that its two ids agree. */
SLV_MUST_CHECK slv_status slv_proposed_parse(slv_view bytes, slv_proposed *proposed,
                                             slv_error *err);

#endif
