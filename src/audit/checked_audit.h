/* An audit together with its check of Fabric's own signatures, as every ledger gets it. */
#ifndef SLV_AUDIT_CHECKED_AUDIT_H
#define SLV_AUDIT_CHECKED_AUDIT_H

#include "audit/audit.h"
#include "audit/classical/classical.h"

/* Start from {0}, and do not move it. */
typedef struct slv_checked_audit {
    slv_audit *audit;
    slv_classical *classical;
    slv_audit_observer signatures;
} slv_checked_audit;

/* As slv_audit_new. Without `all_signatures`, it checks just enough of the orderers'. */
SLV_MUST_CHECK slv_status slv_checked_audit_init(slv_checked_audit *checked,
                                                 const slv_audit_basis *basis, bool all_signatures,
                                                 slv_audit_result *result, slv_error *err);
void slv_checked_audit_clear(slv_checked_audit *checked);

#endif
