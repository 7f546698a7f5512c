/* What a route calls after it has signed and before it answers. When one of these fails, the
 * signature must not leave the signer: pass the failure up, and fail a batch as a whole. */
#ifndef SLV_SERVICES_SIGNER_ROUTES_LOG_CALL_H
#define SLV_SERVICES_SIGNER_ROUTES_LOG_CALL_H

#include "crypto/hash.h"
#include "services/signer/routes/call.h"

/* Logs the SHA-384 of `input`, as signed by the call's token with `version` of the call's key.
 * `event` says what the input was: "sign", "sign-prehashed", "sign-mu", "enrolment"... */
SLV_MUST_CHECK slv_status slv_call_log_signature(slv_call *call, const char *event, int64_t version,
                                                 slv_view input, slv_error *err);

SLV_MUST_CHECK slv_status slv_call_log_seal(slv_call *call, slv_seal_kind kind, int64_t version,
                                            const uint8_t digest[SLV_SHA384_BYTES], slv_view tx_id,
                                            slv_error *err);

#endif
