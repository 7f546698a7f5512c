/* Who belongs to a channel, and where its orderers listen, read strictly from its configuration.
 * Policies are not read. */
#ifndef SLV_FABRIC_CHANNEL_CONFIG_H
#define SLV_FABRIC_CHANNEL_CONFIG_H

#include "base/arena.h"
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

#define SLV_ORDERERS_MAX 256

typedef struct slv_orderer_endpoint {
    const char *address; /* HOST:PORT, unchecked */
    slv_view tls_roots;  /* PEM, with the intermediates */
} slv_orderer_endpoint;

/* Start from {0}. */
typedef struct slv_orderer_list {
    slv_orderer_endpoint endpoints[SLV_ORDERERS_MAX]; /* any further ones are left out */
    size_t count;
    slv_view tls_roots; /* of all the orderers' organisations */
    bool is_bft;
    slv_arena arena;
} slv_orderer_list;

/* `envelope` is a configuration block's. Nothing of it is borrowed after the call. */
SLV_MUST_CHECK slv_status slv_orderer_list_read(slv_view envelope, slv_orderer_list *list,
                                                slv_error *err);
void slv_orderer_list_clear(slv_orderer_list *list);

/* The longest that orderers wait for a block to fill, by a configuration block's envelope. */
SLV_MUST_CHECK slv_status slv_config_batch_timeout(slv_view envelope, int64_t *timeout_ms,
                                                   slv_error *err);

/* Appends the PEM of an application organisation's TLS roots and intermediates, from a
 * configuration block's envelope. SLV_E_NOT_FOUND if it has none. */
SLV_MUST_CHECK slv_status slv_config_member_tls_roots(slv_view envelope, slv_view msp_id,
                                                      slv_writer *pem, slv_error *err);

#endif
