/* Stands beside an application, relays its calls to Fabric, and seals its transactions. */
#ifndef SLV_SERVICES_PROXY_PROXY_H
#define SLV_SERVICES_PROXY_PROXY_H

#include "services/proxy/config.h"

/* Serves until a signal. The configuration has a listener, a channel and a signer. */
SLV_MUST_CHECK slv_status slv_proxy_serve(const slv_proxy_config *config, slv_error *err);
/* Reads every file that it would read, and neither listens nor dials. */
SLV_MUST_CHECK slv_status slv_proxy_check(const slv_proxy_config *config, slv_error *err);

#endif
