/* Asking one peer for its endorsement: through its endorser, if it has one. An endorsement is taken
 * only with a good seal, wherever the rules ask for one. */
#ifndef SLV_SERVICES_PROXY_ENDORSING_ATTEMPT_H
#define SLV_SERVICES_PROXY_ENDORSING_ATTEMPT_H

#include "evidence/formats/envelope_seal.h"
#include "fabric/proposal_response.h"
#include "net/grpc/unary.h"
#include "services/proxy/endorsing/plan.h"
#include "services/proxy/sealing/judging.h"

/* What all the attempts of one call share. */
typedef struct slv_proxy_proposal {
    slv_proxy_channel *channel;
    slv_view bytes; /* a SignedProposal */
    slv_proposal parsed;
    bool has_one_peer; /* so there is no other to turn to, and only the client gives up */
} slv_proxy_proposal;

typedef struct slv_proxy_attempt slv_proxy_attempt;

/* A peer, as far as it is known. */
typedef struct slv_proxy_peer {
    slv_view identity;
    slv_view endpoint;
    const slv_peer_link *link; /* the way to it, in place of the endpoint; or NULL */
} slv_proxy_peer;

struct slv_proxy_attempt {
    const slv_proxy_proposal *proposal;
    void (*done)(slv_proxy_attempt *attempt, void *user);
    void *user;
    slv_proxy_peer peer;
    slv_view msp_id;
    slv_address_string address; /* that was asked last */
    slv_peer_progress progress;

    /* Once it is no longer ASKED, exactly one of three things has come. */
    slv_writer reply;      /* a ProposalResponse, endorsed or not */
    slv_grpc_result error; /* from the node itself */
    bool is_refused;
    slv_proxy_refusal refusal;

    slv_proposal_response response; /* of `reply` */
    slv_seal seal;                  /* `present` only if it is good */
    slv_seal_subject subject;

    bool has_endorser; /* that is enrolled, as far as the view knows */
    bool is_direct;
    slv_error no_endorser; /* why, if it is */
    slv_grpc_pending *pending;
    slv_proxy_judging judging;
    slv_arena arena;
    slv_proxy_attempt *next; /* for its owner */
};

/* NULL when memory is out. `proposal` outlives it, and `peer` is copied. It may have failed on
 * return. If it is ASKED, `done` follows once, from the loop, and may free it. */
slv_proxy_attempt *slv_proxy_attempt_start(const slv_proxy_proposal *proposal, slv_proxy_peer peer,
                                           void (*done)(slv_proxy_attempt *, void *), void *user);
void slv_proxy_attempt_free(slv_proxy_attempt *attempt);

/* Why it failed, as Fabric's Gateway puts that in an error's details. */
void slv_write_attempt_failure(slv_writer *out, const slv_proxy_attempt *attempt);

#endif
