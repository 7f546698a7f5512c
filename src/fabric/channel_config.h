/* Who belongs to a channel, read strictly from a configuration block. Policies are not read. */
#ifndef SLV_FABRIC_CHANNEL_CONFIG_H
#define SLV_FABRIC_CHANNEL_CONFIG_H

#include "fabric/block.h"
#include "fabric/msp.h"

/* For each of its application organisations, its orderer organisations and its consenters. */
#define SLV_CHANNEL_CONFIG_LIST_MAX 1024

typedef struct slv_channel_config slv_channel_config;

typedef struct slv_channel_member {
    slv_msp msp;
    bool orders; /* it is one of the ordering service's organisations */
} slv_channel_member;

/* Nothing of `block` is borrowed after the call. */
SLV_MUST_CHECK slv_status slv_channel_config_read(const slv_block *block,
                                                  slv_channel_config **config, slv_error *err);
/* Leaves the application organisations out, so that nothing in their definitions can fail it. */
SLV_MUST_CHECK slv_status slv_channel_config_read_orderers(const slv_block *block,
                                                           slv_channel_config **config,
                                                           slv_error *err);
void slv_channel_config_free(slv_channel_config *config);
SLV_DEFINE_AUTO(slv_channel_config, slv_channel_config_free)

/* Each gives nothing when there is no such one. A result lasts as long as the configuration. */
const slv_channel_member *slv_channel_config_member(const slv_channel_config *config,
                                                    slv_view msp_id);
/* The SerializedIdentity of the BFT orderer with this number. */
slv_view slv_channel_config_consenter(const slv_channel_config *config, uint64_t id);

#endif
