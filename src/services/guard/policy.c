#include "services/guard/policy.h"

#include "base/text.h"
#include "evidence/formats/seal.h"

static const slv_trust *trust_of(const slv_guard_policy *policy, slv_view channel)
{
    for (size_t i = 0; i < policy->config->channel_count; i++) {
        if (slv_view_is(channel, policy->trusts[i].channel)) {
            return &policy->trusts[i];
        }
    }
    return NULL;
}

/* A chaincode on another channel may call this one. The seal is then that channel's business, and
 * Fabric lets such a call read only. */
static slv_status read_proposal(const slv_arrival *arrival, slv_signed_proposal *parsed,
                                slv_decision *decision)
{
    SLV_TRY(slv_signed_proposal_parse(arrival->signed_proposal, parsed, &decision->why));
    const slv_header *header = &parsed->proposal.header;
    decision->creator = header->creator_bytes;
    if (!slv_view_equal(header->channel, arrival->channel) ||
        !slv_view_equal(header->tx_id, arrival->tx_id)) {
        return slv_fail(&decision->why, SLV_E_FORMAT, SLV_NO_HINT,
                        "the proposal was made for another channel or transaction");
    }
    return SLV_OK;
}

static void decide_by_keys(const slv_guard_policy *policy, const slv_trust *trust,
                           const slv_arrival *arrival, const slv_proposal *proposal,
                           slv_decision *decision)
{
    slv_seal seal;
    bool readable = slv_seal_read(proposal->payload.input, &seal, NULL) == SLV_OK;
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    slv_admission_case subject = {.proposal = proposal,
                                  .seal = readable ? &seal : NULL,
                                  .trust = trust,
                                  .chaincode = slv_view_text(policy->config->chaincode),
                                  .now_s = arrival->unix_s,
                                  .max_seal_age_ms = policy->config->max_seal_age_ms,
                                  .max_view_age_ms = policy->config->max_view_age_ms};
    if (policy->look_up(policy->context, (size_t)(trust - policy->trusts),
                        readable && seal.present ? seal.key_id : SLV_EMPTY, &keys,
                        &decision->why) == SLV_OK) {
        subject.has_view = true;
        subject.keyring = keys.keyring;
        subject.height = keys.status.height;
        subject.view_age_ms = keys.status.age_ms;
    }
    slv_admit(&subject, decision);
}

void slv_guard_decide(const slv_guard_policy *policy, const slv_arrival *arrival,
                      slv_decision *decision)
{
    *decision = (slv_decision){.admission = SLV_ADMIT_EXCUSED};
    const slv_trust *trust = trust_of(policy, arrival->channel);
    if (!trust && policy->config->pass_other_channels) {
        return;
    }
    slv_signed_proposal parsed;
    if (read_proposal(arrival, &parsed, decision) != SLV_OK) {
        slv_decide(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_MALFORMED_PROPOSAL);
        return;
    }
    if (!trust) {
        slv_error_set(&decision->why, SLV_E_NOT_FOUND,
                      SLV_HINT("add it to the guard's configuration"),
                      "the guard has no trust file for channel %.*s", SLV_SHOW(arrival->channel));
        slv_decide(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_UNKNOWN_CHANNEL);
        return;
    }
    decide_by_keys(policy, trust, arrival, &parsed.proposal, decision);
}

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
