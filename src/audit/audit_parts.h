/* The inside of an audit, for those that keep one running, store it and bring it back. */
#ifndef SLV_AUDIT_AUDIT_PARTS_H
#define SLV_AUDIT_AUDIT_PARTS_H

#include "audit/checkpoints/history.h"
#include "audit/checks/lookahead.h"
#include "audit/checks/transactions.h"

struct slv_audit {
    const slv_trust *trust;
    slv_history *history;
    const slv_audit_observer *observers;
    slv_audit_result *result;
    slv_seals seals;
    slv_transactions transactions;
    slv_lookahead *ahead;
};

/* The last step of slv_audit_finish: the notices of what could not be checked, and each observer's
 * `finish`. Call it more than once only if that does no more than add notices. */
SLV_MUST_CHECK slv_status slv_audit_note_omissions(slv_audit *audit, slv_error *err);

/* Leaves the tables that are in files to the kernel's cache. */
void slv_audit_page_out(const slv_audit *audit);

#endif
