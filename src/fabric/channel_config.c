#include "fabric/channel_config.h"

#include <stdlib.h>

#include "base/arena.h"
#include "fabric/envelope.h"

/* The tree of groups and values that holds a channel's configuration. Everything is borrowed. */

/* A ConfigGroup's two maps, each a list of entries. */
typedef struct config_group {
    slv_pb_list groups;
    slv_pb_list values;
} config_group;

/* The bytes of the outermost group, in a configuration's envelope. */
static slv_status outermost_group(slv_view envelope, slv_view *group, slv_error *err)
{
    slv_envelope parsed;
    slv_view config;
    SLV_TRY(slv_envelope_parse(envelope, &parsed, err));
    SLV_TRY(SLV_PB_PARSE(parsed.data, "ConfigEnvelope", err, SLV_PB_BYTES(1, "config", &config)));
    return SLV_PB_PARSE(config, "Config", err, SLV_PB_BYTES(2, "channel_group", group));
}

static slv_status parse_entry(slv_view entry, slv_view *key, slv_view *value, slv_error *err)
{
    return SLV_PB_PARSE(entry, "map entry", err, SLV_PB_BYTES(1, "key", key),
                        SLV_PB_BYTES(2, "value", value));
}

/* Gives no bytes for a key that is absent. */
static slv_status look_up(slv_pb_list map, slv_view key, slv_view *found, slv_error *err)
{
    bool seen = false;
    *found = SLV_EMPTY;
    for (slv_view entry; slv_pb_list_next(&map, &entry);) {
        slv_view name;
        slv_view value;
        SLV_TRY(parse_entry(entry, &name, &value, err));
        if (!slv_view_equal(name, key)) {
            continue;
        }
        if (seen) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "'%.*s' is defined twice",
                            SLV_SHOW(key));
        }
        seen = true;
        *found = value;
    }
    return SLV_OK;
}

static slv_status parse_group(slv_view bytes, config_group *parsed, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "ConfigGroup", err, SLV_PB_LIST(2, "groups", &parsed->groups),
                        SLV_PB_LIST(3, "values", &parsed->values));
}

/* What is absent is empty, and what is there twice is SLV_E_FORMAT. */
static slv_status find_group(const config_group *parent, slv_view key, config_group *child,
                             slv_error *err)
{
    slv_view bytes;
    SLV_TRY(look_up(parent->groups, key, &bytes, err));
    return parse_group(bytes, child, err);
}

