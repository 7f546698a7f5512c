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

bool slv_proxy_envelope_is_posting(const slv_submitted *read, const slv_trust *trust)
{
    return read->is_call && slv_call_is_posting(&read->envelope.header, &read->transaction,
                                                &read->effects, trust->registry);
}
