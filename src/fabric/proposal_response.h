/* What a peer answers to a proposal, read strictly. Every view borrows from the bytes. */
#ifndef SLV_FABRIC_PROPOSAL_RESPONSE_H
#define SLV_FABRIC_PROPOSAL_RESPONSE_H

#include "fabric/proposal.h"

/* Field numbers that Fabric does not know, in which `selvage endorser` adds its own answer. */
#define SLV_FIELD_RESPONSE_SEAL 1001
#define SLV_FIELD_RESPONSE_SALT 1002

typedef struct slv_proposal_response {
    uint64_t status;
    slv_view message;
    slv_view payload;     /* a ProposalResponsePayload: what the peer signed */
    slv_view endorsement; /* an Endorsement */
    slv_view endorser;    /* the SerializedIdentity in that */
    slv_view interest;    /* a ChaincodeInterest: whose endorsements the results need */
    slv_view seal;        /* with its signature, in either mode */
    slv_view salt;        /* of the seal's commitment to transient data */
} slv_proposal_response;

SLV_MUST_CHECK slv_status slv_proposal_response_parse(slv_view bytes,
                                                      slv_proposal_response *response,
                                                      slv_error *err);

static inline bool slv_proposal_response_is_endorsed(const slv_proposal_response *response)
{
    return response->status >= 200 && response->status < 400 && response->endorser.len;
}

/* What a peer's response to it must hold. Transient data is left out. */
SLV_MUST_CHECK slv_status slv_proposal_hash(const slv_proposal *proposal,
                                            uint8_t hash[SLV_SHA256_BYTES], slv_error *err);
bool slv_proposal_response_has_hash(const slv_proposal_response *response,
                                    const uint8_t hash[SLV_SHA256_BYTES]);

/* SLV_E_VERIFY unless its payload has the hash of this very proposal. */
SLV_MUST_CHECK slv_status slv_proposal_response_check_hash(const slv_proposal_response *response,
                                                           const slv_proposal *proposal,
                                                           slv_error *err);

#endif
