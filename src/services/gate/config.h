/* The gate's configuration file. docs/gate.md has the keys. */
#ifndef SLV_SERVICES_GATE_CONFIG_H
#define SLV_SERVICES_GATE_CONFIG_H

#include "service/sidecar_config.h"

/* Start from {0}. Paths are as seen from the working folder. */
typedef struct slv_gate_config {
    slv_sidecar_config sidecar;
    bool enforces;
    bool passes_unknown_channels;
    const char *msp_id; /* these two are the identity that reads the orderer's blocks */
    const char *msp_dir;
    const char *state; /* a folder */
    int64_t max_envelope_age_ms;
    int64_t max_view_age_ms;
    int64_t post_after_ms;
    slv_arena arena;
} slv_gate_config;

SLV_MUST_CHECK slv_status slv_gate_config_read(const char *path, slv_gate_config *config,
                                               slv_error *err);
/* The same for a file's bytes. */
SLV_MUST_CHECK slv_status slv_gate_config_parse(slv_view text, const char *path,
                                                slv_gate_config *config, slv_error *err);
void slv_gate_config_clear(slv_gate_config *config);

#endif
