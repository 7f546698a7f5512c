/* The proxy's settings, from its file or from the command line. docs/proxy.md has the keys. */
#ifndef SLV_SERVICES_PROXY_CONFIG_H
#define SLV_SERVICES_PROXY_CONFIG_H

#include "client/peer/connection.h"
#include "net/address.h"
#include "service/signers.h"

#define SLV_PROXY_CHANNELS_MAX 256

/* One address that clients dial, and the nodes that it stands for. */
typedef struct slv_proxy_listener_config {
    slv_address address;
    slv_tls_files tls;      /* all NULL for none */
    const char *token_file; /* or NULL */
    /* Only their addresses and TLS are set. Without an address, calls go to the peers in each
     * channel's profile, and to the orderers in its configuration. */
    slv_connection peer;
    slv_connection orderer;
} slv_proxy_listener_config;

typedef struct slv_proxy_channel_config {
    const char *trust;
    const char *profile;
} slv_proxy_channel_config;

/* Start from {0}. Paths are as seen from the working folder, and zero picks a default. */
typedef struct slv_proxy_config {
    slv_proxy_listener_config *listeners;
    size_t listener_count;
    slv_proxy_channel_config *channels;
    size_t channel_count;
    slv_signers_config signers;
    const char *state; /* NULL keeps the view of the keys in memory */
    bool has_operations;
    slv_address operations;
    int64_t request_timeout_ms;
    slv_arena arena;
} slv_proxy_config;

SLV_MUST_CHECK slv_status slv_proxy_config_read(const char *path, slv_proxy_config *config,
                                                slv_error *err);
/* The same for a file's bytes. */
SLV_MUST_CHECK slv_status slv_proxy_config_parse(slv_view text, const char *path,
                                                 slv_proxy_config *config, slv_error *err);
void slv_proxy_config_clear(slv_proxy_config *config);

/* Refuses a listener that would seal for strangers. */
SLV_MUST_CHECK slv_status slv_proxy_listener_check(const slv_proxy_listener_config *listener,
                                                   slv_error *err);
/* Refuses a node's address that is one of the proxy's own. */
SLV_MUST_CHECK slv_status slv_proxy_config_check_node(const slv_proxy_config *config,
                                                      const slv_connection *node, slv_error *err);

#endif
