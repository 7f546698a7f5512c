#include "fabric/proposal.h"

#include "base/encoding.h"

slv_status slv_creator_parse(slv_view bytes, slv_creator *creator, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "SerializedIdentity", err,
                        SLV_PB_BYTES(1, "mspid", &creator->msp_id),
                        SLV_PB_BYTES(2, "id_bytes", &creator->certificate));
}

static slv_status parse_chaincode_name(slv_view chaincode_id, slv_view *name, slv_error *err)
{
    return SLV_PB_PARSE(chaincode_id, "ChaincodeID", err, SLV_PB_BYTES(2, "name", name));
}

static slv_status parse_channel_header(slv_header *header, slv_error *err)
{
    slv_view timestamp;
    slv_view extension;
    SLV_TRY(SLV_PB_PARSE(
        header->channel_header, "ChannelHeader", err, SLV_PB_NUMBER(1, "type", &header->type),
        SLV_PB_BYTES(3, "timestamp", &timestamp), SLV_PB_BYTES(4, "channel_id", &header->channel),
        SLV_PB_BYTES(5, "tx_id", &header->tx_id), SLV_PB_BYTES(7, "extension", &extension)));
    /* Go keeps the low 32 bits of an int32 field, so 2^32 + 3 would be a transaction to Fabric. */
    if (header->type > INT32_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed ChannelHeader: type is out of range");
    }

    uint64_t seconds;
    SLV_TRY(SLV_PB_PARSE(timestamp, "Timestamp", err, SLV_PB_NUMBER(1, "seconds", &seconds)));
    header->time_s = (int64_t)seconds;

    if (header->type != SLV_HEADER_TRANSACTION) {
        return SLV_OK;
    }
    slv_view chaincode_id;
    SLV_TRY(SLV_PB_PARSE(extension, "ChaincodeHeaderExtension", err,
                         SLV_PB_BYTES(2, "chaincode_id", &chaincode_id)));
    return parse_chaincode_name(chaincode_id, &header->chaincode, err);
}

slv_status slv_header_parse(slv_view bytes, slv_header *header, slv_error *err)
{
    *header = (slv_header){0};
    SLV_TRY(SLV_PB_PARSE(bytes, "Header", err,
                         SLV_PB_BYTES(1, "channel_header", &header->channel_header),
                         SLV_PB_BYTES(2, "signature_header", &header->signature_header)));
    return slv_header_parse_parts(header->channel_header, header->signature_header, header, err);
}

slv_status slv_header_parse_parts(slv_view channel_header, slv_view signature_header,
                                  slv_header *header, slv_error *err)
{
    *header = (slv_header){.channel_header = channel_header, .signature_header = signature_header};
    if (!header->channel_header.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed Header: no channel_header");
    }
    SLV_TRY(parse_channel_header(header, err));
    SLV_TRY(SLV_PB_PARSE(header->signature_header, "SignatureHeader", err,
                         SLV_PB_BYTES(1, "creator", &header->creator_bytes),
                         SLV_PB_BYTES(2, "nonce", &header->nonce)));
    return slv_creator_parse(header->creator_bytes, &header->creator, err);
}

slv_status slv_tx_id_hash(slv_view nonce, slv_view creator_bytes, uint8_t hash[SLV_SHA256_BYTES],
                          slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash sum = {0};
    slv_hash_start(&sum, SLV_SHA256);
    slv_hash_add(&sum, nonce);
    slv_hash_add(&sum, creator_bytes);
    return slv_hash_finish(&sum, hash, err);
}

slv_status slv_tx_id_compute(slv_view nonce, slv_view creator_bytes,
                             char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err)
{
    uint8_t digest[SLV_SHA256_BYTES];
    SLV_TRY(slv_tx_id_hash(nonce, creator_bytes, digest, err));
    memcpy(tx_id, slv_hex(SLV_VIEW_OF(digest)).text, SLV_TX_ID_CHARS + 1);
    return SLV_OK;
}

slv_status slv_header_check_tx_id(const slv_header *header, slv_error *err)
{
    char expected[SLV_TX_ID_CHARS + 1];
    SLV_TRY(slv_tx_id_compute(header->nonce, header->creator_bytes, expected, err));
    if (!slv_view_is(header->tx_id, expected)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the transaction id is not the hash of its nonce and creator");
    }
    return SLV_OK;
}

