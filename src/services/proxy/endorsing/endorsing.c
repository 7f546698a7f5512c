/* The listener's own peer is asked first. Its response says which policies the results come under,
 * Discovery turns those into layouts, and the peers of one are asked together. Where the client
 * names the organisations, those are the one layout.
 *
 * Failures have the statuses and the summaries of Fabric's Gateway, which applications match. */
#include "services/proxy/endorsing/endorsing.h"

#include <stdlib.h>
#include <utlist.h>

#include "fabric/gateway_messages.h"
#include "fabric/request.h"
#include "services/proxy/call.h"
#include "services/proxy/endorsing/attempt.h"

#define SEE_DETAILS ", see attached details for more info"

typedef enum stage {
    ASK_OWN_PEER,
    ASK_OWN_ORGANISATION, /* the own peer has failed: the other peers, one at a time */
    ASK_ANYONE,           /* none of them has the chaincode: a layout's peers, one at a time */
    ASK_NAMED,
    ASK_LAYOUT,
    EXPLAIN_PRIVACY, /* no layout keeps the transient data private: is there any other? */
} stage;

struct slv_proxy_endorsing {
    slv_proxy_call *call;
    bool is_gateway;
    slv_writer request;
    slv_proxy_proposal proposal;
    slv_pb_list named; /* MSP ids */
    slv_proxy_peer own;
    slv_writer own_identity;

    stage stage;
    slv_grpc_pending *question; /* to the own peer, or to Discovery */
    slv_plan plan;
    bool is_narrowed;
    slv_proxy_attempt *attempts;
    const slv_proxy_attempt *first; /* to have endorsed */
};

void slv_proxy_endorsing_free(slv_proxy_endorsing *e)
{
    if (!e) {
        return;
    }
    slv_grpc_unary_cancel(e->question);
    for (slv_proxy_attempt *attempt = e->attempts, *next; attempt; attempt = next) {
        next = attempt->next;
        slv_proxy_attempt_free(attempt);
    }
    slv_plan_clear(&e->plan);
    slv_writer_clear(&e->own_identity);
    slv_writer_clear(&e->request);
    free(e);
}

/* The ends of a call. Each frees `e`. */

static void refuse(slv_proxy_endorsing *e, slv_proxy_cause cause, const slv_error *why)
{
    const slv_proxy_refusal refusal = {why->status == SLV_E_MEMORY ? SLV_PROXY_OVERLOADED : cause,
                                       *why};
    slv_proxy_call_refuse(e->call, &refusal);
}

/* With a detail for each peer that failed. */
static void fail(slv_proxy_endorsing *e, slv_grpc_code code, const char *summary)
{
    SLV_AUTO(slv_writer_clear) slv_writer status = {0};
    slv_write_rpc_status(&status, code, slv_view_text(summary));
    const slv_proxy_attempt *attempt;
    LL_FOREACH(e->attempts, attempt)
    {
        if (attempt->progress == SLV_PEER_FAILED) {
            SLV_AUTO(slv_writer_clear) slv_writer text = {0};
            if (attempt->is_refused) {
                slv_proxy_call_note_refusal(e->call, &attempt->refusal, &text);
            } else {
                slv_write_attempt_failure(&text, attempt);
            }
            slv_write_error_detail(&status, slv_view_text(attempt->address.text), attempt->msp_id,
                                   slv_writer_view(&text));
        }
    }
    e->call->method->node_ended(e->call, &(slv_grpc_result){code, slv_view_text(summary),
                                                            .details = slv_writer_view(&status)});
}

static slv_status keep_seal(const slv_proxy_endorsing *e, const slv_proxy_attempt *attempt,
                            slv_error *err)
{
    return attempt->seal.present
               ? slv_kept_seals_add(&e->call->proxy->kept_seals, &attempt->subject,
                                    attempt->response.seal, err)
               : SLV_OK;
}

static slv_proxy_attempt *attempt_on(const slv_proxy_endorsing *e, slv_view identity)
{
    slv_proxy_attempt *attempt = e->attempts;
    while (attempt && !slv_view_equal(attempt->peer.identity, identity)) {
        attempt = attempt->next;
    }
    return attempt;
}

