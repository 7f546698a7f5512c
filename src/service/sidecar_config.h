/* The settings of a service that stands beside one node: where it listens, that node, and the trust
 * files of its channels. */
#ifndef SLV_SERVICE_SIDECAR_CONFIG_H
#define SLV_SERVICE_SIDECAR_CONFIG_H

#include "service/config_file.h"

#define SLV_SIDECAR_CHANNELS_MAX 256

/* The keys that it reads, but for the node's own. */
#define SLV_SIDECAR_KEYS "listen", "tls_cert", "tls_key", "tls_client_ca", "trust", "operations"

typedef struct slv_sidecar_config {
    slv_address listen;
    slv_tls_files tls; /* all NULL for none */

    slv_address node;
    slv_tls_files node_tls;
    const char *node_tls_server_name;

    const char **trust_files; /* one for each channel */
    size_t channel_count;
    bool has_operations;
    slv_address operations;
} slv_sidecar_config;

typedef struct slv_sidecar_words {
    const char *service; /* "endorser" */
    const char *node;    /* "peer", which is also its key */
    const char *risk;    /* of a link to the node that others can reach */
} slv_sidecar_words;

SLV_MUST_CHECK slv_status slv_sidecar_config_read(const slv_config_file *file, const slv_yaml *top,
                                                  const slv_sidecar_words *words,
                                                  slv_sidecar_config *config, slv_error *err);

#endif
