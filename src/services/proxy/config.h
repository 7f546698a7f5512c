/* The proxy's settings, from its file or from the command line. docs/proxy.md has the keys. */
#ifndef SLV_SERVICES_PROXY_CONFIG_H
#define SLV_SERVICES_PROXY_CONFIG_H

#include "client/peer/connection.h"
#include "net/address.h"
#include "net/http/client.h"

#define SLV_PROXY_CHANNELS_MAX 256
#define SLV_PROXY_SIGNERS_MAX  16

/* One address that clients dial, and the nodes that it stands for. */
typedef struct slv_proxy_listener_config {
    slv_address address;
    slv_tls_files tls;      /* all NULL for none */
    const char *token_file; /* or NULL */
    /* Only their addresses and TLS are set. Without an address, calls go to the first channel's
     * peers, and to the orderers in each channel's configuration. */
    slv_connection peer;
    slv_connection orderer;
} slv_proxy_listener_config;

typedef struct slv_proxy_channel_config {
    const char *trust;
    const char *profile;
} slv_proxy_channel_config;

typedef struct slv_proxy_signer_config {
    slv_http_client_config http;
    const char *token_file; /* in place of http.token, unless it is NULL */
} slv_proxy_signer_config;

/* Start from {0}. Paths are as seen from the working folder, and zero picks a default. */
typedef struct slv_proxy_config {
    slv_proxy_listener_config *listeners;
    size_t listener_count;
    slv_proxy_channel_config *channels;
    size_t channel_count;
    slv_proxy_signer_config signers[SLV_PROXY_SIGNERS_MAX];
    size_t signer_count; /* a file may leave them to the environment */
    const char *mode;    /* of the seals; NULL for each key's own */
    const char *state;   /* NULL keeps the view of the keys in memory */
    bool has_operations;
    slv_address operations;
    int64_t signer_timeout_ms;
    int64_t request_timeout_ms;
    slv_arena arena;
} slv_proxy_config;

SLV_MUST_CHECK slv_status slv_proxy_config_read(const char *path, slv_proxy_config *config,
                                                slv_error *err);
/* The same for a file's bytes. */
SLV_MUST_CHECK slv_status slv_proxy_config_parse(slv_view text, const char *path,
                                                 slv_proxy_config *config, slv_error *err);
void slv_proxy_config_clear(slv_proxy_config *config);

/* Makes "inline", "rollup" or "auto", in any case, the configuration's mode. */
SLV_MUST_CHECK slv_status slv_proxy_config_set_mode(slv_proxy_config *config, const char *name,
                                                    slv_error *err);
/* Refuses a listener that would seal for strangers. */
SLV_MUST_CHECK slv_status slv_proxy_listener_check(const slv_proxy_listener_config *listener,
                                                   slv_error *err);
/* Refuses a node's address that is one of the proxy's own. */
SLV_MUST_CHECK slv_status slv_proxy_config_check_node(const slv_proxy_config *config,
                                                      const slv_connection *node, slv_error *err);

#endif
