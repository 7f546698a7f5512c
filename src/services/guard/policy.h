/* What a transaction may do, decided from its proposal alone and without waiting for anything. */
#ifndef SLV_SERVICES_GUARD_POLICY_H
#define SLV_SERVICES_GUARD_POLICY_H

#include "base/bytes.h"
#include "client/key_view.h"
#include "evidence/rules/admission.h"
#include "services/guard/config.h"

typedef struct slv_guard_policy {
    const slv_guard_config *config;
    const slv_trust *trusts; /* one for each of its channels */
    /* As slv_key_view_lookup, in the view of the channel with that index. */
    slv_status (*look_up)(void *context, size_t channel, slv_view key_id, slv_key_lookup *keys,
                          slv_error *err);
    void *context;
} slv_guard_policy;

/* A TRANSACTION or an INIT, and the moment that it came. */
typedef struct slv_arrival {
    slv_view channel;
    slv_view tx_id;
    slv_view signed_proposal;
    int64_t unix_s;
    int64_t steady_ms;
} slv_arrival;

void slv_guard_decide(const slv_guard_policy *policy, const slv_arrival *arrival,
                      slv_decision *decision);

/* Why the guard fails a transaction, in the words that reach its client. */

/* The stable code, such as "stale_view". */
const char *slv_guard_cause_name(slv_guard_cause cause);

/* Appends SLV_REFUSAL_PREFIX and "(code=CODE, retry=yes|no): REASON; REMEDY", as valid UTF-8. */
void slv_write_guard_refusal(slv_writer *out, slv_guard_cause cause, const slv_error *why);

#endif
