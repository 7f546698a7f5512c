/* Every way in which the signer says no. Each has a stable code, which programs go by, an HTTP
 * status, and the slv_status that it stands for on both sides of the connection. */
#ifndef SLV_CLIENT_SIGNER_REFUSAL_H
#define SLV_CLIENT_SIGNER_REFUSAL_H

#include "base/error.h"

typedef enum slv_refusal {
    SLV_NOT_REFUSED,
    SLV_INVALID_JSON,
    SLV_INVALID_FIELD,
    SLV_INVALID_NAME,
    SLV_INVALID_PROPOSAL,
    SLV_INVALID_KEY,
    SLV_INVALID_ENROLMENT,
    SLV_INVALID_REVOCATION,
    SLV_INVALID_DRAFT,
    SLV_ENROLMENT_MISMATCH,
    SLV_UNSUPPORTED_MODE,
    SLV_INVALID_SIGNATURE,
    SLV_UNKNOWN_KEY,
    SLV_UNKNOWN_VERSION,
    SLV_TOO_MANY_VERSIONS,
    SLV_TOO_MANY_CHANNELS,
    SLV_BATCH_TOO_LARGE,
    SLV_MISSING_TOKEN,
    SLV_INVALID_TOKEN,
    SLV_PERMISSION_DENIED,
    SLV_OUT_OF_SCOPE,
    SLV_WRONG_ROLE,
    SLV_NOT_ENROLLED,
    SLV_ENROLMENT_EXPIRED,
    SLV_KEY_REVOKED,
    SLV_WRONG_IDENTITY,
    SLV_NOT_ISSUABLE,
    SLV_UNKNOWN_ROUTE,
    SLV_KEY_NOT_FOUND,
    SLV_NO_KEY_FOR_IDENTITY,
    SLV_TOKEN_NOT_FOUND,
    SLV_METHOD_NOT_ALLOWED,
    SLV_KEY_EXISTS,
    SLV_TOKEN_EXISTS,
    SLV_BODY_TOO_LARGE,
    SLV_INTERNAL_ERROR,
    SLV_OVERLOADED,
    SLV_KEYSTORE_UNAVAILABLE,
    SLV_LOG_UNAVAILABLE,
    SLV_NOT_DRAINED,
    SLV_NOT_CAUGHT_UP,
    SLV_REFUSAL_COUNT,
} slv_refusal;

typedef struct slv_refusal_info {
    const char *code;
    unsigned http_status;
    slv_status status;
} slv_refusal_info;

slv_refusal_info slv_refusal_describe(slv_refusal refusal);

/* For a code that a later signer added, these give SLV_NOT_REFUSED and SLV_E_UNAVAILABLE. */
slv_refusal slv_refusal_find(const char *code);
slv_status slv_refusal_status(const char *code);

#endif
