#include "services/proxy/endorsing/own_peer.h"

#include "base/clock.h"
#include "fabric/proposal_response.h"
#include "fabric/request.h"

enum {
    KEPT_MS = 60000
};

bool slv_proxy_own_peer_is_known(const slv_proxy_own_peer *peer, const slv_peer_link *link)
{
    return peer->identity.len && slv_clock_steady_ms() - peer->asked_ms < KEPT_MS &&
           peer->target == slv_grpc_channel_position(link->channel).index;
}

/* While one call asks again, the others go on with what is known. */
slv_status slv_proxy_own_peer_write_question(slv_proxy_own_peer *peer, const slv_identity *asker,
                                             const char *channel, slv_writer *out, slv_error *err)
{
    const slv_view name = slv_view_text(channel);
    const slv_request call = {"qscc", "GetChainInfo", .args = &name, .arg_count = 1};
    slv_origin origin;
    slv_proposed parsed;
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    peer->asked_ms = slv_clock_steady_ms();
    SLV_TRY(slv_origin_now(channel, slv_identity_creator(asker), &origin, err));
    SLV_TRY(slv_request_propose(&call, &origin, &proposed, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&proposed), &parsed, err));
    SLV_TRY(slv_identity_sign(asker, parsed.body.proposal_bytes, &signature, err));
    slv_pb_write_bytes(out, 1, parsed.body.proposal_bytes);
    slv_pb_write_nested(out, 2, &signature);
    return slv_writer_check(out, err);
}

slv_status slv_proxy_own_peer_read_answer(slv_proxy_own_peer *peer, const slv_peer_link *link,
                                          slv_view reply, slv_error *err)
{
    slv_proposal_response response;
    SLV_TRY(slv_proposal_response_parse(reply, &response, err));
    if (!slv_proposal_response_is_endorsed(&response)) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT,
                        "it does not give the channel's height: %.*s", SLV_SHOW(response.message));
    }
    slv_writer_clear(&peer->identity);
    slv_write(&peer->identity, response.endorser);
    peer->target = slv_grpc_channel_position(link->channel).index;
    return slv_writer_check(&peer->identity, err);
}
