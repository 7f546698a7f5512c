/* Fabric's own signatures: those of creators, endorsers and orderers. */
#ifndef SLV_AUDIT_CLASSICAL_H
#define SLV_AUDIT_CLASSICAL_H

#include "audit/observer.h"
#include "base/crew.h"

typedef struct slv_classical slv_classical;

/* `crew`, which may be NULL, outlasts it. */
SLV_MUST_CHECK slv_status slv_classical_new(slv_crew *crew, slv_classical **classical,
                                            slv_error *err);
void slv_classical_free(slv_classical *classical);
SLV_DEFINE_AUTO(slv_classical, slv_classical_free)

slv_audit_observer slv_classical_observer(slv_classical *classical);

/* For an audit that resumes: takes the last configuration block that it had seen, unchecked. */
SLV_MUST_CHECK slv_status slv_classical_start_from(slv_classical *classical,
                                                   const slv_block *configuration, slv_error *err);

#endif
