#include "guard/gate.h"

#include <inttypes.h>

#include "base/clock.h"
#include "evidence/verdict.h"

/* `decision->why` has been filled in. */
static void limit(slv_decision *decision, slv_admission admission, int cause)
{
    decision->admission = admission;
    decision->cause = (slv_guard_cause)cause;
}

static slv_channel_view *view_of(const slv_gate *gate, slv_view channel)
{
    for (size_t i = 0; i < gate->config->channel_count; i++) {
        if (slv_view_is(channel, gate->views[i]->trust->channel)) {
            return gate->views[i];
        }
    }
    return NULL;
}

static bool claims_seal(const slv_proposal *proposal)
{
    slv_seal seal;
    return slv_seal_read(proposal->payload.input, &seal, NULL) != SLV_OK || seal.present;
}

/* An old view may miss a revocation, and cannot say which of the rules to come have begun. */
static void decide_blind(const slv_gate *gate, const slv_channel_view *view,
                         const slv_proposal *proposal, int64_t age_ms, slv_decision *decision)
{
    const char *hint = "the guard's log says why it cannot read the registry";
    if (age_ms == INT64_MAX) {
        slv_error_set(&decision->why, SLV_E_UNAVAILABLE, hint,
                      "the guard has not read the registry yet");
    } else {
        slv_error_set(&decision->why, SLV_E_UNAVAILABLE, hint,
                      "the guard last read the registry %" PRId64 " ms ago; the limit is %" PRId64,
                      age_ms, gate->config->max_view_age_ms);
    }
    slv_demand demand = {0};
    const slv_block_range possible = {view->height, SLV_NO_LAST_BLOCK};
    slv_demand_add_within(&demand, view->trust, slv_view_text(gate->config->chaincode), possible,
                          &proposal->header.creator);
    if (claims_seal(proposal)) {
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_STALE_VIEW);
    } else if (demand.rule) {
        limit(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_STALE_VIEW);
    }
}

/* A seal from the future would outlive the limit, so the limit holds in both directions. */
static void check_age(const slv_gate *gate, const slv_arrival *arrival, int64_t made_s,
                      slv_decision *decision)
{
    int64_t max_s = gate->config->max_seal_age_ms / 1000;
    decision->admission = SLV_ADMIT_SEALED;
    if (made_s < arrival->unix_s - max_s || made_s > arrival->unix_s + max_s) {
        slv_error_set(&decision->why, SLV_E_VERIFY,
                      SLV_HINT("make a new proposal, and check the clocks"),
                      "the proposal is dated %s, more than %" PRId64 " s from the guard's %s",
                      slv_time_text(made_s).text, max_s, slv_time_text(arrival->unix_s).text);
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_STALE_SEAL);
    }
}

static void decide_informed(const slv_gate *gate, const slv_channel_view *view,
                            const slv_arrival *arrival, const slv_proposal *proposal,
                            slv_decision *decision)
{
    const slv_creator *creator = &proposal->header.creator;
    if (slv_keyring_check_understood(view->keyring, creator->msp_id, &decision->why) != SLV_OK &&
        claims_seal(proposal)) {
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_NEWER_RECORD);
        return;
    }
    slv_case subject = {.header = &proposal->header,
                        .input = proposal->payload.input,
                        .block = view->height,
                        .time_s = arrival->unix_s,
                        .proposal = proposal};
    slv_demand_add(&subject.demand, view->trust, slv_view_text(gate->config->chaincode),
                   view->height, creator);
    slv_verdict verdict;
    if (slv_judge(&subject, &(slv_key_source){.keyring = view->keyring}, &verdict,
                  &decision->why) != SLV_OK) {
        limit(decision, SLV_ADMIT_NOT, SLV_CAUSE_OVERLOADED);
        return;
    }
    /* An organisation that no rule covers may seal under a root that is not pinned here yet. */
    bool foreign = verdict.fault == SLV_FAULT_UNKNOWN_KEY && !subject.demand.rule &&
                   !slv_trust_find_msp(view->trust, creator->msp_id);
    if (verdict.fault != SLV_FAULT_NONE && !foreign) {
        decision->why = verdict.why;
        limit(decision,
              verdict.outcome == SLV_OUTCOME_REJECTED ? SLV_ADMIT_NOT : SLV_ADMIT_READ_ONLY,
              (int)verdict.fault);
    } else if (verdict.outcome != SLV_OUTCOME_UNSEALED && !foreign) {
        check_age(gate, arrival, proposal->header.time_s, decision);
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

void slv_gate_decide(const slv_gate *gate, const slv_arrival *arrival, slv_decision *decision)
{
    *decision = (slv_decision){.admission = SLV_ADMIT_EXCUSED};
    slv_channel_view *view = view_of(gate, arrival->channel);
    if (!view && gate->config->pass_other_channels) {
        return;
    }
    slv_signed_proposal parsed;
    if (read_proposal(arrival, &parsed, decision) != SLV_OK) {
        limit(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_MALFORMED_PROPOSAL);
        return;
    }
    if (!view) {
        slv_error_set(&decision->why, SLV_E_NOT_FOUND,
                      SLV_HINT("add it to the guard's configuration"),
                      "the guard has no trust file for channel %.*s", SLV_SHOW(arrival->channel));
        limit(decision, SLV_ADMIT_READ_ONLY, SLV_CAUSE_UNKNOWN_CHANNEL);
        return;
    }
    pthread_mutex_lock(&view->lock);
    int64_t age_ms = slv_channel_view_age_ms(view, arrival->steady_ms);
    if (age_ms > gate->config->max_view_age_ms) {
        decide_blind(gate, view, &parsed.proposal, age_ms, decision);
    } else {
        decide_informed(gate, view, arrival, &parsed.proposal, decision);
    }
    pthread_mutex_unlock(&view->lock);
}
