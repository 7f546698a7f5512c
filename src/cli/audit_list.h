/* `audit --list`: who signed what, as CSV. A class is final only at the end of the audit, so the
 * rows wait in a temporary file, and memory does not grow with them. */
#ifndef SLV_CLI_AUDIT_LIST_H
#define SLV_CLI_AUDIT_LIST_H

#include "audit/audit.h"
#include "cli/report_file.h"

/* Start from {0}. */
typedef struct slv_audit_list {
    slv_report_file *file; /* written when the audit finishes, and the caller's to publish */
    const slv_audit_basis *basis;
    FILE *spool;
    uint64_t rows;
    slv_writer row;
    slv_writer certificate; /* the last one seen, as the next is often the same */
    slv_writer names;       /* its two cells */
} slv_audit_list;

void slv_audit_list_clear(slv_audit_list *list);

SLV_MUST_CHECK slv_status slv_audit_list_open(slv_audit_list *list, const char *path,
                                              const slv_audit_basis *basis, slv_error *err);
slv_audit_observer slv_audit_list_observer(slv_audit_list *list);

#endif
