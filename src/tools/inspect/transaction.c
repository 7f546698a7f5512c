#include "tools/inspect/transaction.h"

#include "evidence/formats/posting.h"
#include "fabric/certificate.h"
#include "fabric/transaction.h"
#include "tools/inspect/effects.h"
#include "tools/inspect/record.h"
#include "tools/inspect/seal.h"

static cJSON *describe_certificate(slv_view pem)
{
    slv_error why;
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_DESCRIBE_TRY(slv_certificate_parse(pem, &certificate, &why), &why);
    return SLV_OBJECT({"cert_subject", slv_describe_name(certificate.subject)},
                      {"cert_issuer", slv_describe_name(certificate.issuer)});
}

static cJSON *describe_identity(slv_view serialized)
{
    if (!serialized.len) {
        return cJSON_CreateNull();
    }
    slv_error why;
    slv_creator identity;
    SLV_DESCRIBE_TRY(slv_creator_parse(serialized, &identity, &why), &why);
    return slv_describe_both(SLV_OBJECT({"msp_id", slv_json_text(identity.msp_id)}),
                             describe_certificate(identity.certificate));
}

static cJSON *describe_endorser(slv_view endorsement)
{
    slv_error why;
    slv_view endorser;
    SLV_DESCRIBE_TRY(
        SLV_PB_PARSE(endorsement, "Endorsement", &why, SLV_PB_BYTES(1, "endorser", &endorser)),
        &why);
    return describe_identity(endorser);
}

static slv_view genesis_for(const slv_envelope *envelope, const slv_described_channel *channel)
{
    bool is_its_own = !channel->name.len || slv_view_equal(channel->name, envelope->header.channel);
    return is_its_own ? channel->genesis : SLV_EMPTY;
}

/* Seals that do not match the endorsements one for one belong to none, so each shows the fault. */
static cJSON *describe_endorsers(const slv_envelope *envelope, const slv_transaction *transaction,
                                 slv_view genesis)
{
    slv_error why;
    slv_endorsements sealed;
    slv_pb_list seals;
    bool has_seals =
        SLV_PB_PARSE(envelope->bytes, "Envelope", NULL,
                     SLV_PB_LIST(SLV_FIELD_ENDORSEMENT_SEAL, "seals", &seals)) != SLV_OK ||
        seals.count;
    bool in_step =
        has_seals && slv_endorsements_open(envelope, transaction, &sealed, &why) == SLV_OK;
    cJSON *list = cJSON_CreateArray();
    slv_pb_list rest = transaction->endorsements;
    for (slv_view item; list && slv_pb_list_next(&rest, &item);) {
        slv_endorsed endorsed;
        cJSON *seal;
        if (in_step && slv_endorsements_next(&sealed, &endorsed)) {
            seal = slv_describe_endorsement_seal(&endorsed, genesis);
        } else {
            seal = has_seals ? slv_describe_failure(&why) : cJSON_CreateNull();
        }
        cJSON *endorser = describe_endorser(item);
        if (cJSON_IsObject(endorser)) {
            endorser = SLV_OBJECT_WITH(endorser, {"seal", seal});
        } else {
            cJSON_Delete(seal);
        }
        list = slv_describe_item(list, endorser);
    }
    return list;
}

static cJSON *describe_header(const slv_header *header)
{
    return SLV_OBJECT({"tx_id", slv_json_text(header->tx_id)},
                      {"type", slv_json_string(slv_header_type_name(header->type))},
                      {"channel", slv_json_text(header->channel)},
                      {"time", slv_describe_time(header->time_s)},
                      {"creator", describe_identity(header->creator_bytes)});
}

static cJSON *describe_arguments(slv_view input)
{
    slv_error why;
    slv_invocation call;
    SLV_DESCRIBE_TRY(slv_invocation_parse(input, &call, &why), &why);
    return SLV_OBJECT({"init", cJSON_CreateBool(call.is_init)},
                      {"args", slv_describe_each(call.args, slv_describe_value)});
}

static cJSON *describe_request(const slv_header *header, slv_view input, slv_view extension)
{
    cJSON *call = slv_describe_both(SLV_OBJECT({"chaincode", slv_json_text(header->chaincode)}),
                                    describe_arguments(input));
    return SLV_OBJECT_WITH(call, {"seal", slv_describe_request_seal(header, input, extension)});
}

static cJSON *describe_records(slv_view envelope, const char *registry)
{
    cJSON *list = cJSON_CreateArray();
    slv_posting posting = slv_posting_of(envelope, registry);
    for (slv_view record; list && slv_posting_next(&posting, &record);) {
        list = slv_describe_item(list, slv_describe_record(record));
    }
    return list;
}

