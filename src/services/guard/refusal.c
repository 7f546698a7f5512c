#include "services/guard/refusal.h"

#include "base/text.h"

const char *slv_guard_cause_name(slv_guard_cause cause)
{
    static const char *const names[SLV_CAUSES] = {
        [SLV_CAUSE_STALE_SEAL] = "stale_seal",
        [SLV_CAUSE_STALE_VIEW] = "stale_view",
        [SLV_CAUSE_UNKNOWN_CHANNEL] = "unknown_channel",
        [SLV_CAUSE_MALFORMED_PROPOSAL] = "malformed_proposal",
        [SLV_CAUSE_DUPLICATE_TRANSACTION] = "duplicate_transaction",
        [SLV_CAUSE_OVERLOADED] = "overloaded",
        [SLV_CAUSE_CHAINCODE_UNAVAILABLE] = "chaincode_unavailable",
        [SLV_CAUSE_NEWER_RECORD] = "newer_record",
    };
    return names[cause] ? names[cause] : slv_fault_name((slv_fault)cause);
}

/* Whether the same call can succeed as a new proposal, with nothing else changed. */
static bool retry_can_help(slv_guard_cause cause)
{
    switch ((int)cause) {
    case SLV_FAULT_UNKNOWN_KEY: /* its enrolment may be on its way */
    case SLV_CAUSE_STALE_SEAL:
    case SLV_CAUSE_STALE_VIEW:
    case SLV_CAUSE_DUPLICATE_TRANSACTION:
    case SLV_CAUSE_OVERLOADED:
    case SLV_CAUSE_CHAINCODE_UNAVAILABLE:
        return true;
    default:
        return false;
    }
}

void slv_write_guard_refusal(slv_writer *out, slv_guard_cause cause, const slv_error *why)
{
    slv_write_format(out, SLV_REFUSAL_PREFIX "(code=%s, retry=%s): ", slv_guard_cause_name(cause),
                     retry_can_help(cause) ? "yes" : "no");
    slv_write_escaped(out, slv_view_text(why->message));
    slv_write_text(out, *why->hint ? "; " : "");
    slv_write_escaped(out, slv_view_text(why->hint));
}
