#include "audit/checked_audit.h"

slv_status slv_checked_audit_init(slv_checked_audit *checked, const slv_audit_basis *basis,
                                  bool all_signatures, slv_audit_result *result, slv_error *err)
{
    SLV_TRY(slv_classical_new(all_signatures, basis->pool, &checked->classical, err));
    /* First, so that the tip is checked before another observer signs or reports anything. */
    checked->signatures = slv_classical_observer(checked->classical);
    checked->signatures.next = basis->observers;
    slv_audit_basis observed = *basis;
    observed.observers = &checked->signatures;
    return slv_audit_new(&observed, result, &checked->audit, err);
}

void slv_checked_audit_clear(slv_checked_audit *checked)
{
    slv_audit_free(checked->audit);
    slv_classical_free(checked->classical);
    *checked = (slv_checked_audit){0};
}
