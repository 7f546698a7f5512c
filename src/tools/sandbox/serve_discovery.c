/* Discovery, for a channel whose one peer satisfies every policy. It checks no one's right to ask.
 */
#include "fabric/discovery.h"
#include "tools/sandbox/peer.h"
#include "tools/sandbox/services.h"

/* An entry of a map from names to Peers. */
static void write_group(slv_writer *out, const slv_peer_channel *joined)
{
    const slv_peer *peer = joined->peer;
    SLV_AUTO(slv_writer_clear) slv_writer state = {0};
    slv_pb_write_number(&state, 1, slv_ledger_height(joined->ledger));
    for (size_t i = 0; i < peer->installed.count; i++) {
        const slv_installed *installed = peer->installed.items[i];
        SLV_AUTO(slv_writer_clear) slv_writer chaincode = {0};
        slv_pb_write_bytes(&chaincode, 1, installed->name);
        slv_pb_write_nested(&state, 3, &chaincode);
    }
    slv_pb_wrap(&state, 5);  /* StateInfo */
    slv_pb_wrap(&state, 15); /* GossipMessage */
    slv_pb_wrap(&state, 1);  /* Envelope */

    SLV_AUTO(slv_writer_clear) slv_writer alive = {0};
    slv_pb_write_bytes(&alive, 1, slv_view_text(peer->address.text));
    slv_pb_wrap(&alive, 1); /* AliveMessage */
    slv_pb_wrap(&alive, 5);
    slv_pb_wrap(&alive, 1);

    slv_pb_write_nested(out, 1, &state);
    slv_pb_write_nested(out, 2, &alive);
    slv_pb_write_bytes(out, 3, slv_identity_creator(joined->channel.peer));
    slv_pb_wrap(out, 1); /* Peers */
    slv_pb_wrap(out, 2);
    slv_pb_write_bytes(out, 1, slv_view_text(slv_identity_msp_id(joined->channel.peer)));
}

static void write_result(slv_writer *out, const slv_peer_channel *joined, bool with_layout)
{
    write_group(out, joined);
    if (!with_layout) {
        slv_pb_wrap(out, 1); /* PeerMembershipResult */
        slv_pb_wrap(out, 4);
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer layout = {0};
    slv_pb_write_bytes(&layout, 1, slv_view_text(slv_identity_msp_id(joined->channel.peer)));
    slv_pb_write_number(&layout, 2, 1);
    slv_pb_wrap(&layout, 1);
    slv_pb_wrap(out, 2); /* EndorsementDescriptor */
    slv_pb_write_nested(out, 3, &layout);
    slv_pb_wrap(out, 1); /* ChaincodeQueryResult */
    slv_pb_wrap(out, 3);
}

static slv_status read_query(slv_view message, slv_view *channel, slv_view *endorsers,
                             slv_error *err)
{
    slv_view members;
    SLV_TRY(SLV_PB_PARSE(message, "SignedRequest", err, SLV_PB_BYTES(1, "payload", &message)));
    SLV_TRY(SLV_PB_PARSE(message, "Request", err, SLV_PB_BYTES(2, "queries", &message)));
    SLV_TRY(SLV_PB_PARSE(message, "Query", err, SLV_PB_BYTES(1, "channel", channel),
                         SLV_PB_BYTES(3, "peer_query", &members),
                         SLV_PB_BYTES(4, "cc_query", endorsers)));
    return members.data || endorsers->data
               ? SLV_OK
               : slv_fail(err, SLV_E_UNSUPPORTED, SLV_NO_HINT, "it is for neither");
}

void slv_serve_discover(slv_grpc_stream *stream, slv_view request, void *user)
{
    slv_view channel;
    slv_view endorsers;
    slv_peer_channel *joined;
    slv_error failure;
    if (read_query(request, &channel, &endorsers, &failure) != SLV_OK) {
        slv_reply_error(stream, SLV_GRPC_UNIMPLEMENTED,
                        "the sandbox takes one query, for peers or for endorsers: %s",
                        failure.message);
    } else if (slv_peer_find_channel(user, channel, &joined, &failure) != SLV_OK) {
        slv_reply_error(stream, SLV_GRPC_NOT_FOUND, "%s", failure.message);
    } else {
        SLV_AUTO(slv_writer_clear) slv_writer response = {0};
        write_result(&response, joined, endorsers.data != NULL);
        slv_pb_wrap(&response, 1);
        slv_reply(stream, &response);
    }
}
