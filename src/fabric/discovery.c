#include "fabric/discovery.h"

#include "base/file.h"
#include "fabric/lifecycle.h"
#include "fabric/proposal.h"

#define DISCOVERED_MAX_BYTES (64 * SLV_MIB)

enum {
    FIELD_NO_PRIVATE_READS = 3 /* of a ChaincodeCall */
};

slv_status slv_discovery_write_request(const slv_identity *identity, slv_view certificate_hash,
                                       slv_view channel, slv_view interest, slv_writer *out,
                                       slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer asker = {0};
    slv_pb_write_bytes(&asker, 1, slv_identity_creator(identity));
    slv_pb_write_bytes(&asker, 2, certificate_hash);
    SLV_AUTO(slv_writer_clear) slv_writer question = {0};
    slv_pb_write_bytes(&question, 1, interest);
    SLV_AUTO(slv_writer_clear) slv_writer query = {0};
    slv_pb_write_bytes(&query, 1, channel);
    slv_pb_write_nested(&query, interest.len ? 4 : 3, &question);

    SLV_AUTO(slv_writer_clear) slv_writer request = {0};
    slv_pb_write_nested(&request, 1, &asker);
    slv_pb_write_nested(&request, 2, &query);
    SLV_TRY(slv_writer_check(&request, err));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_identity_sign(identity, slv_writer_view(&request), &signature, err));
    slv_pb_write_nested(out, 1, &request);
    slv_pb_write_nested(out, 2, &signature);
    return slv_writer_check(out, err);
}

void slv_write_plain_interest(slv_writer *out, slv_view chaincode)
{
    SLV_AUTO(slv_writer_clear) slv_writer call = {0};
    slv_pb_write_bytes(&call, 1, chaincode);
    slv_pb_write_nested(out, 1, &call);
}

slv_status slv_interest_keep_private(slv_view interest, slv_writer *out, bool *narrowed,
                                     slv_error *err)
{
    slv_pb_list calls;
    *narrowed = false;
    SLV_TRY(SLV_PB_PARSE(interest, "ChaincodeInterest", err, SLV_PB_LIST(1, "chaincodes", &calls)));
    for (slv_view call; slv_pb_list_next(&calls, &call);) {
        SLV_AUTO(slv_writer_clear) slv_writer reading = {0};
        SLV_TRY(slv_pb_replace(call, FIELD_NO_PRIVATE_READS, SLV_EMPTY, &reading, err));
        slv_pb_write_nested(out, 1, &reading);
        if (reading.len != call.len) {
            *narrowed = true;
        }
    }
    return slv_writer_check(out, err);
}

/* One field of the GossipMessage in a gossip Envelope. */
static slv_status read_gossip(slv_view envelope, uint32_t number, slv_view *field, slv_error *err)
{
    slv_view message;
    SLV_TRY(SLV_PB_PARSE(envelope, "gossip Envelope", err, SLV_PB_BYTES(1, "payload", &message)));
    return SLV_PB_PARSE(message, "GossipMessage", err, SLV_PB_BYTES(number, "content", field));
}

static slv_status read_peer(slv_view item, slv_discovered_peer *peer, slv_error *err)
{
    slv_view state;
    slv_view alive;
    slv_creator identity;
    SLV_TRY(SLV_PB_PARSE(item, "Peer", err, SLV_PB_BYTES(1, "state_info", &state),
                         SLV_PB_BYTES(2, "membership_info", &alive),
                         SLV_PB_BYTES(3, "identity", &peer->identity)));
    SLV_TRY(slv_creator_parse(peer->identity, &identity, err));
    peer->msp_id = identity.msp_id;

    slv_view member;
    SLV_TRY(read_gossip(alive, 5, &alive, err));
    SLV_TRY(SLV_PB_PARSE(alive, "AliveMessage", err, SLV_PB_BYTES(1, "membership", &member)));
    SLV_TRY(SLV_PB_PARSE(member, "Member", err, SLV_PB_BYTES(1, "endpoint", &peer->endpoint)));

    slv_view properties;
    SLV_TRY(read_gossip(state, 15, &state, err));
    SLV_TRY(SLV_PB_PARSE(state, "StateInfo", err, SLV_PB_BYTES(5, "properties", &properties)));
    return SLV_PB_PARSE(properties, "Properties", err,
                        SLV_PB_NUMBER(1, "ledger_height", &peer->height),
                        SLV_PB_LIST(3, "chaincodes", &peer->chaincodes));
}

static slv_status read_group(slv_view entry, slv_view *name, slv_pb_list *peers, slv_error *err)
{
    slv_view value;
    SLV_TRY(SLV_PB_PARSE(entry, "group", err, SLV_PB_BYTES(1, "key", name),
                         SLV_PB_BYTES(2, "value", &value)));
    return SLV_PB_PARSE(value, "Peers", err, SLV_PB_LIST(1, "peers", peers));
}

static bool has_peer(const slv_discovered *found, slv_view identity)
{
    for (size_t i = 0; i < found->peer_count; i++) {
        if (slv_view_equal(found->peers[i].identity, identity)) {
            return true;
        }
    }
    return false;
}

