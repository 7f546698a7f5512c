#include "services/endorser/policy.h"

#include "base/secret.h"
#include "fabric/proposal_response.h"

/* Calls that act on the peer itself, which ECDSA alone guards. Fabric's tools send them without a
 * channel, but a peer serves them with one too (core/aclmgmt, the "P" resources). */
static const struct {
    const char *chaincode;
    const char *function;
} administrative_calls[] = {
    {"_lifecycle", "InstallChaincode"},
    {"_lifecycle", "GetInstalledChaincodePackage"},
    {"_lifecycle", "QueryInstalledChaincode"},
    {"_lifecycle", "QueryInstalledChaincodes"},
    {"cscc", "JoinChain"},
    {"cscc", "JoinChainBySnapshot"},
    {"cscc", "JoinBySnapshotStatus"},
    {"cscc", "GetChannels"},
    {"lscc", "install"},
    {"lscc", "getinstalledchaincodes"},
    {"lscc", "GetInstalledChaincodes"},
};

static bool is_administrative(const slv_header *header, slv_pb_list args)
{
    slv_view function;
    if (!slv_pb_list_next(&args, &function)) {
        return false;
    }
    for (size_t i = 0; i < SLV_COUNT(administrative_calls); i++) {
        if (slv_view_is(header->chaincode, administrative_calls[i].chaincode) &&
            slv_view_is(function, administrative_calls[i].function)) {
            return true;
        }
    }
    return false;
}

static const slv_trust *find_channel(const slv_endorser_channels *channels, slv_view name)
{
    for (size_t i = 0; i < channels->count; i++) {
        if (slv_view_is(name, channels->trusts[i].channel)) {
            return &channels->trusts[i];
        }
    }
    return NULL;
}

/* The proposal's hash leaves transient data out, so the seal commits to it. */
static slv_status keep(const slv_proposal *proposal, slv_admitted_proposal *admitted,
                       slv_error *err)
{
    const slv_header *header = &proposal->header;
    if (header->type != SLV_HEADER_TRANSACTION) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the proposal names a channel, and its type is %s",
                        slv_header_type_name(header->type));
    }
    SLV_TRY(slv_header_check_tx_id(header, err));
    SLV_TRY(slv_proposal_hash(proposal, admitted->hash, err));
    admitted->has_transient = proposal->payload.transient.count > 0;
    if (admitted->has_transient) {
        SLV_TRY(slv_random(admitted->salt, sizeof admitted->salt, err));
        SLV_TRY(slv_transient_mac(proposal->payload.transient, SLV_VIEW_OF(admitted->salt),
                                  admitted->transient_mac, err));
    }
    slv_write(&admitted->channel_header, header->channel_header);
    slv_write(&admitted->signature_header, header->signature_header);
    SLV_TRY(slv_writer_check(&admitted->channel_header, err));
    return slv_writer_check(&admitted->signature_header, err);
}

slv_status slv_endorser_admit(const slv_endorser_channels *channels, slv_view request,
                              bool from_loopback, slv_admitted_proposal *admitted,
                              slv_endorser_cause *cause, slv_error *err)
{
    slv_signed_proposal body;
    slv_invocation call;
    const slv_header *header = &body.proposal.header;
    *cause = SLV_ENDORSER_MALFORMED_PROPOSAL;
    SLV_TRY(slv_signed_proposal_parse(request, &body, err));
    SLV_TRY(slv_invocation_parse(body.proposal.payload.input, &call, err));

    if (!from_loopback && (!header->channel.len || is_administrative(header, call.args))) {
        *cause = SLV_ENDORSER_LOCAL_ONLY;
        return slv_fail(err, SLV_E_DENIED, SLV_NO_HINT,
                        "the proposal %s, and comes from another machine",
                        header->channel.len ? "administers the peer" : "names no channel");
    }
    if (!header->channel.len) {
        return SLV_OK;
    }
    admitted->trust = find_channel(channels, header->channel);
    if (!admitted->trust) {
        *cause = SLV_ENDORSER_UNKNOWN_CHANNEL;
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "the endorser has no trust file for channel '%.*s'",
                        SLV_SHOW(header->channel));
    }
    return keep(&body.proposal, admitted, err);
}

void slv_admitted_proposal_clear(slv_admitted_proposal *admitted)
{
    slv_writer_clear(&admitted->channel_header);
    slv_writer_clear(&admitted->signature_header);
    slv_wipe(admitted, sizeof *admitted);
}

slv_status slv_endorser_find_subject(const slv_admitted_proposal *admitted, slv_view response,
                                     bool *is_due, slv_seal_subject *subject, slv_error *err)
{
    slv_proposal_response read;
    *is_due = admitted->trust && slv_proposal_response_parse(response, &read, NULL) == SLV_OK &&
              slv_proposal_response_is_endorsed(&read) &&
              slv_proposal_response_has_hash(&read, admitted->hash);
    if (!*is_due) {
        return SLV_OK;
    }
    if (read.seal.data || read.salt.data) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("name the peer's own address under 'peer', not an endorser's"),
                        "the peer's response is sealed already");
    }
    SLV_TRY(slv_endorsement_subject(read.payload, read.endorser,
                                    SLV_VIEW_OF(admitted->trust->genesis), subject, err));
    subject->channel_header = slv_writer_view(&admitted->channel_header);
    subject->signature_header = slv_writer_view(&admitted->signature_header);
    if (admitted->has_transient) {
        subject->transient = SLV_VIEW_OF(admitted->transient_mac);
    }
    return SLV_OK;
}

void slv_write_response_seal(slv_writer *out, const slv_admitted_proposal *admitted, slv_view seal)
{
    slv_pb_write_bytes(out, SLV_FIELD_RESPONSE_SEAL, seal);
    if (admitted->has_transient) {
        slv_pb_write_bytes(out, SLV_FIELD_RESPONSE_SALT, SLV_VIEW_OF(admitted->salt));
    }
}
