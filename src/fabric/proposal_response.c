#include "fabric/proposal_response.h"

#include "fabric/transaction.h"

slv_status slv_proposal_response_parse(slv_view bytes, slv_proposal_response *response,
                                       slv_error *err)
{
    slv_view outcome;
    SLV_TRY(SLV_PB_PARSE(bytes, "ProposalResponse", err, SLV_PB_BYTES(4, "response", &outcome),
                         SLV_PB_BYTES(5, "payload", &response->payload),
                         SLV_PB_BYTES(6, "endorsement", &response->endorsement),
                         SLV_PB_BYTES(7, "interest", &response->interest),
                         SLV_PB_BYTES(SLV_FIELD_RESPONSE_SEAL, "seal", &response->seal),
                         SLV_PB_BYTES(SLV_FIELD_RESPONSE_SALT, "salt", &response->salt)));
    SLV_TRY(SLV_PB_PARSE(outcome, "Response", err, SLV_PB_NUMBER(1, "status", &response->status),
                         SLV_PB_BYTES(2, "message", &response->message)));
    return SLV_PB_PARSE(response->endorsement, "Endorsement", err,
                        SLV_PB_BYTES(1, "endorser", &response->endorser));
}

slv_status slv_proposal_hash(const slv_proposal *proposal, uint8_t hash[SLV_SHA256_BYTES],
                             slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer asked = {0};
    slv_pb_write_bytes(&asked, 1, proposal->payload.input); /* as a block will have it */
    SLV_TRY(slv_writer_check(&asked, err));
    return slv_transaction_hash_proposal(
        &proposal->header, &(slv_transaction){.proposal_bytes = slv_writer_view(&asked)}, hash,
        err);
}

bool slv_proposal_response_has_hash(const slv_proposal_response *response,
                                    const uint8_t hash[SLV_SHA256_BYTES])
{
    slv_view answered;
    return SLV_PB_PARSE(response->payload, "ProposalResponsePayload", NULL,
                        SLV_PB_BYTES(1, "proposal_hash", &answered)) == SLV_OK &&
           slv_view_equal(answered, SLV_VIEW(hash, SLV_SHA256_BYTES));
}

slv_status slv_proposal_response_check_hash(const slv_proposal_response *response,
                                            const slv_proposal *proposal, slv_error *err)
{
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_proposal_hash(proposal, hash, err));
    if (!slv_proposal_response_has_hash(response, hash)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the response is to another proposal");
    }
    return SLV_OK;
}