/* An EndorseResponse, with the chosen peers' endorsements. */
static slv_status write_prepared(const slv_proxy_endorsing *e, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer endorsed = {0};
    slv_pb_write_bytes(&endorsed, 1, e->first->response.payload);
    for (size_t i = 0; i < e->plan.found.peer_count; i++) {
        if (e->plan.peers[i].is_chosen) {
            const slv_proxy_attempt *attempt = attempt_on(e, e->plan.found.peers[i].identity);
            slv_pb_write_item(&endorsed, 2, attempt->response.endorsement);
            SLV_TRY(keep_seal(e, attempt, err));
        }
    }
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_TRY(slv_request_write_payload(&e->proposal.parsed, &endorsed, &payload, err));
    slv_pb_write_nested(&envelope, 1, &payload);
    slv_pb_write_nested(out, 1, &envelope);
    return slv_writer_check(out, err);
}

/* The ProposalResponse, as the peer made it. */
static slv_status write_response(const slv_proxy_endorsing *e, const slv_proxy_attempt *attempt,
                                 slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer salted = {0};
    SLV_TRY(keep_seal(e, attempt, err));
    SLV_TRY(slv_pb_replace(slv_writer_view(&attempt->reply), SLV_FIELD_RESPONSE_SEAL, SLV_EMPTY,
                           &salted, err));
    return slv_pb_replace(slv_writer_view(&salted), SLV_FIELD_RESPONSE_SALT, SLV_EMPTY, out, err);
}

static void answer(slv_proxy_endorsing *e)
{
    slv_proxy_call *call = e->call;
    slv_error why;
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    if ((e->is_gateway ? write_prepared(e, &reply, &why)
                       : write_response(e, e->attempts, &reply, &why)) != SLV_OK) {
        refuse(e, SLV_PROXY_OVERLOADED, &why);
        return;
    }
    if (call->method->response) {
        call->method->response(call, slv_writer_view(&reply));
    } else {
        slv_relay_send(call->relay, SLV_RELAY_CLIENT, slv_writer_view(&reply));
    }
    slv_proxy_call_finish(call, NULL);
}

/* Questions for Discovery. */

static void on_discovered(const slv_grpc_result *result, slv_view reply, void *user);

static slv_status send_query(slv_proxy_endorsing *e, slv_view interest, slv_error *err)
{
    slv_proxy_channel *channel = e->proposal.channel;
    const slv_peer_link *link;
    SLV_AUTO(slv_writer_clear) slv_writer query = {0};
    SLV_TRY(slv_proxy_route_to_discovery(channel, &link, err));
    SLV_TRY(slv_discovery_write_request(channel->identity, link->certificate_hash,
                                        slv_view_text(channel->trust.channel), interest, &query,
                                        err));
    const slv_grpc_request request = {SLV_DISCOVER_PATH, slv_writer_view(&query), link->timeout_ms,
                                      .repeatable = true};
    return slv_grpc_unary(link->channel, &request, on_discovered, e, &e->question, err);
}

/* Nothing is cached: a policy or a collection may have changed with the last block. */
static slv_status write_interest(slv_proxy_endorsing *e, slv_writer *out, slv_error *err)
{
    if (e->stage == ASK_OWN_ORGANISATION || e->stage == ASK_NAMED) {
        return SLV_OK;
    }
    const slv_view interest = e->first ? e->first->response.interest : SLV_EMPTY;
    if (!interest.len) {
        slv_write_plain_interest(out, e->proposal.parsed.header.chaincode);
    } else if (e->stage == ASK_LAYOUT && e->proposal.parsed.payload.transient.count) {
        return slv_interest_keep_private(interest, out, &e->is_narrowed, err);
    } else {
        slv_write(out, interest);
    }
    return slv_writer_check(out, err);
}

static void enter(slv_proxy_endorsing *e, stage next)
{
    slv_error why;
    SLV_AUTO(slv_writer_clear) slv_writer interest = {0};
    e->stage = next;
    if (write_interest(e, &interest, &why) != SLV_OK ||
        send_query(e, slv_writer_view(&interest), &why) != SLV_OK) {
        refuse(e, SLV_PROXY_PEER_UNAVAILABLE, &why);
    }
}

/* Asking the peers. */

static void on_attempt_ended(slv_proxy_attempt *attempt, void *user);

static slv_proxy_attempt *ask(slv_proxy_endorsing *e, slv_proxy_peer peer)
{
    slv_proxy_attempt *attempt = slv_proxy_attempt_start(&e->proposal, peer, on_attempt_ended, e);
    if (attempt) {
        LL_APPEND(e->attempts, attempt);
    }
    return attempt;
}

