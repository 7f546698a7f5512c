#include "client/signer/refusal.h"

#include <assert.h>
#include <string.h>

/* As in Vault, a token that is missing or wrong is a 403: its clients look for that status. */
static const slv_refusal_info refusals[SLV_REFUSAL_COUNT] = {
    [SLV_INVALID_JSON] = {"invalid_json", 400, SLV_E_FORMAT},
    [SLV_INVALID_FIELD] = {"invalid_field", 400, SLV_E_USAGE},
    [SLV_INVALID_NAME] = {"invalid_name", 400, SLV_E_USAGE},
    [SLV_INVALID_PROPOSAL] = {"invalid_proposal", 400, SLV_E_FORMAT},
    [SLV_INVALID_KEY] = {"invalid_key", 400, SLV_E_FORMAT},
    [SLV_INVALID_ENROLMENT] = {"invalid_enrolment", 400, SLV_E_FORMAT},
    [SLV_INVALID_REVOCATION] = {"invalid_revocation", 400, SLV_E_FORMAT},
    [SLV_INVALID_DRAFT] = {"invalid_draft", 400, SLV_E_FORMAT},
    [SLV_ENROLMENT_MISMATCH] = {"enrolment_mismatch", 400, SLV_E_USAGE},
    [SLV_UNSUPPORTED_MODE] = {"unsupported_mode", 400, SLV_E_UNSUPPORTED},
    [SLV_INVALID_SIGNATURE] = {"invalid_signature", 400, SLV_E_FORMAT},
    [SLV_UNKNOWN_KEY] = {"unknown_key", 400, SLV_E_NOT_FOUND}, /* where Vault has no 404 */
    [SLV_UNKNOWN_VERSION] = {"unknown_version", 400, SLV_E_NOT_FOUND},
    [SLV_TOO_MANY_VERSIONS] = {"too_many_versions", 400, SLV_E_LIMIT},
    [SLV_TOO_MANY_CHANNELS] = {"too_many_channels", 400, SLV_E_LIMIT},
    [SLV_BATCH_TOO_LARGE] = {"batch_too_large", 400, SLV_E_LIMIT},
    [SLV_MISSING_TOKEN] = {"missing_token", 403, SLV_E_UNAUTHENTICATED},
    [SLV_INVALID_TOKEN] = {"invalid_token", 403, SLV_E_UNAUTHENTICATED},
    [SLV_PERMISSION_DENIED] = {"permission_denied", 403, SLV_E_DENIED},
    [SLV_OUT_OF_SCOPE] = {"out_of_scope", 403, SLV_E_DENIED},
    [SLV_WRONG_ROLE] = {"wrong_role", 403, SLV_E_DENIED},
    [SLV_NOT_ENROLLED] = {"not_enrolled", 403, SLV_E_DENIED},
    [SLV_ENROLMENT_EXPIRED] = {"enrolment_expired", 403, SLV_E_DENIED},
    [SLV_KEY_REVOKED] = {"key_revoked", 403, SLV_E_DENIED},
    [SLV_NOT_ISSUABLE] = {"not_issuable", 403, SLV_E_DENIED},
    [SLV_WRONG_IDENTITY] = {"wrong_identity", 403, SLV_E_DENIED},
    [SLV_UNKNOWN_ROUTE] = {"unknown_route", 404, SLV_E_UNSUPPORTED},
    [SLV_KEY_NOT_FOUND] = {"key_not_found", 404, SLV_E_NOT_FOUND},
    [SLV_NO_KEY_FOR_IDENTITY] = {"no_key_for_identity", 404, SLV_E_NOT_FOUND},
    [SLV_TOKEN_NOT_FOUND] = {"token_not_found", 404, SLV_E_NOT_FOUND},
    [SLV_METHOD_NOT_ALLOWED] = {"method_not_allowed", 405, SLV_E_UNSUPPORTED},
    [SLV_KEY_EXISTS] = {"key_exists", 409, SLV_E_EXISTS},
    [SLV_TOKEN_EXISTS] = {"token_exists", 409, SLV_E_EXISTS},
    [SLV_BODY_TOO_LARGE] = {"body_too_large", 413, SLV_E_LIMIT},
    [SLV_INTERNAL_ERROR] = {"internal_error", 500, SLV_E_INTERNAL},
    [SLV_OVERLOADED] = {"overloaded", 503, SLV_E_UNAVAILABLE},
    [SLV_KEYSTORE_UNAVAILABLE] = {"keystore_unavailable", 503, SLV_E_IO},
    [SLV_LOG_UNAVAILABLE] = {"log_unavailable", 503, SLV_E_IO},
    [SLV_NOT_DRAINED] = {"not_drained", 503, SLV_E_TIMEOUT},
    [SLV_NOT_CAUGHT_UP] = {"not_caught_up", 503, SLV_E_UNAVAILABLE},
};

slv_refusal_info slv_refusal_describe(slv_refusal refusal)
{
    assert(refusal > SLV_NOT_REFUSED && refusal < SLV_REFUSAL_COUNT);
    return refusals[refusal];
}

slv_refusal slv_refusal_find(const char *code)
{
    for (size_t i = SLV_NOT_REFUSED + 1; i < SLV_REFUSAL_COUNT; i++) {
        if (strcmp(refusals[i].code, code) == 0) {
            return (slv_refusal)i;
        }
    }
    return SLV_NOT_REFUSED;
}

slv_status slv_refusal_status(const char *code)
{
    slv_refusal refusal = slv_refusal_find(code);
    return refusal == SLV_NOT_REFUSED ? SLV_E_UNAVAILABLE : refusals[refusal].status;
}
