#include "services/proxy/endorsing/attempt.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "evidence/rules/verdict.h"
#include "fabric/gateway_messages.h"

static void on_reply(const slv_grpc_result *result, slv_view reply, void *user);

void slv_proxy_attempt_free(slv_proxy_attempt *attempt)
{
    slv_grpc_unary_cancel(attempt->pending);
    slv_proxy_judging_clear(&attempt->judging);
    slv_writer_clear(&attempt->reply);
    slv_arena_clear(&attempt->arena);
    free(attempt);
}

static slv_status send_to(slv_proxy_attempt *attempt, const slv_peer_link *link, slv_error *err)
{
    const slv_proxy_proposal *proposal = attempt->proposal;
    const slv_grpc_request request = {SLV_PROCESS_PROPOSAL_PATH, proposal->bytes,
                                      .timeout_ms = proposal->has_one_peer ? 0 : link->timeout_ms};
    return slv_grpc_unary(link->channel, &request, on_reply, attempt, &attempt->pending, err);
}

static slv_status send_to_address(slv_proxy_attempt *attempt, slv_error *err)
{
    const slv_peer_link *link;
    SLV_TRY(slv_proxy_route_to(attempt->proposal->channel, attempt->msp_id, attempt->address.text,
                               &link, err));
    return send_to(attempt, link, err);
}

/* Only the results tell whether a seal is due, so a peer with no endorser is worth asking. */
static slv_status ask_directly(slv_proxy_attempt *attempt)
{
    const slv_proxy_peer *peer = &attempt->peer;
    slv_error *why = &attempt->refusal.why;
    attempt->is_direct = true;
    attempt->refusal.cause = SLV_PROXY_PEER_UNAVAILABLE;
    if (peer->link) {
        attempt->address = slv_grpc_channel_position(peer->link->channel).address;
        return send_to(attempt, peer->link, why);
    }
    (void)snprintf(attempt->address.text, sizeof attempt->address.text, "%s",
                   (const char *)peer->endpoint.data);
    return send_to_address(attempt, why);
}

static slv_status ask_endorser(slv_proxy_attempt *attempt)
{
    SLV_TRY(slv_proxy_find_endorser(attempt->proposal->channel, attempt->peer.identity,
                                    &attempt->address, &attempt->no_endorser));
    attempt->has_endorser = true;
    SLV_TRY(send_to_address(attempt, &attempt->no_endorser));
    attempt->is_direct = false;
    return SLV_OK;
}

static slv_status ask(slv_proxy_attempt *attempt, slv_proxy_peer peer)
{
    slv_error *why = &attempt->refusal.why;
    slv_creator identity;
    attempt->refusal.cause = SLV_PROXY_PEER_UNAVAILABLE;
    attempt->peer.link = peer.link;
    SLV_TRY(slv_arena_copy(&attempt->arena, peer.identity, &attempt->peer.identity, why));
    SLV_TRY(slv_arena_copy(&attempt->arena, peer.endpoint, &attempt->peer.endpoint, why));
    SLV_TRY(slv_creator_parse(attempt->peer.identity, &identity, why));
    attempt->msp_id = identity.msp_id;
    return ask_endorser(attempt) == SLV_OK ? SLV_OK : ask_directly(attempt);
}

slv_proxy_attempt *slv_proxy_attempt_start(const slv_proxy_proposal *proposal, slv_proxy_peer peer,
                                           void (*done)(slv_proxy_attempt *, void *), void *user)
{
    slv_proxy_attempt *attempt = malloc(sizeof *attempt);
    if (attempt) {
        *attempt = (slv_proxy_attempt){proposal, done, user, .progress = SLV_PEER_ASKED};
        if (ask(attempt, peer) != SLV_OK) {
            attempt->progress = SLV_PEER_FAILED;
            attempt->is_refused = true;
        }
    }
    return attempt;
}

static void end(slv_proxy_attempt *attempt, slv_peer_progress progress)
{
    attempt->progress = progress;
    attempt->done(attempt, attempt->user);
}

static void refuse(slv_proxy_attempt *attempt)
{
    attempt->is_refused = true;
    end(attempt, SLV_PEER_FAILED);
}

static slv_status read_effects(const slv_proxy_attempt *attempt, slv_effects *effects,
                               slv_error *err)
{
    return slv_effects_parse(&(slv_transaction){.response = attempt->response.payload}, effects,
                             err);
}

