/* The gate: stands in front of one orderer, and lets an envelope in only if its seals are whole. */
#ifndef SLV_SERVICES_GATE_GATE_H
#define SLV_SERVICES_GATE_GATE_H

#include "services/gate/config.h"

/* Until SIGTERM or SIGINT. */
SLV_MUST_CHECK slv_status slv_gate_serve(const slv_gate_config *config, slv_error *err);
/* Reads every file that serving would, and neither listens nor dials. */
SLV_MUST_CHECK slv_status slv_gate_check(const slv_gate_config *config, slv_error *err);

#endif
