#include "evidence/rules/fault.h"

const char *slv_fault_name(slv_fault fault)
{
    static const char *const names[] = {
        [SLV_FAULT_NONE] = "none",
        [SLV_FAULT_MISSING_SEAL] = "missing_seal",
        [SLV_FAULT_INVALID_SEAL] = "invalid_seal",
        [SLV_FAULT_BAD_SIGNATURE] = "bad_signature",
        [SLV_FAULT_UNKNOWN_KEY] = "unknown_key",
        [SLV_FAULT_EXPIRED_KEY] = "expired_key",
        [SLV_FAULT_REVOKED_KEY] = "revoked_key",
        [SLV_FAULT_WRONG_IDENTITY] = "wrong_identity",
        [SLV_FAULT_FORBIDDEN_ALGORITHM] = "forbidden_algorithm",
        [SLV_FAULT_CHANGED_TRANSIENT] = "changed_transient",
        [SLV_FAULT_WRONG_RESPONSE] = "wrong_response",
        [SLV_FAULT_DUPLICATE_SIGNER] = "duplicate_signer",
        [SLV_FAULT_BAD_REGISTRY_WRITE] = "bad_registry_write",
    };
    return names[fault];
}
