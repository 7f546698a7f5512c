#include "fabric/channel_config.h"

#include <stdlib.h>

#include "base/arena.h"
#include "fabric/config_group.h"

typedef struct consenter {
    uint64_t id;
    slv_view identity;
} consenter;

struct slv_channel_config {
    slv_arena arena;
    slv_channel_member *members;
    size_t member_count;
    consenter *consenters;
    size_t consenter_count;
};

static slv_status check_count(slv_pb_list list, const char *plural, slv_error *err)
{
    if (list.count > SLV_CHANNEL_CONFIG_LIST_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "it has %zu %s; the limit is %d", list.count,
                        plural, SLV_CHANNEL_CONFIG_LIST_MAX);
    }
    return SLV_OK;
}

/* Organisations may share an MSP, if they define it alike. Look-ups give the first. */
static slv_status add_member(slv_channel_config *config, const slv_config_group *section,
                             slv_view name, bool orders, slv_error *err)
{
    slv_config_group organisation;
    slv_view msp;
    SLV_TRY(slv_config_find_group(section, name, &organisation, err));
    SLV_TRY(slv_config_find_value(&organisation, SLV_LITERAL("MSP"), &msp, err));
    slv_channel_member *member = &config->members[config->member_count++];
    member->orders = orders;
    SLV_TRY(slv_msp_parse(msp, &member->msp, err));
    const slv_msp *first = &slv_channel_config_member(config, member->msp.id)->msp;
    if (!slv_view_equal(first->definition, member->msp.definition)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "MSP '%.*s' has two different definitions",
                        SLV_SHOW(first->id));
    }
    return SLV_OK;
}

static slv_status add_members(slv_channel_config *config, const slv_config_group *section,
                              bool orders, slv_error *err)
{
    slv_pb_list rest = section->groups;
    for (slv_view entry; slv_pb_list_next(&rest, &entry);) {
        slv_view name;
        slv_view unused;
        SLV_TRY(slv_config_entry_parse(entry, &name, &unused, err));
        SLV_TRY_IN(add_member(config, section, name, orders, err), err, "organisation '%.*s'",
                   SLV_SHOW(name));
    }
    return SLV_OK;
}

static slv_status read_members(slv_channel_config *config, const slv_config_group *orderer,
                               const slv_config_group *application, slv_error *err)
{
    SLV_TRY(check_count(orderer->groups, "orderer organisations", err));
    SLV_TRY(check_count(application->groups, "application organisations", err));
    size_t count = orderer->groups.count + application->groups.count;
    if (!count) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it has no organisation");
    }
    config->members = SLV_ARENA_NEW(&config->arena, slv_channel_member, count);
    if (!config->members) {
        return slv_fail_memory(err);
    }
    /* In this order, so that an MSP which is in both is found as one that orders. */
    SLV_TRY(add_members(config, orderer, true, err));
    return add_members(config, application, false, err);
}

static slv_status add_consenter(slv_channel_config *config, slv_view bytes, slv_error *err)
{
    consenter *added = &config->consenters[config->consenter_count++];
    slv_creator creator;
    SLV_TRY(SLV_PB_PARSE(bytes, "Consenter", err, SLV_PB_NUMBER(1, "id", &added->id),
                         SLV_PB_BYTES(4, "msp_id", &creator.msp_id),
                         SLV_PB_BYTES(5, "identity", &creator.certificate)));
    SLV_AUTO(slv_writer_clear) slv_writer identity = {0};
    slv_pb_write_bytes(&identity, 1, creator.msp_id);
    slv_pb_write_bytes(&identity, 2, creator.certificate);
    SLV_TRY(slv_writer_check(&identity, err));
    return slv_arena_copy(&config->arena, slv_writer_view(&identity), &added->identity, err);
}

static slv_status read_consenters(slv_channel_config *config, const slv_config_group *orderer,
                                  slv_error *err)
{
    slv_view orderers;
    slv_pb_list mapping;
    SLV_TRY(slv_config_find_value(orderer, SLV_LITERAL("Orderers"), &orderers, err));
    SLV_TRY(SLV_PB_PARSE(orderers, "Orderers", err, SLV_PB_LIST(1, "consenter_mapping", &mapping)));
    SLV_TRY(check_count(mapping, "consenters", err));
    if (!mapping.count) {
        return SLV_OK;
    }
    config->consenters = SLV_ARENA_NEW(&config->arena, consenter, mapping.count);
    if (!config->consenters) {
        return slv_fail_memory(err);
    }
    for (slv_view item; slv_pb_list_next(&mapping, &item);) {
        SLV_TRY(add_consenter(config, item, err));
    }
    return SLV_OK;
}

static slv_status find_channel_group(const slv_block *block, slv_view *channel, slv_error *err)
{
    slv_block_list envelopes = block->envelopes;
    slv_view bytes;
    if (!slv_block_is_config(block) || !slv_block_list_next(&envelopes, &bytes)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it is not a configuration block");
    }
    return slv_config_channel_group(bytes, channel, err);
}

static slv_status read_config(const slv_block *block, bool only_orderers,
                              slv_channel_config **config, slv_error *err)
{
    SLV_AUTO(slv_channel_config_freep) slv_channel_config *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    slv_view borrowed;
    slv_view kept;
    SLV_TRY(find_channel_group(block, &borrowed, err));
    SLV_TRY(slv_arena_copy(&made->arena, borrowed, &kept, err));
    slv_config_group channel;
    slv_config_group orderer;
    slv_config_group application = {0};
    SLV_TRY(slv_config_group_parse(kept, &channel, err));
    SLV_TRY(slv_config_find_group(&channel, SLV_LITERAL("Orderer"), &orderer, err));
    if (!only_orderers) {
        SLV_TRY(slv_config_find_group(&channel, SLV_LITERAL("Application"), &application, err));
    }
    SLV_TRY(read_members(made, &orderer, &application, err));
    SLV_TRY(read_consenters(made, &orderer, err));
    *config = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_channel_config_read(const slv_block *block, slv_channel_config **config,
                                   slv_error *err)
{
    return read_config(block, false, config, err);
}

slv_status slv_channel_config_read_orderers(const slv_block *block, slv_channel_config **config,
                                            slv_error *err)
{
    return read_config(block, true, config, err);
}

void slv_channel_config_free(slv_channel_config *config)
{
    if (config) {
        for (size_t i = 0; i < config->member_count; i++) {
            slv_msp_clear(&config->members[i].msp);
        }
        slv_arena_clear(&config->arena);
        free(config);
    }
}

const slv_channel_member *slv_channel_config_member(const slv_channel_config *config,
                                                    slv_view msp_id)
{
    for (size_t i = 0; i < config->member_count; i++) {
        if (slv_view_equal(config->members[i].msp.id, msp_id)) {
            return &config->members[i];
        }
    }
    return NULL;
}

slv_view slv_channel_config_consenter(const slv_channel_config *config, uint64_t id)
{
    for (size_t i = 0; i < config->consenter_count; i++) {
        if (config->consenters[i].id == id) {
            return config->consenters[i].identity;
        }
    }
    return SLV_EMPTY;
}
