/* A seal that no rule requires. Any member can attach bytes to a call, and could as well have left
 * them off. So a fault in them counts only if an enrolled key really signed. */
#ifndef SLV_EVIDENCE_RULES_UNREQUIRED_H
#define SLV_EVIDENCE_RULES_UNREQUIRED_H

#include "evidence/verdict.h"

/* For a verdict with a fault: whether the call passes as if it had no seal. */
bool slv_seal_is_ignored(const slv_case *subject, const slv_keyring *keyring,
                         const slv_verdict *verdict);

#endif
