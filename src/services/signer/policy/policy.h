/* What a token may do: {"operations": [...], "keys": [...]}. What is not listed is denied.
 * An entry of "keys" is a name, or the start of one and then '*'. scope.h has the rest. */
#ifndef SLV_SERVICES_SIGNER_POLICY_POLICY_H
#define SLV_SERVICES_SIGNER_POLICY_POLICY_H

#include "base/json.h"

#define SLV_POLICY_KEYS_MAX 1000

typedef enum slv_operation {
    SLV_OP_SEAL,
    SLV_OP_SIGN,
    SLV_OP_VERIFY,
    SLV_OP_READ,
    SLV_OP_CREATE,
    SLV_OP_ROTATE,
    SLV_OP_IMPORT,
    SLV_OP_ENROL,      /* tells the signer of enrolments and revocations, and stops keys */
    SLV_OP_ISSUE,      /* has an issuer sign them */
    SLV_OP_CHECKPOINT, /* has a witness sign one */
    SLV_OP_ADMIN,      /* manages tokens, and so may do everything to every key */
    SLV_OP_COUNT,
} slv_operation;

const char *slv_operation_name(slv_operation operation);

/* A new reference, or NULL when memory is out. */
cJSON *slv_policy_admin(void);

/* SLV_E_USAGE for anything that it does not know: an unknown member may be a restriction. */
SLV_MUST_CHECK slv_status slv_policy_check(const cJSON *policy, slv_error *err);

/* For a policy that passed the check. With `key` NULL it asks about the operation alone. */
bool slv_policy_allows(const cJSON *policy, slv_operation operation, const char *key);

#endif
