/* Which proposals the endorser relays, and which responses it seals. No I/O. */
#ifndef SLV_SERVICES_ENDORSER_POLICY_H
#define SLV_SERVICES_ENDORSER_POLICY_H

#include "evidence/formats/envelope_seal.h"
#include "evidence/formats/trust.h"

typedef enum slv_endorser_cause {
    SLV_ENDORSER_MALFORMED_PROPOSAL,
    SLV_ENDORSER_UNKNOWN_CHANNEL,
    SLV_ENDORSER_LOCAL_ONLY,
    SLV_ENDORSER_BAD_RESPONSE,
    SLV_ENDORSER_NO_KEY,
    SLV_ENDORSER_REVOKED_KEY,
    SLV_ENDORSER_EXPIRED_KEY,
    SLV_ENDORSER_SIGNER_REFUSED,
    SLV_ENDORSER_SIGNER_UNAVAILABLE,
    SLV_ENDORSER_PEER_UNAVAILABLE,
    SLV_ENDORSER_OVERLOADED,
    SLV_ENDORSER_STOPPING,
    SLV_ENDORSER_CAUSES,
} slv_endorser_cause;

typedef struct slv_endorser_channels {
    slv_trust *trusts;
    size_t count;
} slv_endorser_channels;

/* What is kept of a proposal while the peer works: neither its arguments nor its transient data.
 * Start from {0}. */
typedef struct slv_admitted_proposal {
    const slv_trust *trust; /* NULL for a proposal without a channel, which gets no seal */
    uint8_t hash[SLV_SHA256_BYTES];
    slv_writer channel_header;
    slv_writer signature_header;
    bool has_transient;
    uint8_t salt[SLV_SEAL_SALT_BYTES];
    uint8_t transient_mac[SLV_SHA384_BYTES];
} slv_admitted_proposal;

/* Reads a SignedProposal. A failure is a refusal, and sets `cause`. */
SLV_MUST_CHECK slv_status slv_endorser_admit(const slv_endorser_channels *channels,
                                             slv_view request, bool from_loopback,
                                             slv_admitted_proposal *admitted,
                                             slv_endorser_cause *cause, slv_error *err);
void slv_admitted_proposal_clear(slv_admitted_proposal *admitted);

/* Whether a ProposalResponse endorses that very proposal, and then what its seal is about. The
 * subject borrows from both. Fails if the response has a seal already. */
SLV_MUST_CHECK slv_status slv_endorser_find_subject(const slv_admitted_proposal *admitted,
                                                    slv_view response, bool *is_due,
                                                    slv_seal_subject *subject, slv_error *err);

/* Adds the signer's Seal message, and the salt, to the ProposalResponse that `out` ends in. */
void slv_write_response_seal(slv_writer *out, const slv_admitted_proposal *admitted, slv_view seal);

#endif
