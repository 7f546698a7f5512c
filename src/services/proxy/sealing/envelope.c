#include "services/proxy/sealing/envelope.h"

#include "evidence/rules/registry_writes.h"

slv_status slv_proxy_envelope_read(slv_view bytes, slv_submitted *read, slv_proxy_refusal *refusal)
{
    SLV_TRY_IN(slv_proxy_blame(refusal, SLV_PROXY_MALFORMED_REQUEST,
                               slv_submitted_read(bytes, read, &refusal->why)),
               &refusal->why, "the envelope");
    if (slv_envelope_has_seal_fields(&read->envelope)) {
        return slv_proxy_fail(
            refusal, SLV_PROXY_ALREADY_SEALED, SLV_NO_HINT,
            "the envelope already has a field numbered %d or above, where seals go",
            SLV_FIELD_TRANSACTION_SEAL);
    }
    return SLV_OK;
}

static slv_status check(slv_view bytes, const slv_x509_verifier *creator,
                        slv_proxy_checked_envelope *checked)
{
    slv_proxy_refusal *refusal = &checked->refusal;
    slv_error *err = &refusal->why;
    const slv_submitted *read = &checked->read;
    SLV_TRY(slv_proxy_envelope_read(bytes, &checked->read, refusal));
    SLV_TRY_IN(slv_proxy_blame(refusal, SLV_PROXY_BAD_CREATOR_SIGNATURE,
                               slv_proxy_verify_creator(&read->envelope, creator, err)),
               err, "the envelope's creator");
    refusal->cause = SLV_PROXY_OVERLOADED; /* only OpenSSL can fail these */
    SLV_TRY(slv_transaction_subject(&read->envelope, SLV_EMPTY, &checked->subject, err));
    return slv_endorsement_subject(read->transaction.response, SLV_EMPTY, SLV_EMPTY,
                                   &checked->response, err);
}

void slv_proxy_envelope_check(slv_view bytes, const slv_x509_verifier *creator,
                              slv_proxy_checked_envelope *checked)
{
    checked->is_good = check(bytes, creator, checked) == SLV_OK;
}

bool slv_proxy_envelope_is_posting(const slv_submitted *read, const slv_trust *trust)
{
    return read->is_call && slv_call_is_posting(&read->envelope.header, &read->transaction,
                                                &read->effects, trust->registry);
}