static slv_peer_progress ask_discovered(slv_proxy_endorsing *e, const slv_discovered_peer *peer)
{
    const slv_proxy_attempt *attempt =
        ask(e, slv_view_equal(peer->identity, e->own.identity)
                   ? e->own
                   : (slv_proxy_peer){peer->identity, .endpoint = peer->endpoint});
    return attempt ? attempt->progress : SLV_PEER_FAILED;
}

typedef enum plan_step {
    WAIT,
    CHOOSE_AGAIN,
    COMPLETE,
} plan_step;

static plan_step ask_chosen(slv_proxy_endorsing *e, bool one_at_a_time)
{
    plan_step step = COMPLETE;
    for (size_t i = 0; i < e->plan.found.peer_count; i++) {
        slv_planned_peer *peer = &e->plan.peers[i];
        if (peer->is_chosen && peer->progress == SLV_PEER_IDLE) {
            peer->progress = ask_discovered(e, &e->plan.found.peers[i]);
        }
        if (!peer->is_chosen || peer->progress == SLV_PEER_ENDORSED) {
            continue;
        }
        if (peer->progress == SLV_PEER_FAILED) {
            return CHOOSE_AGAIN;
        }
        step = WAIT;
        if (one_at_a_time) {
            break;
        }
    }
    return step;
}

static bool is_waiting(const slv_proxy_endorsing *e)
{
    const slv_proxy_attempt *attempt = e->attempts;
    while (attempt && attempt->progress != SLV_PEER_ASKED) {
        attempt = attempt->next;
    }
    return attempt != NULL;
}

static void follow_plan(slv_proxy_endorsing *e)
{
    const bool needs_first = e->stage == ASK_OWN_ORGANISATION || e->stage == ASK_ANYONE;
    for (size_t i = 0; i < e->plan.found.peer_count; i++) {
        const slv_proxy_attempt *attempt = attempt_on(e, e->plan.found.peers[i].identity);
        if (attempt) {
            e->plan.peers[i].progress = attempt->progress;
        }
    }
    plan_step step = CHOOSE_AGAIN;
    while (step == CHOOSE_AGAIN && slv_plan_choose(&e->plan, e->own.identity)) {
        step = ask_chosen(e, needs_first);
    }
    if (step == COMPLETE) {
        answer(e);
    } else if (step == CHOOSE_AGAIN && !is_waiting(e)) {
        fail(e, SLV_GRPC_ABORTED,
             needs_first ? "failed to endorse transaction" SEE_DETAILS
                         : "failed to collect enough transaction endorsements" SEE_DETAILS);
    }
}

/* Endorsements of other results are of no use, and one peer's counts once. */
static void hold_against_others(slv_proxy_endorsing *e, slv_proxy_attempt *attempt)
{
    const char *why = NULL;
    if (!slv_view_equal(attempt->response.payload, e->first->response.payload)) {
        why = "ProposalResponsePayloads do not match";
    }
    for (const slv_proxy_attempt *other = e->attempts; other; other = other->next) {
        if (other != attempt && other->progress == SLV_PEER_ENDORSED &&
            slv_view_equal(other->response.endorser, attempt->response.endorser)) {
            why = "this address leads to a peer that has endorsed already";
        }
    }
    if (why) {
        attempt->progress = SLV_PEER_FAILED;
        attempt->error = (slv_grpc_result){SLV_GRPC_ABORTED, .message = slv_view_text(why)};
    }
}

static void end_single(slv_proxy_endorsing *e, const slv_proxy_attempt *attempt)
{
    if (attempt->is_refused) {
        slv_proxy_call_refuse(e->call, &attempt->refusal);
    } else if (attempt->error.code != SLV_GRPC_OK) {
        slv_proxy_call_finish(e->call, &attempt->error);
    } else {
        answer(e);
    }
}

static void on_attempt_ended(slv_proxy_attempt *attempt, void *user)
{
    slv_proxy_endorsing *e = user;
    const bool is_forged =
        attempt->is_refused && (slv_fault)attempt->refusal.cause == SLV_FAULT_CHANGED_TRANSIENT;
    if (!e->is_gateway || is_forged) {
        end_single(e, attempt);
        return;
    }
    if (attempt->progress == SLV_PEER_ENDORSED) {
        e->first = SLV_OR(e->first, attempt);
        hold_against_others(e, attempt);
    }
    if (e->first && e->stage != ASK_NAMED && e->stage != ASK_LAYOUT) {
        enter(e, ASK_LAYOUT);
    } else if (e->stage == ASK_OWN_PEER) {
        enter(e, ASK_OWN_ORGANISATION);
    } else {
        follow_plan(e);
    }
}

