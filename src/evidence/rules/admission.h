/* What a proposal may do in a guarded chaincode. Unlike an audit, this has no hindsight: it goes by
 * a view of the keys that may be old, and by its own clock. */
#ifndef SLV_EVIDENCE_RULES_ADMISSION_H
#define SLV_EVIDENCE_RULES_ADMISSION_H

#include "evidence/formats/seal.h"
#include "evidence/keys/keyring.h"

#define SLV_REFUSAL_PREFIX "selvage guard refused "

/* A fault of the seal is a cause with the same number. These come after them. */
typedef enum slv_guard_cause {
    SLV_CAUSE_NONE = SLV_FAULT_NONE,
    SLV_CAUSE_STALE_SEAL = SLV_FAULTS,
    SLV_CAUSE_STALE_VIEW,
    SLV_CAUSE_UNKNOWN_CHANNEL,
    SLV_CAUSE_MALFORMED_PROPOSAL,
    SLV_CAUSE_DUPLICATE_TRANSACTION,
    SLV_CAUSE_OVERLOADED,
    SLV_CAUSE_CHAINCODE_UNAVAILABLE,
    SLV_CAUSE_NEWER_RECORD,
    SLV_CAUSES,
} slv_guard_cause;

typedef enum slv_admission {
    SLV_ADMIT_SEALED,
    SLV_ADMIT_EXCUSED,   /* no rule asks it for a seal */
    SLV_ADMIT_READ_ONLY, /* it is refused at its first write: a query looks just the same */
    SLV_ADMIT_NOT,
} slv_admission;

typedef struct slv_decision {
    slv_admission admission;
    slv_guard_cause cause; /* of the last two */
    slv_error why;
    slv_view creator; /* borrows from the proposal; empty if that cannot be read */
} slv_decision;

typedef struct slv_admission_case {
    const slv_proposal *proposal;
    const slv_seal *seal; /* as slv_seal_read gave it; NULL if that failed */
    const slv_trust *trust;
    slv_view chaincode;
    int64_t now_s;
    int64_t max_seal_age_ms;
    int64_t max_view_age_ms;
    bool has_view; /* or else the rest is zero, and the decision's `why` already says why */
    const slv_keyring *keyring;
    uint64_t height;
    int64_t view_age_ms; /* INT64_MAX before it was first read */
} slv_admission_case;

/* Sets all of the decision but its creator. */
void slv_admit(const slv_admission_case *subject, slv_decision *decision);

/* Sets the admission and the cause. A fault is a cause too. */
static inline void slv_decide(slv_decision *decision, slv_admission admission, int cause)
{
    decision->admission = admission;
    decision->cause = (slv_guard_cause)cause;
}

#endif
