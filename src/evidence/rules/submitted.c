#include "evidence/rules/submitted.h"

#include "evidence/rules/registry_writes.h"

static slv_status read_call(slv_submitted *read, slv_error *err)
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

static slv_status read_update(slv_submitted *read, slv_error *err)
{
    const slv_header *header = &read->envelope.header;
    SLV_TRY(slv_config_update_parse(&read->envelope, &read->update, err));
    if (!slv_view_equal(read->update.channel, header->channel)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it is sent to channel '%.*s', and updates '%.*s'",
                        SLV_SHOW(header->channel), SLV_SHOW(read->update.channel));
    }
    return SLV_OK;
}

slv_status slv_submitted_read(slv_view bytes, slv_submitted *read, slv_error *err)
{
    *read = (slv_submitted){0};
    SLV_TRY(slv_envelope_parse(bytes, &read->envelope, err));
    const uint64_t type = read->envelope.header.type;
    read->is_call = type == SLV_HEADER_TRANSACTION;
    if (!read->is_call && type != SLV_HEADER_CONFIG_UPDATE) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "it is of type %s, and only chaincode transactions and configuration "
                        "updates are ordered",
                        slv_header_type_name(type));
    }
    return read->is_call ? read_call(read, err) : read_update(read, err);
}

slv_requirement slv_submitted_requirement(const slv_submitted *read, const slv_trust *trust,
                                          uint64_t block)
{
    const slv_header *header = &read->envelope.header;
    return read->is_call ? slv_call_requirement(trust, header, &read->transaction, &read->effects,
                                                true, block)
                         : slv_update_requirement(trust, header, &read->update, block);
}

slv_status slv_submitted_judge(const slv_submitted *read, const slv_submitted_case *subject,
                               slv_verdict *verdict, slv_judged_endorsements *others,
                               slv_error *err)
{
    const slv_key_source source = {.keyring = subject->keyring};
    slv_call_case whole = {
        .creator = {.header = &read->envelope.header,
                    .input = read->transaction.proposal.input,
                    .envelope = &read->envelope,
                    .genesis = SLV_VIEW_OF(subject->trust->genesis),
                    .requirement = slv_submitted_requirement(read, subject->trust, subject->block),
                    .block = subject->block,
                    .time_s = subject->time_s},
        .trust = subject->trust};
    if (!read->is_call) {
        return slv_judge_update(&whole, &read->update, &source, verdict, others, err);
    }
    whole.transaction = &read->transaction;
    whole.effects = &read->effects;
    return slv_judge_call(&whole, &source, verdict, others, err);
}