static slv_requirement requirement_in(const slv_proxy_attempt *attempt, const slv_effects *effects,
                                      uint64_t block)
{
    const slv_proxy_proposal *proposal = attempt->proposal;
    return slv_endorsement_requirement(&proposal->channel->trust, &proposal->parsed.header, effects,
                                       block, attempt->msp_id);
}

/* As the audit will, but for the transient data, which only this side knows. */
static slv_status judge(void *user, slv_proxy_refusal *refusal)
{
    slv_proxy_attempt *attempt = user;
    const slv_proxy_proposal *proposal = attempt->proposal;
    const slv_proposal_response *response = &attempt->response;
    slv_error *why = &refusal->why;
    slv_effects effects;
    slv_endorsed endorsed = {response->payload, response->endorser, .seal = response->seal};
    refusal->cause = SLV_PROXY_BAD_ENDORSEMENT;
    SLV_TRY(read_effects(attempt, &effects, why));
    SLV_TRY(slv_creator_parse(endorsed.identity, &endorsed.endorser, why));

    refusal->cause = SLV_PROXY_KEYS_UNAVAILABLE;
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    SLV_TRY(slv_key_view_lookup(proposal->channel->keys, SLV_EMPTY, &keys, why));
    const slv_case subject = {.header = &proposal->parsed.header,
                              .genesis = attempt->subject.genesis,
                              .endorsed = &endorsed,
                              .requirement = requirement_in(attempt, &effects, keys.status.height),
                              .block = keys.status.height,
                              .time_s = slv_clock_unix_s()};
    slv_verdict verdict;
    SLV_TRY(slv_judge(&subject, &(slv_key_source){.keyring = keys.keyring}, &verdict, why));
    /* A view that has never caught up may trust a key that was revoked long ago. */
    if (verdict.outcome != SLV_OUTCOME_VERIFIED || keys.status.age_ms == INT64_MAX) {
        const slv_trust *trust = &proposal->channel->trust;
        const uint64_t due_from = slv_proxy_seal_due_from(trust, subject.header, &effects,
                                                          attempt->msp_id, subject.block);
        SLV_TRY(slv_proxy_check_view_for(trust, keys.status, due_from, refusal));
    }
    if (verdict.fault == SLV_FAULT_MISSING_SEAL && attempt->is_direct) {
        return slv_proxy_fail(refusal, SLV_PROXY_NO_ENDORSER, SLV_NO_HINT,
                              "a rule on %s asks %.*s for a seal beside its endorsement: %s",
                              subject.requirement.rule->chaincode, SLV_SHOW(attempt->msp_id),
                              attempt->no_endorser.message);
    }
    if (verdict.fault != SLV_FAULT_NONE && subject.requirement.rule) {
        return slv_proxy_fail(refusal, verdict.fault, verdict.why.hint,
                              "the endorsement by %.*s: %s", SLV_SHOW(attempt->msp_id),
                              verdict.why.message);
    }
    if (verdict.outcome == SLV_OUTCOME_PENDING) {
        return slv_proxy_fail(refusal, SLV_FAULT_INVALID_SEAL, SLV_NO_HINT,
                              "the endorser of %.*s gave a seal without its signature",
                              SLV_SHOW(attempt->msp_id));
    }
    if (verdict.outcome != SLV_OUTCOME_VERIFIED) {
        return SLV_OK; /* it goes without a seal, which no rule asks of it */
    }
    /* The proposal's hash leaves that data out, so a forger on the way could have swapped it. */
    if (slv_seal_check_transient(&verdict.seal, proposal->parsed.payload.transient, response->salt,
                                 NULL) != SLV_OK) {
        return slv_proxy_fail(
            refusal, SLV_FAULT_CHANGED_TRANSIENT,
            SLV_HINT("someone between the proxy and that endorser can forge ECDSA"),
            "the endorser of %.*s got other transient data than the proxy sent",
            SLV_SHOW(attempt->msp_id));
    }
    attempt->seal = verdict.seal;
    return SLV_OK;
}