static void plan_own_organisation(slv_proxy_endorsing *e)
{
    SLV_AUTO(slv_writer_clear) slv_writer names = {0};
    slv_pb_list own;
    slv_error why;
    slv_pb_write_item(&names, 1, e->attempts->msp_id);
    if (slv_writer_check(&names, &why) != SLV_OK ||
        SLV_PB_PARSE(slv_writer_view(&names), "list", &why, SLV_PB_LIST(1, "msp_ids", &own)) !=
            SLV_OK) {
        refuse(e, SLV_PROXY_OVERLOADED, &why);
        return;
    }
    slv_status status =
        slv_plan_for_organisations(&e->plan, own, e->proposal.parsed.header.chaincode, &why);
    if (status == SLV_OK) {
        follow_plan(e);
    } else if (status != SLV_E_NOT_FOUND) {
        refuse(e, SLV_PROXY_OVERLOADED, &why);
    } else if (e->proposal.parsed.payload.transient.count) {
        fail(e, SLV_GRPC_FAILED_PRECONDITION,
             "no peer of the gateway's organisation has the chaincode; name the endorsing "
             "organisations, to protect transient data");
    } else {
        enter(e, ASK_ANYONE);
    }
}

static void fail_without_layout(slv_proxy_endorsing *e, slv_error *why)
{
    if (e->stage == ASK_LAYOUT && e->is_narrowed) {
        enter(e, EXPLAIN_PRIVACY);
        return;
    }
    slv_error_prefix(why,
                     "no combination of peers can be derived which satisfy the endorsement policy");
    fail(e, SLV_GRPC_FAILED_PRECONDITION, why->message);
}

static slv_status read_plan(slv_proxy_endorsing *e, slv_view reply, slv_error *err)
{
    SLV_TRY(slv_plan_read(&e->plan, reply, err));
    for (size_t i = 0; i < e->plan.found.peer_count; i++) {
        e->plan.peers[i].has_endorser =
            slv_proxy_find_endorser(e->proposal.channel, e->plan.found.peers[i].identity,
                                    &(slv_address_string){0}, NULL) == SLV_OK;
    }
    return SLV_OK;
}

static void on_discovered(const slv_grpc_result *result, slv_view reply, void *user)
{
    slv_proxy_endorsing *e = user;
    slv_error why;
    e->question = NULL;
    slv_status status = slv_grpc_result_check(result, &why);
    const bool answered = status == SLV_OK;
    status = answered ? read_plan(e, reply, &why) : status;
    const bool asked_for_layouts = e->stage != ASK_OWN_ORGANISATION && e->stage != ASK_NAMED;
    if (answered && status == SLV_E_REJECTED && asked_for_layouts) {
        fail_without_layout(e, &why);
    } else if (status != SLV_OK) {
        slv_error_prefix(&why, "the peer's Discovery service");
        refuse(e, SLV_PROXY_PEER_UNAVAILABLE, &why);
    } else if (e->stage == EXPLAIN_PRIVACY) {
        fail(e, SLV_GRPC_FAILED_PRECONDITION,
             "the policy needs an organisation that is no member of a collection that the call "
             "writes; name the endorsing organisations, to protect transient data");
    } else if (e->stage == ASK_OWN_ORGANISATION) {
        plan_own_organisation(e);
    } else if (e->stage == ASK_NAMED &&
               slv_plan_for_organisations(&e->plan, e->named, e->proposal.parsed.header.chaincode,
                                          &why) != SLV_OK) {
        fail(e, SLV_GRPC_UNAVAILABLE, why.message);
    } else {
        follow_plan(e);
    }
}

/* The start of a call. */

static slv_proxy_own_peer *own_peer_of(const slv_proxy_endorsing *e)
{
    slv_proxy *proxy = e->call->proxy;
    const slv_proxy_listener *listener = e->call->listener;
    return listener->peer ? &proxy->listeners[listener - proxy->listeners].own_peer
                          : &e->proposal.channel->routes.own_peer;
}

static void begin(slv_proxy_endorsing *e)
{
    slv_error why;
    slv_write(&e->own_identity, slv_writer_view(&own_peer_of(e)->identity));
    e->own.identity = slv_writer_view(&e->own_identity);
    if (e->named.count) {
        enter(e, ASK_NAMED);
        return;
    }
    slv_proxy_attempt *attempt = e->own_identity.failed ? NULL : ask(e, e->own);
    if (!attempt) {
        (void)slv_fail_memory(&why);
        refuse(e, SLV_PROXY_OVERLOADED, &why);
    } else if (attempt->progress != SLV_PEER_ASKED) {
        on_attempt_ended(attempt, e);
    }
}