static cJSON *describe_call(const slv_envelope *envelope, const slv_described_channel *channel)
{
    slv_error why;
    slv_transaction transaction;
    SLV_DESCRIBE_TRY(slv_transaction_parse(envelope, &transaction, &why), &why);
    cJSON *asked = SLV_OBJECT_WITH(
        describe_request(&envelope->header, transaction.proposal.input, SLV_EMPTY),
        {"records", describe_records(envelope->bytes, channel->registry)},
        {"endorsers", describe_endorsers(envelope, &transaction, genesis_for(envelope, channel))});
    return slv_describe_both(asked, slv_describe_effects(transaction.response));
}

cJSON *slv_describe_config_signature(const slv_endorsed *signature, slv_view genesis)
{
    cJSON *signer =
        signature->signer.len ? describe_identity(signature->signer) : cJSON_CreateObject();
    return SLV_OBJECT_WITH(signer, {"seal", slv_describe_endorsement_seal(signature, genesis)});
}

static cJSON *describe_update(const slv_envelope *envelope, slv_view genesis)
{
    slv_error why;
    slv_config_update update;
    slv_endorsements rest;
    SLV_DESCRIBE_TRY(slv_config_update_parse(envelope, &update, &why), &why);
    SLV_DESCRIBE_TRY(slv_update_signatures_open(&update, &rest, &why), &why);
    cJSON *list = cJSON_CreateArray();
    for (slv_endorsed next; list && slv_endorsements_next(&rest, &next);) {
        list = slv_describe_item(list, slv_describe_config_signature(&next, genesis));
    }
    return SLV_OBJECT({"signatures", list});
}

static cJSON *describe_sealed_header(const slv_envelope *envelope, slv_view genesis)
{
    return SLV_OBJECT_WITH(describe_header(&envelope->header),
                           {"transaction_seal", slv_describe_transaction_seal(envelope, genesis)});
}

static cJSON *describe_last_update(slv_view bytes, slv_view genesis)
{
    slv_error why;
    slv_envelope envelope;
    if (!bytes.len) {
        return cJSON_CreateNull();
    }
    SLV_DESCRIBE_TRY(slv_envelope_parse(bytes, &envelope, &why), &why);
    return slv_describe_both(describe_sealed_header(&envelope, genesis),
                             describe_update(&envelope, genesis));
}

static cJSON *describe_configuration(slv_view data, slv_view genesis)
{
    slv_error why;
    slv_view config;
    slv_view last_update;
    uint64_t sequence;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(data, "ConfigEnvelope", &why, SLV_PB_BYTES(1, "config", &config),
                                  SLV_PB_BYTES(2, "last_update", &last_update)),
                     &why);
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(config, "Config", &why, SLV_PB_NUMBER(1, "sequence", &sequence)),
                     &why);
    return SLV_OBJECT({"config_sequence", slv_describe_number(sequence)},
                      {"last_update", describe_last_update(last_update, genesis)});
}

static cJSON *describe_content(slv_view bytes, const slv_described_channel *channel)
{
    slv_error why;
    slv_envelope envelope;
    SLV_DESCRIBE_TRY(slv_envelope_parse(bytes, &envelope, &why), &why);
    const slv_view genesis = genesis_for(&envelope, channel);
    cJSON *header = describe_sealed_header(&envelope, genesis);
    switch (envelope.header.type) {
    case SLV_HEADER_TRANSACTION:
        return slv_describe_both(header, describe_call(&envelope, channel));
    case SLV_HEADER_CONFIG:
        return slv_describe_both(header, describe_configuration(envelope.data, genesis));
    case SLV_HEADER_CONFIG_UPDATE:
        return slv_describe_both(header, describe_update(&envelope, genesis));
    default:
        return header;
    }
}

cJSON *slv_describe_envelope(slv_view bytes, const slv_described_channel *channel)
{
    return slv_describe_both(SLV_OBJECT({"size", slv_describe_number(bytes.len)}),
                             describe_content(bytes, channel));
}

static cJSON *describe_transient_entry(slv_view item)
{
    slv_error why;
    slv_view key;
    slv_view value;
    SLV_DESCRIBE_TRY(slv_transient_entry_parse(item, &key, &value, &why), &why);
    return SLV_OBJECT({"key", slv_json_text(key)}, {"size", slv_describe_number(value.len)});
}

cJSON *slv_describe_proposal(const slv_proposal *proposal, bool is_signed)
{
    const slv_header *header = &proposal->header;
    cJSON *request = describe_request(header, proposal->payload.input, proposal->extension);
    return SLV_OBJECT_WITH(
        slv_describe_both(describe_header(header), request),
        {"transient", slv_describe_each(proposal->payload.transient, describe_transient_entry)},
        {"signed_by_client", cJSON_CreateBool(is_signed)});
}
