/* The guard as a service: a proxy between peers and one chaincode service. */
#ifndef SLV_SERVICES_GUARD_GUARD_H
#define SLV_SERVICES_GUARD_GUARD_H

#include "services/guard/config.h"

/* Announces its address, and serves until a signal. Running transactions then get time to end. */
SLV_MUST_CHECK slv_status slv_guard_serve(const slv_guard_config *config, slv_error *err);

/* Reads every file that the configuration names, and starts nothing. */
SLV_MUST_CHECK slv_status slv_guard_check(const slv_guard_config *config, slv_error *err);

#endif
