#include "evidence/rules/receipt_content.h"

static slv_status keep_name(slv_arena *arena, slv_view der, slv_view *text, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_name(&name, der);
    SLV_TRY(slv_writer_check(&name, err));
    return slv_arena_copy(arena, slv_writer_view(&name), text, err);
}

/* Fabric passes over an endorsement that is junk, so that is no fault of the receipt. */
static slv_status read_excused(slv_view endorsement, slv_arena *arena,
                               slv_receipt_endorser *endorser, slv_error *err)
{
    slv_view identity;
    slv_creator claimed;
    if (SLV_PB_PARSE(endorsement, "Endorsement", NULL, SLV_PB_BYTES(1, "endorser", &identity)) !=
            SLV_OK ||
        slv_creator_parse(identity, &claimed, NULL) != SLV_OK) {
        return SLV_OK;
    }
    endorser->msp_id = claimed.msp_id;
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    slv_status status = slv_certificate_parse(claimed.certificate, &certificate, NULL);
    if (status != SLV_OK) {
        return status == SLV_E_MEMORY ? slv_fail_memory(err) : SLV_OK;
    }
    return keep_name(arena, certificate.subject, &endorser->subject, err);
}

static slv_status read_sealed(slv_receipt_content *content, const slv_endorsed *endorsed,
                              slv_receipt_endorser *endorser, slv_error *err)
{
    slv_seal seal;
    SLV_TRY(slv_endorsement_seal_read(endorsed, &seal, err));
    if (seal.transient.len) {
        content->has_transient_data = true;
    }
    endorser->msp_id = endorsed->endorser.msp_id;
    return keep_name(&content->arena, endorser->seal->credential->enrolment.cert_subject,
                     &endorser->subject, err);
}

static slv_status read_endorsers(slv_receipt_content *content, slv_error *err)
{
    const slv_proven *proven = content->proven;
    slv_pb_list rest = proven->transaction.endorsements;
    if (rest.count > SLV_RECEIPT_ENDORSERS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "there are more than %d endorsements",
                        SLV_RECEIPT_ENDORSERS_MAX);
    }
    content->endorsers = SLV_ARENA_NEW(&content->arena, slv_receipt_endorser, rest.count);
    if (!content->endorsers) {
        return slv_fail_memory(err);
    }
    const slv_proven_seal *next_seal = &proven->seals[1];
    for (slv_view item; slv_pb_list_next(&rest, &item);) {
        const size_t i = content->endorser_count++;
        slv_receipt_endorser *endorser = &content->endorsers[i];
        *endorser = (slv_receipt_endorser){0};
        if (i < proven->endorsements.count && proven->endorsements.each[i].credential) {
            endorser->seal = next_seal++;
            SLV_TRY(read_sealed(content, &proven->endorsements.each[i].endorsed, endorser, err));
        } else {
            SLV_TRY(read_excused(item, &content->arena, endorser, err));
        }
    }
    return SLV_OK;
}

slv_status slv_receipt_content_read(const slv_proven *proven, slv_receipt_content *content,
                                    slv_error *err)
{
    slv_invocation call;
    SLV_TRY(slv_invocation_parse(proven->transaction.proposal.input, &call, err));
    content->proven = proven;
    content->args = call.args;
    content->has_transient_data = proven->verdict.seal.transient.len > 0;
    SLV_TRY(keep_name(&content->arena, proven->verdict.credential->enrolment.cert_subject,
                      &content->subject, err));
    if (proven->level == SLV_SEAL_REQUESTS) {
        return SLV_OK;
    }
    content->has_results = true;
    SLV_TRY_IN(slv_results_parse(proven->transaction.response, &content->results, err), err,
               "cannot read the transaction's results");
    SLV_TRY_IN(read_endorsers(content, err), err, "cannot read the transaction's endorsers");
    return SLV_OK;
}

void slv_receipt_content_clear(slv_receipt_content *content)
{
    slv_results_clear(&content->results);
    slv_arena_clear(&content->arena);
    *content = (slv_receipt_content){0};
}

slv_status slv_receipt_content_check_private(const slv_receipt_content *content,
                                             const slv_private_value *claim, slv_error *err)
{
    if (!content->has_results) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("only a transaction seal proves a write"),
                        "the seal covers the request, and not what the transaction wrote");
    }
    slv_private_value named = *claim;
    if (!named.chaincode.len) {
        named.chaincode = content->proven->envelope.header.chaincode;
    }
    return slv_results_check_private(&content->results, &named, err);
}
