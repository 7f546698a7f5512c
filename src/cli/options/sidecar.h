/* What `--check` says of a service that stands beside one node. */
#ifndef SLV_CLI_OPTIONS_SIDECAR_H
#define SLV_CLI_OPTIONS_SIDECAR_H

#include "service/sidecar_config.h"

/* `node` is "peer" or "orderer". */
void slv_sidecar_describe(const slv_sidecar_config *config, const char *node);

#endif
