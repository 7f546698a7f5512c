/* A CA's name constraints, as Fabric applies them. That is not as OpenSSL does: only alternative
 * names are held against them, never the subject, and a domain includes those below it in every
 * kind of name. */
#ifndef SLV_FABRIC_NAME_CONSTRAINTS_H
#define SLV_FABRIC_NAME_CONSTRAINTS_H

#include "fabric/x509.h"

/* `chain` runs from a member's certificate up to its root. Fails with SLV_E_VERIFY. */
SLV_MUST_CHECK slv_status slv_name_constraints_check(const STACK_OF(X509) * chain, slv_error *err);

#endif
