#include "fabric/orderer_list.h"

#include "fabric/config_group.h"

static slv_status write_tls_roots(const slv_config_group *organisation, slv_writer *pem,
                                  slv_error *err)
{
    slv_view msp;
    slv_view definition;
    slv_pb_list lists[2];
    SLV_TRY(slv_config_find_value(organisation, SLV_LITERAL("MSP"), &msp, err));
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

static slv_status add_endpoints(const slv_config_group *group, const char *key, slv_view tls_roots,
                                slv_orderer_list *list, slv_error *err)
{
    slv_view value;
    slv_pb_list addresses;
    SLV_TRY(slv_config_find_value(group, slv_view_text(key), &value, err));
    SLV_TRY(SLV_PB_PARSE(value, "OrdererAddresses", err, SLV_PB_LIST(1, "addresses", &addresses)));
    for (slv_view at; list->count < SLV_ORDERERS_MAX && slv_pb_list_next(&addresses, &at);) {
        slv_view address;
        SLV_TRY(slv_arena_copy(&list->arena, at, &address, err));
        list->endpoints[list->count++] =
            (slv_orderer_endpoint){(const char *)address.data, tls_roots};
    }
    return SLV_OK;
}

static slv_status add_organisations(slv_pb_list entries, slv_orderer_list *list, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    for (slv_view entry, name, bytes, roots; slv_pb_list_next(&entries, &entry);) {
        size_t start = pem.len;
        slv_config_group organisation;
        SLV_TRY(slv_config_entry_parse(entry, &name, &bytes, err));
        SLV_TRY(slv_config_group_parse(bytes, &organisation, err));
        SLV_TRY(write_tls_roots(&organisation, &pem, err));
        SLV_TRY(
            slv_arena_copy(&list->arena, slv_view_skip(slv_writer_view(&pem), start), &roots, err));
        SLV_TRY(add_endpoints(&organisation, "Endpoints", roots, list, err));
    }
    return slv_arena_copy(&list->arena, slv_writer_view(&pem), &list->tls_roots, err);
}

slv_status slv_orderer_list_read(slv_view envelope, slv_orderer_list *list, slv_error *err)
{
    slv_view bytes;
    slv_config_group channel;
    slv_config_group orderer;
    SLV_TRY(slv_config_channel_group(envelope, &bytes, err));
    SLV_TRY(slv_config_group_parse(bytes, &channel, err));
    SLV_TRY(slv_config_find_group(&channel, SLV_LITERAL("Orderer"), &orderer, err));

    slv_view consensus;
    slv_view type;
    SLV_TRY(slv_config_find_value(&orderer, SLV_LITERAL("ConsensusType"), &consensus, err));
    SLV_TRY(SLV_PB_PARSE(consensus, "ConsensusType", err, SLV_PB_BYTES(1, "type", &type)));
    list->is_bft = slv_view_is(type, "BFT");

    /* As for a peer, the channel's own list counts only if no organisation has one. */
    SLV_TRY(add_organisations(orderer.groups, list, err));
    return list->count ? SLV_OK
                       : add_endpoints(&channel, "OrdererAddresses", list->tls_roots, list, err);
}

void slv_orderer_list_clear(slv_orderer_list *list)
{
    slv_arena_clear(&list->arena);
    *list = (slv_orderer_list){0};
}
