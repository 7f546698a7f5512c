#include "audit/classical.h"

slv_status slv_classical_new(slv_crew *crew, slv_classical **classical, slv_error *err)
{
    (void)crew;
    *classical = NULL;
    return slv_fail(err, SLV_E_UNSUPPORTED, SLV_NO_HINT, "--classical is not built yet");
}

void slv_classical_free(slv_classical *classical)
{
    (void)classical;
}

slv_audit_observer slv_classical_observer(slv_classical *classical)
{
    return (slv_audit_observer){.context = classical};
}