static void on_own_peer(const slv_grpc_result *result, slv_view reply, void *user)
{
    slv_proxy_endorsing *e = user;
    slv_error why;
    e->question = NULL;
    if (slv_grpc_result_check(result, &why) == SLV_OK &&
        slv_proxy_own_peer_read_answer(own_peer_of(e), e->own.link, reply, &why) == SLV_OK) {
        begin(e);
    } else {
        slv_error_prefix(&why, "the peer");
        refuse(e, SLV_PROXY_PEER_UNAVAILABLE, &why);
    }
}

static slv_status ask_who_it_is(slv_proxy_endorsing *e, slv_error *err)
{
    const slv_proxy_channel *channel = e->proposal.channel;
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_TRY(slv_proxy_own_peer_write_question(own_peer_of(e), channel->identity,
                                              channel->trust.channel, &message, err));
    const slv_grpc_request request = {SLV_PROCESS_PROPOSAL_PATH, slv_writer_view(&message),
                                      e->own.link->timeout_ms, .repeatable = true};
    return slv_grpc_unary(e->own.link->channel, &request, on_own_peer, e, &e->question, err);
}

static void find_own_peer(slv_proxy_endorsing *e)
{
    slv_error why;
    e->own.link = SLV_OR(e->call->listener->peer, e->proposal.channel->peer);
    if (slv_proxy_own_peer_is_known(own_peer_of(e), e->own.link)) {
        begin(e);
    } else if (ask_who_it_is(e, &why) != SLV_OK) {
        refuse(e, SLV_PROXY_PEER_UNAVAILABLE, &why);
    }
}

/* Any chaincode may call one that a rule covers, so the name says little. But records need no seal,
 * and qscc and cscc make no transactions. */
static bool needs_endorsers(const slv_proxy_channel *channel, slv_view chaincode)
{
    return !slv_view_is(chaincode, channel->trust.registry) && !slv_view_is(chaincode, "qscc") &&
           !slv_view_is(chaincode, "cscc") && slv_proxy_channel_has_endorsers(channel);
}

static slv_status read_request(slv_proxy_endorsing *e, slv_view request)
{
    slv_proxy_proposal *proposal = &e->proposal;
    slv_signed_proposal parsed;
    slv_proxy_refusal unknown;
    proposal->bytes = request;
    proposal->has_one_peer = !e->is_gateway;
    if (e->is_gateway) {
        SLV_TRY(SLV_PB_PARSE(request, "EndorseRequest", NULL,
                             SLV_PB_BYTES(3, "proposed_transaction", &proposal->bytes),
                             SLV_PB_LIST(4, "endorsing_organizations", &e->named)));
    }
    SLV_TRY(slv_signed_proposal_parse(proposal->bytes, &parsed, NULL));
    proposal->parsed = parsed.proposal;
    return slv_proxy_find_channel(e->call->proxy, parsed.proposal.header.channel,
                                  &proposal->channel, &unknown);
}

/* What cannot be read is left to the peer. Should it be endorsed, Submit refuses it. */
static bool start(slv_proxy_call *call, bool is_gateway, slv_view request,
                  slv_proxy_endorsing **endorsing)
{
    slv_proxy_endorsing read = {call, .is_gateway = is_gateway};
    if (read_request(&read, request) != SLV_OK ||
        !needs_endorsers(read.proposal.channel, read.proposal.parsed.header.chaincode)) {
        return false;
    }
    slv_proxy_endorsing *e = *endorsing = calloc(1, sizeof *e);
    if (e) {
        *e = read;
        slv_write(&e->request, request);
    }
    if (!e || e->request.failed || read_request(e, slv_writer_view(&e->request)) != SLV_OK) {
        slv_proxy_refusal refusal;
        (void)slv_proxy_fail(&refusal, SLV_PROXY_OVERLOADED, SLV_NO_HINT, "out of memory");
        slv_proxy_call_refuse(call, &refusal);
        return true;
    }
    find_own_peer(e);
    return true;
}

bool slv_proxy_endorse_all(slv_proxy_call *call, slv_view request, slv_proxy_endorsing **endorsing)
{
    return start(call, true, request, endorsing);
}

bool slv_proxy_endorse_one(slv_proxy_call *call, slv_view proposal, slv_proxy_endorsing **endorsing)
{
    return start(call, false, proposal, endorsing);
}