static slv_status read_groups(slv_pb_list entries, slv_discovered *found, slv_error *err)
{
    size_t total = 0;
    slv_view entry;
    slv_pb_list peers;
    for (slv_pb_list rest = entries; slv_pb_list_next(&rest, &entry); total += peers.count) {
        SLV_TRY(read_group(entry, &(slv_view){0}, &peers, err));
    }
    if (total > SLV_DISCOVERED_PEERS_MAX || entries.count > SLV_DISCOVERED_GROUPS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "Discovery names %zu peers in %zu groups; the limits are %d and %d", total,
                        entries.count, SLV_DISCOVERED_PEERS_MAX, SLV_DISCOVERED_GROUPS_MAX);
    }
    found->groups = SLV_ARENA_NEW(&found->arena, slv_view, entries.count);
    found->peers = SLV_ARENA_NEW(&found->arena, slv_discovered_peer, total);
    if (!found->groups || !found->peers) {
        return slv_fail_memory(err);
    }
    for (; slv_pb_list_next(&entries, &entry); found->group_count++) {
        SLV_TRY(read_group(entry, &found->groups[found->group_count], &peers, err));
        for (slv_view item; slv_pb_list_next(&peers, &item);) {
            slv_discovered_peer peer = {.group = found->group_count};
            SLV_TRY(read_peer(item, &peer, err));
            if (!has_peer(found, peer.identity)) {
                found->peers[found->peer_count++] = peer;
            }
        }
    }
    return SLV_OK;
}

/* One that asks for nobody, or for a group with no peers, is left out. */
static slv_status read_layout(slv_view layout, slv_discovered *found, slv_error *err)
{
    uint16_t *quantities = found->quantities + found->layout_count * found->group_count;
    slv_pb_list entries;
    bool asks = false;
    SLV_TRY(SLV_PB_PARSE(layout, "Layout", err, SLV_PB_LIST(1, "quantities", &entries)));
    for (slv_view entry; slv_pb_list_next(&entries, &entry);) {
        slv_view name;
        uint64_t quantity;
        SLV_TRY(SLV_PB_PARSE(entry, "quantity", err, SLV_PB_BYTES(1, "key", &name),
                             SLV_PB_NUMBER(2, "value", &quantity)));
        size_t group = slv_discovered_group(found, name);
        if (group == found->group_count || quantity > SLV_DISCOVERED_PEERS_MAX) {
            memset(quantities, 0, found->group_count * sizeof *quantities);
            return SLV_OK;
        }
        quantities[group] = (uint16_t)quantity;
        asks = asks || quantity > 0;
    }
    if (asks) {
        found->layout_count++;
    }
    return SLV_OK;
}

static slv_status read_descriptor(slv_view result, slv_discovered *found, slv_error *err)
{
    slv_view descriptor;
    slv_pb_list groups;
    slv_pb_list layouts;
    SLV_TRY(
        SLV_PB_PARSE(result, "ChaincodeQueryResult", err, SLV_PB_BYTES(1, "content", &descriptor)));
    SLV_TRY(SLV_PB_PARSE(descriptor, "EndorsementDescriptor", err,
                         SLV_PB_LIST(2, "endorsers_by_groups", &groups),
                         SLV_PB_LIST(3, "layouts", &layouts)));
    SLV_TRY(read_groups(groups, found, err));
    found->quantities = SLV_ARENA_NEW(&found->arena, uint16_t, layouts.count * found->group_count);
    if (!found->quantities) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "Discovery gives %zu layouts of %zu groups, which pass %zu bytes",
                        layouts.count, found->group_count, DISCOVERED_MAX_BYTES);
    }
    for (slv_view layout; slv_pb_list_next(&layouts, &layout);) {
        SLV_TRY(read_layout(layout, found, err));
    }
    return SLV_OK;
}

slv_status slv_discovery_read_response(slv_view response, slv_discovered *found, slv_error *err)
{
    slv_view result;
    slv_view error;
    slv_view endorsers;
    slv_view members;
    found->arena.limit = DISCOVERED_MAX_BYTES;
    SLV_TRY(slv_arena_copy(&found->arena, response, &response, err));
    SLV_TRY(
        SLV_PB_PARSE(response, "Discovery's Response", err, SLV_PB_BYTES(1, "results", &result)));
    SLV_TRY(SLV_PB_PARSE(result, "QueryResult", err, SLV_PB_BYTES(1, "error", &error),
                         SLV_PB_BYTES(3, "cc_query_res", &endorsers),
                         SLV_PB_BYTES(4, "members", &members)));
    if (error.data) {
        SLV_TRY(SLV_PB_PARSE(error, "Error", err, SLV_PB_BYTES(1, "content", &error)));
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "%.*s",
                        (int)slv_view_head(error, 300).len,
                        error.len ? (const char *)error.data : "");
    }
    if (endorsers.data) {
        return read_descriptor(endorsers, found, err);
    }
    slv_pb_list organisations;
    SLV_TRY(SLV_PB_PARSE(members, "PeerMembershipResult", err,
                         SLV_PB_LIST(1, "peers_by_org", &organisations)));
    return read_groups(organisations, found, err);
}

void slv_discovered_clear(slv_discovered *found)
{
    slv_arena_clear(&found->arena);
    *found = (slv_discovered){0};
}

size_t slv_discovered_group(const slv_discovered *found, slv_view name)
{
    size_t group = 0;
    while (group < found->group_count && !slv_view_equal(found->groups[group], name)) {
        group++;
    }
    return group;
}

bool slv_is_system_chaincode(slv_view name)
{
    return slv_view_is(name, SLV_LIFECYCLE) || slv_view_is(name, "qscc") ||
           slv_view_is(name, "cscc");
}

bool slv_discovered_peer_runs(const slv_discovered_peer *peer, slv_view chaincode)
{
    slv_view item;
    for (slv_pb_list rest = peer->chaincodes; slv_pb_list_next(&rest, &item);) {
        slv_view name;
        if (SLV_PB_PARSE(item, "Chaincode", NULL, SLV_PB_BYTES(1, "name", &name)) == SLV_OK &&
            slv_view_equal(name, chaincode)) {
            return true;
        }
    }
    return slv_is_system_chaincode(chaincode);
}
