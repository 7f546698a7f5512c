/* The endorser's configuration file. docs/endorser.md has the keys. */
#ifndef SLV_SERVICES_ENDORSER_CONFIG_H
#define SLV_SERVICES_ENDORSER_CONFIG_H

#include "service/sidecar_config.h"
#include "service/signers.h"

/* Start from {0}. Paths are as seen from the working folder. */
typedef struct slv_endorser_config {
    slv_sidecar_config sidecar;
    slv_signers_config signers;
    slv_arena arena;
} slv_endorser_config;

SLV_MUST_CHECK slv_status slv_endorser_config_read(const char *path, slv_endorser_config *config,
                                                   slv_error *err);
/* The same for a file's bytes. */
SLV_MUST_CHECK slv_status slv_endorser_config_parse(slv_view text, const char *path,
                                                    slv_endorser_config *config, slv_error *err);
void slv_endorser_config_clear(slv_endorser_config *config);

#endif
