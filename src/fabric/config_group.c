#include "fabric/config_group.h"

slv_status slv_config_channel_group(slv_view envelope, slv_view *group, slv_error *err)
{
    slv_envelope parsed;
    slv_view config;
    SLV_TRY(slv_envelope_parse(envelope, &parsed, err));
    SLV_TRY(SLV_PB_PARSE(parsed.data, "ConfigEnvelope", err, SLV_PB_BYTES(1, "config", &config)));
    return SLV_PB_PARSE(config, "Config", err, SLV_PB_BYTES(2, "channel_group", group));
}

slv_status slv_config_entry_parse(slv_view entry, slv_view *key, slv_view *value, slv_error *err)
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
        SLV_TRY(slv_config_entry_parse(entry, &name, &value, err));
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

slv_status slv_config_group_parse(slv_view bytes, slv_config_group *parsed, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "ConfigGroup", err, SLV_PB_LIST(2, "groups", &parsed->groups),
                        SLV_PB_LIST(3, "values", &parsed->values));
}

slv_status slv_config_find_group(const slv_config_group *parent, slv_view key,
                                 slv_config_group *child, slv_error *err)
{
    slv_view bytes;
    SLV_TRY(look_up(parent->groups, key, &bytes, err));
    return slv_config_group_parse(bytes, child, err);
}

slv_status slv_config_find_value(const slv_config_group *parent, slv_view key, slv_view *value,
                                 slv_error *err)
{
    slv_view bytes;
    SLV_TRY(look_up(parent->values, key, &bytes, err));
    return SLV_PB_PARSE(bytes, "ConfigValue", err, SLV_PB_BYTES(2, "value", value));
}
