/* The signer's metrics (docs/operation.md). No label holds anything that a caller chose. */
#ifndef SLV_SERVICES_SIGNER_TELEMETRY_H
#define SLV_SERVICES_SIGNER_TELEMETRY_H

#include "net/http/server.h"
#include "service/metrics.h"
#include "services/signer/rollups/rollups.h"
#include "services/signer/sealing/ledgers.h"
#include "services/signer/store/key_cache.h"

typedef struct slv_telemetry slv_telemetry;

/* The caller frees it with free(), also after a failure. */
SLV_MUST_CHECK slv_status slv_telemetry_new(slv_metrics *metrics, slv_telemetry **telemetry,
                                            slv_error *err);

/* `route` is a pattern from the table of routes; `outcome` is "ok" or a refusal's code. */
void slv_telemetry_request(slv_telemetry *telemetry, const char *route, const char *outcome,
                           int64_t duration_ns);
/* Takes over what others count. `ledgers` and `rollups` may be NULL. */
void slv_telemetry_collect(slv_telemetry *telemetry, slv_http_stats http, slv_key_cache *cache,
                           slv_ledgers *ledgers, slv_rollup_service *rollups);

#endif
