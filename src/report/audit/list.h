/* `audit --list`: who signed what, as CSV. A class is final only at the end of the audit, so the
 * rows wait in a temporary file, and memory does not grow with them. */
#ifndef SLV_REPORT_AUDIT_LIST_H
#define SLV_REPORT_AUDIT_LIST_H

#include "audit/audit.h"
#include "report/report_file.h"

typedef struct slv_known_names {
    slv_writer pem;
    slv_writer cells; /* its subject and its issuer */
} slv_known_names;

/* Start from {0}. */
typedef struct slv_audit_list {
    slv_report_file *file; /* written when the audit finishes */
    const slv_audit_basis *basis;
    FILE *spool;
    uint64_t rows;
    slv_writer row;
    slv_status status; /* of the first failure, after which nothing more is written */
    slv_error why;
    slv_known_names
        known[256]; /* printing a certificate's names costs more than all else in a row */
} slv_audit_list;

void slv_audit_list_clear(slv_audit_list *list);

SLV_MUST_CHECK slv_status slv_audit_list_open(slv_audit_list *list, const char *path,
                                              const slv_audit_basis *basis, slv_error *err);
slv_audit_observer slv_audit_list_observer(slv_audit_list *list);
SLV_MUST_CHECK slv_status slv_audit_list_publish(slv_audit_list *list, slv_error *err);

#endif
