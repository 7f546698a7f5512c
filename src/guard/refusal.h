/* Why the guard fails a transaction, in the words that reach its client. */
#ifndef SLV_GUARD_REFUSAL_H
#define SLV_GUARD_REFUSAL_H

#include "base/bytes.h"
#include "evidence/fault.h"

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

/* The stable code, such as "stale_view". */
const char *slv_guard_cause_name(slv_guard_cause cause);

#define SLV_REFUSAL_PREFIX "selvage guard refused "

/* Appends the prefix and "(code=CODE, retry=yes|no): REASON; REMEDY", as valid UTF-8. */
void slv_write_guard_refusal(slv_writer *out, slv_guard_cause cause, const slv_error *why);

#endif