static slv_status find_value(const config_group *parent, slv_view key, slv_view *value,
                             slv_error *err)
{
    slv_view bytes;
    SLV_TRY(look_up(parent->values, key, &bytes, err));
    return SLV_PB_PARSE(bytes, "ConfigValue", err, SLV_PB_BYTES(2, "value", value));
}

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
static slv_status add_member(slv_channel_config *config, const config_group *section, slv_view name,
                             bool orders, slv_error *err)
{
    config_group organisation;
    slv_view msp;
    SLV_TRY(find_group(section, name, &organisation, err));
    SLV_TRY(find_value(&organisation, SLV_LITERAL("MSP"), &msp, err));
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

static slv_status add_members(slv_channel_config *config, const config_group *section, bool orders,
                              slv_error *err)
{
    slv_pb_list rest = section->groups;
    for (slv_view entry; slv_pb_list_next(&rest, &entry);) {
        slv_view name;
        slv_view unused;
        SLV_TRY(parse_entry(entry, &name, &unused, err));
        SLV_TRY_IN(add_member(config, section, name, orders, err), err, "organisation '%.*s'",
                   SLV_SHOW(name));
    }
    return SLV_OK;
}

static slv_status read_members(slv_channel_config *config, const config_group *orderer,
                               const config_group *application, slv_error *err)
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

static slv_status read_consenters(slv_channel_config *config, const config_group *orderer,
                                  slv_error *err)
{
    slv_view orderers;
    slv_pb_list mapping;
    SLV_TRY(find_value(orderer, SLV_LITERAL("Orderers"), &orderers, err));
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
    return outermost_group(bytes, channel, err);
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
    config_group channel;
    config_group orderer;
    config_group application = {0};
    SLV_TRY(parse_group(kept, &channel, err));
    SLV_TRY(find_group(&channel, SLV_LITERAL("Orderer"), &orderer, err));
    if (!only_orderers) {
        SLV_TRY(find_group(&channel, SLV_LITERAL("Application"), &application, err));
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

static slv_status write_tls_roots(const config_group *organisation, slv_writer *pem, slv_error *err)
{
    slv_view msp;
    slv_view definition;
    slv_pb_list lists[2];
    SLV_TRY(find_value(organisation, SLV_LITERAL("MSP"), &msp, err));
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

static slv_status add_endpoints(const config_group *group, const char *key, slv_view tls_roots,
                                slv_orderer_list *list, slv_error *err)
{
    slv_view value;
    slv_pb_list addresses;
    SLV_TRY(find_value(group, slv_view_text(key), &value, err));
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
        config_group organisation;
        SLV_TRY(parse_entry(entry, &name, &bytes, err));
        SLV_TRY(parse_group(bytes, &organisation, err));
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
    config_group channel;
    config_group orderer;
    SLV_TRY(outermost_group(envelope, &bytes, err));
    SLV_TRY(parse_group(bytes, &channel, err));
    SLV_TRY(find_group(&channel, SLV_LITERAL("Orderer"), &orderer, err));

    slv_view consensus;
    slv_view type;
    SLV_TRY(find_value(&orderer, SLV_LITERAL("ConsensusType"), &consensus, err));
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

/* As Go writes one: numbers, each with its unit, such as 1m2.5s. */
static slv_status read_go_duration(const char *text, int64_t *duration_ms, slv_error *err)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"ms", 1},  {"ns", 1e-6}, {"us", 1e-3}, {"\u00b5s", 1e-3},
                 {"s", 1e3}, {"m", 6e4},   {"h", 36e5}};
    double sum_ms = 0;
    do {
        char *unit;
        const double number = strtod(text, &unit);
        size_t i = 0;
        while (i < SLV_COUNT(units) && strncmp(unit, units[i].name, strlen(units[i].name)) != 0) {
            i++;
        }
        if (unit == text || i == SLV_COUNT(units) ||
            !(number >= 0 && number * units[i].ms + sum_ms <= INT32_MAX)) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                            "the channel has no BatchTimeout that can be read");
        }
        sum_ms += number * units[i].ms;
        text = unit + strlen(units[i].name);
    } while (*text);
    *duration_ms = (int64_t)sum_ms;
    return SLV_OK;
}

slv_status slv_config_batch_timeout(slv_view envelope, int64_t *timeout_ms, slv_error *err)
{
    slv_view bytes;
    config_group channel;
    config_group orderer;
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(outermost_group(envelope, &bytes, err));
    SLV_TRY(parse_group(bytes, &channel, err));
    SLV_TRY(find_group(&channel, SLV_LITERAL("Orderer"), &orderer, err));
    SLV_TRY(find_value(&orderer, SLV_LITERAL("BatchTimeout"), &bytes, err));
    SLV_TRY(SLV_PB_PARSE(bytes, "BatchTimeout", err, SLV_PB_BYTES(1, "timeout", &bytes)));
    slv_write(&text, bytes);
    return read_go_duration(slv_writer_text(&text), timeout_ms, err);
}

/* A group's name need not be its MSP id. */
static slv_status read_msp_id(const config_group *organisation, slv_view *msp_id, slv_error *err)
{
    slv_view msp;
    SLV_TRY(find_value(organisation, SLV_LITERAL("MSP"), &msp, err));
    SLV_TRY(SLV_PB_PARSE(msp, "MSPConfig", err, SLV_PB_BYTES(2, "config", &msp)));
    return SLV_PB_PARSE(msp, "FabricMSPConfig", err, SLV_PB_BYTES(1, "name", msp_id));
}

slv_status slv_config_member_tls_roots(slv_view envelope, slv_view msp_id, slv_writer *pem,
                                       slv_error *err)
{
    const size_t start = pem->len;
    slv_view bytes;
    config_group channel;
    config_group application;
    SLV_TRY(outermost_group(envelope, &bytes, err));
    SLV_TRY(parse_group(bytes, &channel, err));
    SLV_TRY(find_group(&channel, SLV_LITERAL("Application"), &application, err));
    for (slv_view entry, name; slv_pb_list_next(&application.groups, &entry);) {
        config_group organisation;
        SLV_TRY(parse_entry(entry, &name, &bytes, err));
        SLV_TRY(parse_group(bytes, &organisation, err));
        SLV_TRY(read_msp_id(&organisation, &name, err));
        if (slv_view_equal(name, msp_id)) {
            SLV_TRY(write_tls_roots(&organisation, pem, err));
        }
    }
    if (pem->len == start) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "the channel's configuration has no TLS root for %.*s", SLV_SHOW(msp_id));
    }
    return SLV_OK;
}
