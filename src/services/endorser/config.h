/* The endorser's configuration file. docs/endorser.md has the keys. */
#ifndef SLV_SERVICES_ENDORSER_CONFIG_H
#define SLV_SERVICES_ENDORSER_CONFIG_H

#include "service/signers.h"

#define SLV_ENDORSER_CHANNELS_MAX 256

/* Start from {0}. Paths are as seen from the working folder. */
typedef struct slv_endorser_config {
    slv_address listen;
    slv_tls_files tls; /* all NULL for none */

    slv_address peer;
    slv_tls_files peer_tls;
    const char *peer_tls_server_name;

    const char **trust_files; /* one for each channel */
    size_t channel_count;
    slv_signers_config signers;
    bool has_operations;
    slv_address operations;
    slv_arena arena;
} slv_endorser_config;

SLV_MUST_CHECK slv_status slv_endorser_config_read(const char *path, slv_endorser_config *config,
                                                   slv_error *err);
/* The same for a file's bytes. */
SLV_MUST_CHECK slv_status slv_endorser_config_parse(slv_view text, const char *path,
                                                    slv_endorser_config *config, slv_error *err);
void slv_endorser_config_clear(slv_endorser_config *config);

#endif
