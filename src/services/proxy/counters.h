/* What the proxy counts and logs about its calls. */
#ifndef SLV_SERVICES_PROXY_COUNTERS_H
#define SLV_SERVICES_PROXY_COUNTERS_H

#include "service/metrics.h"
#include "services/proxy/refusal.h"

typedef struct slv_proxy_counters {
    slv_metric *calls;     /* by method and status */
    slv_metric *envelopes; /* by channel and outcome */
    slv_metric *refusals;
    slv_series *open_calls;
    slv_series *seal_seconds;
    int64_t quiet_until_ms[SLV_PROXY_CAUSES];
} slv_proxy_counters;

SLV_MUST_CHECK slv_status slv_proxy_counters_init(slv_proxy_counters *counters,
                                                  slv_metrics *metrics, slv_error *err);

/* Also logs it, but each cause at most once a second. */
void slv_proxy_count_refusal(slv_proxy_counters *counters, const slv_proxy_refusal *refusal,
                             const char *method, const char *client);

#endif
