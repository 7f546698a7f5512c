#include "tools/sandbox/channel.h"

#include "fabric/proposal.h"
#include "tools/sandbox/ca.h"

const slv_sandbox_member slv_sandbox_members[SLV_CHANNEL_MEMBERS] = {
    {"org1", "Org1MSP", "org1.example.com"},
    {"org2", "Org2MSP", "org2.example.com"},
};

void slv_channel_clear(slv_channel *channel)
{
    for (size_t i = 0; i < SLV_CHANNEL_MEMBERS; i++) {
        slv_writer_clear(&channel->authorities[i]);
    }
    slv_identity_free(channel->peer);
    channel->peer = NULL;
}

const char *slv_channel_name(const slv_channel *channel)
{
    return SLV_OR(channel->name, SLV_CHANNEL_NAME);
}

static slv_status check_certificate(const slv_channel *channel, const slv_creator *creator,
                                    slv_error *err)
{
    for (size_t i = 0; i < SLV_CHANNEL_MEMBERS; i++) {
        if (slv_view_is(creator->msp_id, slv_sandbox_members[i].msp_id)) {
            return slv_ca_check(slv_writer_view(&channel->authorities[i]), creator->certificate,
                                err);
        }
    }
    return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "the channel has no MSP '%.*s'",
                    SLV_SHOW(creator->msp_id));
}

slv_status slv_channel_authenticate(const slv_channel *channel, slv_view creator, slv_view message,
                                    slv_view signature, slv_error *err)
{
    slv_creator claimed;
    slv_error why;
    if (slv_creator_parse(creator, &claimed, &why) != SLV_OK ||
        check_certificate(channel, &claimed, &why) != SLV_OK) {
        return slv_fail(err, SLV_E_DENIED, SLV_NO_HINT,
                        "access denied: channel [%s] creator org unknown, creator is malformed: %s",
                        slv_channel_name(channel), why.message);
    }
    if (slv_identity_verify(claimed.certificate, message, signature, &why) != SLV_OK) {
        return slv_fail(err, SLV_E_DENIED, SLV_NO_HINT,
                        "access denied: channel [%s] creator org [%.*s]: %s",
                        slv_channel_name(channel), SLV_SHOW(claimed.msp_id), why.message);
    }
    return SLV_OK;
}
