#include "fabric/orderer_list.h"

#include "fabric/envelope.h"

enum {
    GROUPS = 2,
    VALUES = 3
}; /* the two maps of a ConfigGroup */

static slv_status parse_entry(slv_view entry, slv_view *key, slv_view *value, slv_error *err)
{
    return SLV_PB_PARSE(entry, "map entry", err, SLV_PB_BYTES(1, "key", key),
                        SLV_PB_BYTES(2, "value", value));
}

/* Gives no bytes for a key that is absent. */
static slv_status look_up(slv_view group, uint32_t map, const char *key, slv_view *found,
                          slv_error *err)
{
    slv_pb_list entries;
    SLV_TRY(SLV_PB_PARSE(group, "ConfigGroup", err, SLV_PB_LIST(map, "map", &entries)));
    for (slv_view entry, name; slv_pb_list_next(&entries, &entry);) {
        SLV_TRY(parse_entry(entry, &name, found, err));
        if (slv_view_is(name, key)) {
            return SLV_OK;
        }
    }
    *found = SLV_EMPTY;
    return SLV_OK;
}

static slv_status find_value(slv_view group, const char *key, slv_view *value, slv_error *err)
{
    slv_view bytes;
    SLV_TRY(look_up(group, VALUES, key, &bytes, err));
    return SLV_PB_PARSE(bytes, "ConfigValue", err, SLV_PB_BYTES(2, "value", value));
}

static slv_status write_tls_roots(slv_view organisation, slv_writer *pem, slv_error *err)
{
    slv_view msp;
    slv_view definition;
    slv_pb_list lists[2];
    SLV_TRY(find_value(organisation, "MSP", &msp, err));
    SLV_TRY(SLV_PB_PARSE(msp, "MSPConfig", err, SLV_PB_BYTES(2, "config", &definition)));
    SLV_TRY(SLV_PB_PARSE(definition, "FabricMSPConfig", err,
                         SLV_PB_LIST(9, "tls_root_certs", &lists[0]),
                         SLV_PB_LIST(10, "tls_intermediate_certs", &lists[1])));
    for (size_t i = 0; i < SLV_COUNT(lists); i++) {
        for (slv_view certificate; slv_pb_list_next(&lists[i], &certificate);) {
            slv_write(pem, certificate);
            slv_write_text(pem, "\n");
        }
    }
    return slv_writer_check(pem, err);
}

static slv_status add_endpoints(slv_view group, const char *key, slv_view tls_roots,
                                slv_orderer_list *list, slv_error *err)
{
    slv_view value;
    slv_pb_list addresses;
    SLV_TRY(find_value(group, key, &value, err));
    SLV_TRY(SLV_PB_PARSE(value, "OrdererAddresses", err, SLV_PB_LIST(1, "addresses", &addresses)));
    for (slv_view at; list->count < SLV_ORDERERS_MAX && slv_pb_list_next(&addresses, &at);) {
        char *address = SLV_ARENA_NEW(&list->arena, char, at.len + 1);
        if (!address) {
            return slv_fail_memory(err);
        }
        memcpy(address, at.data, at.len);
        address[at.len] = '\0';
        list->endpoints[list->count++] = (slv_orderer_endpoint){address, tls_roots};
    }
    return SLV_OK;
}

static slv_status add_organisations(slv_view orderer, slv_orderer_list *list, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    slv_pb_list entries;
    SLV_TRY(SLV_PB_PARSE(orderer, "ConfigGroup", err, SLV_PB_LIST(GROUPS, "groups", &entries)));
    for (slv_view entry, name, organisation, roots; slv_pb_list_next(&entries, &entry);) {
        size_t start = pem.len;
        SLV_TRY(parse_entry(entry, &name, &organisation, err));
        SLV_TRY(write_tls_roots(organisation, &pem, err));
        SLV_TRY(
            slv_arena_copy(&list->arena, slv_view_skip(slv_writer_view(&pem), start), &roots, err));
        SLV_TRY(add_endpoints(organisation, "Endpoints", roots, list, err));
    }
    return slv_arena_copy(&list->arena, slv_writer_view(&pem), &list->tls_roots, err);
}

slv_status slv_orderer_list_read(slv_view envelope, slv_orderer_list *list, slv_error *err)
{
    slv_envelope parsed;
    slv_view config;
    slv_view channel;
    slv_view orderer;
    SLV_TRY(slv_envelope_parse(envelope, &parsed, err));
    SLV_TRY(SLV_PB_PARSE(parsed.data, "ConfigEnvelope", err, SLV_PB_BYTES(1, "config", &config)));
    SLV_TRY(SLV_PB_PARSE(config, "Config", err, SLV_PB_BYTES(2, "channel_group", &channel)));
    SLV_TRY(look_up(channel, GROUPS, "Orderer", &orderer, err));

    slv_view consensus;
    slv_view type;
    SLV_TRY(find_value(orderer, "ConsensusType", &consensus, err));
    SLV_TRY(SLV_PB_PARSE(consensus, "ConsensusType", err, SLV_PB_BYTES(1, "type", &type)));
    list->is_bft = slv_view_is(type, "BFT");

    /* As for a peer, the channel's own list counts only if no organisation has one. */
    SLV_TRY(add_organisations(orderer, list, err));
    return list->count ? SLV_OK
                       : add_endpoints(channel, "OrdererAddresses", list->tls_roots, list, err);
}

void slv_orderer_list_clear(slv_orderer_list *list)
{
    slv_arena_clear(&list->arena);
    *list = (slv_orderer_list){0};
}
