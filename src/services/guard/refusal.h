/* Why the guard fails a transaction, in the words that reach its client. */
#ifndef SLV_SERVICES_GUARD_REFUSAL_H
#define SLV_SERVICES_GUARD_REFUSAL_H

#include "base/bytes.h"
#include "evidence/rules/admission.h"

/* The stable code, such as "stale_view". */
const char *slv_guard_cause_name(slv_guard_cause cause);

#define SLV_REFUSAL_PREFIX "selvage guard refused "

/* Appends the prefix and "(code=CODE, retry=yes|no): REASON; REMEDY", as valid UTF-8. */
void slv_write_guard_refusal(slv_writer *out, slv_guard_cause cause, const slv_error *why);

#endif
