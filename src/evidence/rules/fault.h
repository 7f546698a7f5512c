/* Why a seal does not hold. The auditor's findings and the guard's refusals use these names. */
#ifndef SLV_EVIDENCE_RULES_FAULT_H
#define SLV_EVIDENCE_RULES_FAULT_H

typedef enum slv_fault {
    SLV_FAULT_NONE,
    SLV_FAULT_MISSING_SEAL,        /* a rule requires a seal, and there is none */
    SLV_FAULT_INVALID_SEAL,        /* malformed, or of an unknown version */
    SLV_FAULT_BAD_SIGNATURE,       /* the transaction is not what the key signed */
    SLV_FAULT_UNKNOWN_KEY,         /* no enrolment in this role chains to a root */
    SLV_FAULT_EXPIRED_KEY,         /* its enrolment has expired, or its issuer's has */
    SLV_FAULT_REVOKED_KEY,         /* it is revoked, or its issuer was when it enrolled it */
    SLV_FAULT_WRONG_IDENTITY,      /* it is enrolled to someone else */
    SLV_FAULT_FORBIDDEN_ALGORITHM, /* a rule does not allow its algorithm */
    SLV_FAULT_CHANGED_TRANSIENT,   /* the transient data is not what was sealed */
    SLV_FAULT_WRONG_RESPONSE,      /* the sealed results answer another request */
    SLV_FAULT_DUPLICATE_SIGNER,    /* one identity or key stands behind two certificates */
    SLV_FAULT_BAD_REGISTRY_WRITE,  /* the registry's chaincode cannot have made it */
    SLV_FAULTS,
} slv_fault;

/* A stable name, such as "revoked_key". */
const char *slv_fault_name(slv_fault fault);

#endif
