#include "services/proxy/sealing/envelope.h"

#include "evidence/formats/envelope_seal.h"
#include "evidence/formats/posting.h"
#include "evidence/rules/call.h"

static slv_status read_call(slv_proxy_envelope *read, slv_error *err)
{
    const slv_header *header = &read->envelope.header;
    bool answered;
    SLV_TRY(slv_transaction_parse(&read->envelope, &read->transaction, err));
    SLV_TRY(slv_effects_parse(&read->transaction, &read->effects, err));
    SLV_TRY(slv_header_check_tx_id(header, err));
    SLV_TRY(slv_call_check_action_header(header, &read->transaction, err));
    SLV_TRY(slv_call_check_namespaces(&read->effects, err));
    SLV_TRY(
        slv_transaction_is_answered(header, &read->transaction, &read->effects, &answered, err));
    if (!answered) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "it holds no response to its own proposal");
    }
    return SLV_OK;
}

static slv_status read_whole(slv_view bytes, slv_proxy_envelope *read, slv_error *err)
{
    SLV_TRY(slv_envelope_parse(bytes, &read->envelope, err));
    const uint64_t type = read->envelope.header.type;
    read->is_call = type == SLV_HEADER_TRANSACTION;
    if (!read->is_call && type != SLV_HEADER_CONFIG_UPDATE) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "it is of type %s, and only chaincode transactions and configuration "
                        "updates are ordered",
                        slv_header_type_name(type));
    }
    return read->is_call ? read_call(read, err) : SLV_OK;
}

slv_status slv_proxy_envelope_read(slv_view bytes, slv_proxy_envelope *read,
                                   slv_proxy_refusal *refusal)
{
    *read = (slv_proxy_envelope){0};
    SLV_TRY_IN(slv_proxy_blame(refusal, SLV_PROXY_MALFORMED_REQUEST,
                               read_whole(bytes, read, &refusal->why)),
               &refusal->why, "the envelope");
    if (slv_envelope_has_seal_fields(&read->envelope)) {
        return slv_proxy_fail(
            refusal, SLV_PROXY_ALREADY_SEALED, SLV_NO_HINT,
            "the envelope already has a field numbered %d or above, where seals go",
            SLV_FIELD_TRANSACTION_SEAL);
    }
    return SLV_OK;
}

bool slv_proxy_envelope_is_posting(const slv_proxy_envelope *read, const slv_trust *trust)
{
    if (!read->is_call ||
        slv_posting_of_call(&read->envelope.header, &read->transaction, trust->registry)
            .from_writes) {
        return false;
    }
    slv_effects rest = read->effects;
    for (slv_view chaincode; slv_effects_next_chaincode(&rest, &chaincode);) {
        if (!slv_view_is(chaincode, trust->registry)) {
            return false;
        }
    }
    return true;
}
