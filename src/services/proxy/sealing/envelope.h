/* What the proxy must know of an envelope before it seals it. No I/O. */
#ifndef SLV_SERVICES_PROXY_SEALING_ENVELOPE_H
#define SLV_SERVICES_PROXY_SEALING_ENVELOPE_H

#include "evidence/rules/submitted.h"
#include "services/proxy/refusal.h"

/* Takes only a whole call or a configuration update, with none of the seals' fields. It does not
 * check the creator's signature. */
SLV_MUST_CHECK slv_status slv_proxy_envelope_read(slv_view bytes, slv_submitted *read,
                                                  slv_proxy_refusal *refusal);

/* Whether it is a `put` that changes nothing but the registry, whose records sign themselves. */
bool slv_proxy_envelope_is_posting(const slv_submitted *read, const slv_trust *trust);

#endif
