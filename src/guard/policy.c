#include "guard/policy.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "evidence/rules/unrequired.h"

/* `decision->why` has been filled in. */
static void limit(slv_decision *decision, slv_admission admission, int cause)
{
    decision->admission = admission;
    decision->cause = (slv_guard_cause)cause;
}

static const slv_trust *trust_of(const slv_guard_policy *policy, slv_view channel)
{
    for (size_t i = 0; i < policy->config->channel_count; i++) {
        if (slv_view_is(channel, policy->trusts[i].channel)) {
            return &policy->trusts[i];
        }
    }
    return NULL;
}

static bool claims_seal(const slv_proposal *proposal)
{
    slv_seal seal;
    return slv_seal_read(proposal->payload.input, &seal, NULL) != SLV_OK || seal.present;
}

static void explain_stale(const slv_guard_policy *policy, int64_t age_ms, slv_error *why)
{
    const char *hint = "the guard's log says why it cannot follow its peer";
    if (age_ms == INT64_MAX) {
        slv_error_set(why, SLV_E_UNAVAILABLE, hint, "the guard has not read the keys yet");
    } else {
        slv_error_set(why, SLV_E_UNAVAILABLE, hint,
                      "the guard's view of the keys is %" PRId64 " ms old; the limit is %" PRId64,
                      age_ms, policy->config->max_view_age_ms);
    }
}

/* An old view may miss a revocation, and cannot say which of the rules to come have begun. */
static void decide_without_view(const slv_guard_policy *policy, const slv_trust *trust,
                                uint64_t height, const slv_proposal *proposal,
                                slv_decision *decision)
{
    slv_demand demand = {0};
    const slv_block_range possible = {height, SLV_NO_LAST_BLOCK};
    slv_demand_add_within(&demand, trust, slv_view_text(policy->config->chaincode), possible,
                          &proposal->header.creator);
    if (claims_seal(proposal)) {
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_STALE_VIEW);
    } else if (demand.rule) {
        limit(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_STALE_VIEW);
    }
}

/* A seal from the future would outlive the limit, so the limit holds in both directions. */
static void check_age(const slv_guard_policy *policy, const slv_arrival *arrival, int64_t made_s,
                      slv_decision *decision)
{
    int64_t max_s = policy->config->max_seal_age_ms / 1000;
    decision->admission = SLV_ADMIT_SEALED;
    if (made_s < arrival->unix_s - max_s || made_s > arrival->unix_s + max_s) {
        slv_error_set(&decision->why, SLV_E_VERIFY,
                      SLV_HINT("make a new proposal, and check the clocks"),
                      "the proposal is dated %s, more than %" PRId64 " s from the guard's %s",
                      slv_time_text(made_s).text, max_s, slv_time_text(arrival->unix_s).text);
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_STALE_SEAL);
    }
}

static void decide_with_view(const slv_guard_policy *policy, const slv_trust *trust,
                             const slv_key_lookup *keys, const slv_arrival *arrival,
                             const slv_proposal *proposal, slv_decision *decision)
{
    const slv_creator *creator = &proposal->header.creator;
    if (slv_keyring_check_understood(keys->keyring, creator->msp_id, &decision->why) != SLV_OK &&
        claims_seal(proposal)) {
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_NEWER_RECORD);
        return;
    }
    slv_case subject = {.header = &proposal->header,
                        .input = proposal->payload.input,
                        .block = keys->status.height,
                        .time_s = arrival->unix_s,
                        .proposal = proposal};
    slv_demand_add(&subject.demand, trust, slv_view_text(policy->config->chaincode),
                   keys->status.height, creator);
    slv_verdict verdict;
    if (slv_judge(&subject, &(slv_key_source){.keyring = keys->keyring}, &verdict,
                  &decision->why) != SLV_OK) {
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_OVERLOADED);
        return;
    }
    /* A peer that was rolled back may have lost the enrolment too, and a retry will not help. */
    if (verdict.fault == SLV_FAULT_UNKNOWN_KEY &&
        slv_keyring_revoked_from(keys->keyring, creator->msp_id, verdict.seal.key_id,
                                 SLV_ROLE_CLIENT) <= subject.block) {
        slv_error_set(&decision->why, SLV_E_VERIFY, SLV_HINT("enrol a new key"),
                      "key %s is revoked", slv_hex(verdict.seal.key_id).text);
        limit(decision, SLV_ADMIT_NOT, SLV_FAULT_REVOKED_KEY);
        return;
    }
    if (verdict.fault != SLV_FAULT_NONE && slv_seal_is_ignored(&subject, keys->keyring, &verdict)) {
        return;
    }
    if (verdict.fault != SLV_FAULT_NONE) {
        decision->why = verdict.why;
        limit(decision,
              verdict.outcome == SLV_OUTCOME_REJECTED ? SLV_ADMIT_NOT : SLV_ADMIT_READ_ONLY,
              (int)verdict.fault);
    } else if (verdict.outcome != SLV_OUTCOME_UNSEALED) {
        check_age(policy, arrival, proposal->header.time_s, decision);
    }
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
    bool sealed = slv_seal_read(proposal->payload.input, &seal, NULL) == SLV_OK && seal.present;
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    if (policy->look_up(policy->context, (size_t)(trust - policy->trusts),
                        sealed ? seal.key_id : SLV_EMPTY, &keys, &decision->why) != SLV_OK) {
        decide_without_view(policy, trust, 0, proposal, decision);
    } else if (keys.status.age_ms > policy->config->max_view_age_ms) {
        explain_stale(policy, keys.status.age_ms, &decision->why);
        decide_without_view(policy, trust, keys.status.height, proposal, decision);
    } else {
        decide_with_view(policy, trust, &keys, arrival, proposal, decision);
    }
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
        limit(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_MALFORMED_PROPOSAL);
        return;
    }
    if (!trust) {
        slv_error_set(&decision->why, SLV_E_NOT_FOUND,
                      SLV_HINT("add it to the guard's configuration"),
                      "the guard has no trust file for channel %.*s", SLV_SHOW(arrival->channel));
        limit(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_UNKNOWN_CHANNEL);
        return;
    }
    decide_by_keys(policy, trust, arrival, &parsed.proposal, decision);
}