static void on_judged(slv_proxy_judgement judgement, const slv_proxy_refusal *refusal, void *user)
{
    slv_proxy_attempt *attempt = user;
    if (judgement == SLV_JUDGED_GOOD) {
        end(attempt, SLV_PEER_ENDORSED);
        return;
    }
    /* While it caught up, the view may have come to this peer's enrolment. */
    if (refusal->cause == SLV_PROXY_NO_ENDORSER && !attempt->has_endorser &&
        ask_endorser(attempt) == SLV_OK) {
        slv_proxy_judging_clear(&attempt->judging);
        slv_writer_clear(&attempt->reply);
        attempt->response = (slv_proposal_response){0};
        return;
    }
    attempt->refusal = *refusal;
    if (judgement == SLV_JUDGED_TOO_SOON) {
        (void)slv_proxy_fail(&attempt->refusal, SLV_PROXY_KEYS_UNAVAILABLE, SLV_NO_HINT,
                             "the proxy is still reading the keys of %s",
                             attempt->proposal->channel->trust.channel);
    }
    refuse(attempt);
}

static slv_status check_endorsed(slv_proxy_attempt *attempt, slv_error *err)
{
    const slv_proposal_response *response = &attempt->response;
    slv_creator endorser;
    SLV_TRY(slv_creator_parse(response->endorser, &endorser, err));
    if (!slv_view_equal(endorser.msp_id, attempt->msp_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "a peer of %.*s answered for one of %.*s",
                        SLV_SHOW(endorser.msp_id), SLV_SHOW(attempt->msp_id));
    }
    SLV_TRY(slv_proposal_response_check_hash(response, &attempt->proposal->parsed, err));
    return slv_endorsement_subject(response->payload, response->endorser,
                                   SLV_VIEW_OF(attempt->proposal->channel->trust.genesis),
                                   &attempt->subject, err);
}

static void take_reply(slv_proxy_attempt *attempt, slv_view reply)
{
    slv_error *why = &attempt->refusal.why;
    attempt->refusal.cause = SLV_PROXY_BAD_ENDORSEMENT;
    slv_write(&attempt->reply, reply);
    if (slv_writer_check(&attempt->reply, why) != SLV_OK ||
        slv_proposal_response_parse(slv_writer_view(&attempt->reply), &attempt->response, why) !=
            SLV_OK) {
        refuse(attempt);
        return;
    }
    if (!slv_proposal_response_is_endorsed(&attempt->response)) {
        end(attempt, SLV_PEER_FAILED);
    } else if (check_endorsed(attempt, why) != SLV_OK) {
        refuse(attempt);
    } else {
        attempt->judging =
            (slv_proxy_judging){attempt->proposal->channel, judge, on_judged, .user = attempt};
        slv_proxy_judging_start(&attempt->judging);
    }
}

static void take_error(slv_proxy_attempt *attempt, const slv_grpc_result *result)
{
    slv_error *why = &attempt->refusal.why;
    attempt->refusal.cause = SLV_PROXY_PEER_UNAVAILABLE;
    attempt->error.code = result->code;
    if ((result->local && slv_grpc_result_check(result, why) != SLV_OK) ||
        slv_arena_copy(&attempt->arena, result->message, &attempt->error.message, why) != SLV_OK ||
        slv_arena_copy(&attempt->arena, result->details, &attempt->error.details, why) != SLV_OK) {
        refuse(attempt);
    } else {
        end(attempt, SLV_PEER_FAILED);
    }
}

static void on_reply(const slv_grpc_result *result, slv_view reply, void *user)
{
    slv_proxy_attempt *attempt = user;
    attempt->pending = NULL;
    if (result->code == SLV_GRPC_OK) {
        take_reply(attempt, reply);
        return;
    }
    /* A peer's own errors are UNKNOWN. After a deadline it may still be at work on this id. */
    if (attempt->is_direct || result->code == SLV_GRPC_UNKNOWN ||
        result->code == SLV_GRPC_DEADLINE_EXCEEDED) {
        take_error(attempt, result);
        return;
    }
    if (slv_grpc_result_check(result, &attempt->no_endorser) != SLV_OK) {
        slv_error_prefix(&attempt->no_endorser, "its endorser at %s", attempt->address.text);
    }
    if (ask_directly(attempt) != SLV_OK) {
        refuse(attempt);
    }
}

void slv_write_attempt_failure(slv_writer *out, const slv_proxy_attempt *attempt)
{
    const slv_proposal_response *response = &attempt->response;
    if (attempt->is_refused) {
        slv_write_proxy_refusal(out, &attempt->refusal);
    } else if (attempt->error.code != SLV_GRPC_OK) {
        slv_write(out, attempt->error.message);
    } else {
        /* A failure with no payload is the peer's own, and not the chaincode's. */
        if (response->payload.len || response->status != 500) {
            slv_write_format(out, "chaincode response %" PRIu64 ", ", response->status);
        }
        slv_write(out, response->message);
    }
}
