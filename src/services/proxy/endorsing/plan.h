/* Which peers to ask for their endorsements, as answers and failures come in. No I/O. */
#ifndef SLV_SERVICES_PROXY_ENDORSING_PLAN_H
#define SLV_SERVICES_PROXY_ENDORSING_PLAN_H

#include "fabric/discovery.h"

/* From the least use to the most. */
typedef enum slv_peer_progress {
    SLV_PEER_FAILED,
    SLV_PEER_IDLE,
    SLV_PEER_ASKED,
    SLV_PEER_ENDORSED,
} slv_peer_progress;

typedef struct slv_planned_peer {
    slv_peer_progress progress; /* for the caller to keep up to date */
    bool has_endorser;          /* likewise */
    bool is_chosen;
} slv_planned_peer;

/* Start from {0}. */
typedef struct slv_plan {
    slv_discovered found;
    slv_planned_peer *peers; /* one for each of `found` */
    size_t first_layout;     /* drawn at random, which spreads the load over equal layouts */
} slv_plan;

/* From Discovery's response, which it fails as slv_discovery_read_response does. */
SLV_MUST_CHECK slv_status slv_plan_read(slv_plan *plan, slv_view response, slv_error *err);
void slv_plan_clear(slv_plan *plan);

/* For a plan of the channel's peers: its one layout is a peer of each of these organisations.
 * SLV_E_NOT_FOUND, naming them, if any has no peer with the chaincode. */
SLV_MUST_CHECK slv_status slv_plan_for_organisations(slv_plan *plan, slv_pb_list msp_ids,
                                                     slv_view chaincode, slv_error *err);

/* Sets `is_chosen` for the peers of the best layout that can still be met, and gives false if there
 * is none. Of a group's idle peers it takes those with an endorser. Of those it takes `own`, a
 * SerializedIdentity, unless that lags, and then those with the longest ledgers. */
bool slv_plan_choose(slv_plan *plan, slv_view own);

#endif