slv_status slv_proposal_payload_parse(slv_view bytes, slv_proposal_payload *payload, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "ChaincodeProposalPayload", err,
                        SLV_PB_BYTES(1, "input", &payload->input),
                        SLV_PB_LIST(2, "TransientMap", &payload->transient));
}

slv_status slv_transient_entry_parse(slv_view item, slv_view *key, slv_view *value, slv_error *err)
{
    return SLV_PB_PARSE(item, "TransientMap entry", err, SLV_PB_BYTES(1, "key", key),
                        SLV_PB_BYTES(2, "value", value));
}

slv_status slv_invocation_parse(slv_view input, slv_invocation *invocation, slv_error *err)
{
    slv_view spec;
    slv_view chaincode_id;
    uint64_t is_init;
    SLV_TRY(SLV_PB_PARSE(input, "ChaincodeInvocationSpec", err,
                         SLV_PB_BYTES(1, "chaincode_spec", &spec)));
    SLV_TRY(SLV_PB_PARSE(spec, "ChaincodeSpec", err, SLV_PB_BYTES(2, "chaincode_id", &chaincode_id),
                         SLV_PB_BYTES(3, "input", &invocation->input)));
    SLV_TRY(SLV_PB_PARSE(invocation->input, "ChaincodeInput", err,
                         SLV_PB_LIST(1, "args", &invocation->args),
                         SLV_PB_NUMBER(3, "is_init", &is_init)));
    invocation->is_init = is_init != 0;
    return parse_chaincode_name(chaincode_id, &invocation->chaincode, err);
}

slv_status slv_proposal_parse(slv_view bytes, slv_proposal *proposal, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(bytes, "Proposal", err, SLV_PB_BYTES(1, "header", &proposal->header_bytes),
                         SLV_PB_BYTES(2, "payload", &proposal->payload_bytes),
                         SLV_PB_BYTES(3, "extension", &proposal->extension)));
    SLV_TRY(slv_header_parse(proposal->header_bytes, &proposal->header, err));
    return slv_proposal_payload_parse(proposal->payload_bytes, &proposal->payload, err);
}

slv_status slv_signed_proposal_parse(slv_view bytes, slv_signed_proposal *out, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(bytes, "SignedProposal", err,
                         SLV_PB_BYTES(1, "proposal_bytes", &out->proposal_bytes),
                         SLV_PB_BYTES(2, "signature", &out->signature)));
    return slv_proposal_parse(out->proposal_bytes, &out->proposal, err);
}

static slv_status parse_proposed(slv_view bytes, slv_proposed *proposed, slv_error *err)
{
    proposed->bytes = bytes;
    slv_view body;
    SLV_TRY(SLV_PB_PARSE(bytes, "ProposedTransaction", err,
                         SLV_PB_BYTES(1, "transaction_id", &proposed->tx_id),
                         SLV_PB_BYTES(2, "proposal", &body),
                         SLV_PB_LIST(3, "endorsing_organizations", &proposed->endorsers)));
    if (!body.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed ProposedTransaction: no proposal");
    }
    SLV_TRY(slv_signed_proposal_parse(body, &proposed->body, err));
    const slv_header *header = &proposed->body.proposal.header;
    if (header->type != SLV_HEADER_TRANSACTION) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the proposal does not call a chaincode");
    }
    if (!slv_view_equal(proposed->tx_id, header->tx_id)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the proposal's transaction id differs from the one in its header");
    }
    return SLV_OK;
}

slv_status slv_proposed_parse(slv_view bytes, slv_proposed *proposed, slv_error *err)
{
    slv_status status = parse_proposed(bytes, proposed, err);
    if (status != SLV_OK) {
        slv_error_hint(err, "pass the bytes that the Gateway SDK exports for an unsigned proposal");
    }
    return status;
}

const char *slv_header_type_name(uint64_t type)
{
    static const char *const names[] = {
        "MESSAGE",
        "CONFIG",
        "CONFIG_UPDATE",
        "ENDORSER_TRANSACTION",
        "ORDERER_TRANSACTION",
        "DELIVER_SEEK_INFO",
        "CHAINCODE_PACKAGE",
    };
    return type < SLV_COUNT(names) ? names[type] : "UNKNOWN";
}
