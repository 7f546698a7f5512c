/* The tree of groups and values that holds a channel's configuration. Everything is borrowed. */
#ifndef SLV_FABRIC_CONFIG_GROUP_H
#define SLV_FABRIC_CONFIG_GROUP_H

#include "fabric/envelope.h"

/* A ConfigGroup's two maps, each a list of entries. */
typedef struct slv_config_group {
    slv_pb_list groups;
    slv_pb_list values;
} slv_config_group;

/* The bytes of the outermost group, in a configuration's envelope. */
SLV_MUST_CHECK slv_status slv_config_channel_group(slv_view envelope, slv_view *group,
                                                   slv_error *err);
SLV_MUST_CHECK slv_status slv_config_group_parse(slv_view bytes, slv_config_group *parsed,
                                                 slv_error *err);
SLV_MUST_CHECK slv_status slv_config_entry_parse(slv_view entry, slv_view *key, slv_view *value,
                                                 slv_error *err);

/* What is absent is empty, and what is there twice is SLV_E_FORMAT. */
SLV_MUST_CHECK slv_status slv_config_find_group(const slv_config_group *parent, slv_view key,
                                                slv_config_group *child, slv_error *err);
SLV_MUST_CHECK slv_status slv_config_find_value(const slv_config_group *parent, slv_view key,
                                                slv_view *value, slv_error *err);

#endif
