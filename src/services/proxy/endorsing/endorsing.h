/* Collects a proposal's endorsements, where a rule asks for seals beside them. Fabric's Gateway
 * would not go through the endorsers, so the proxy does its work, and chooses as it would. */
#ifndef SLV_SERVICES_PROXY_ENDORSING_ENDORSING_H
#define SLV_SERVICES_PROXY_ENDORSING_ENDORSING_H

#include "base/pb.h"

struct slv_proxy_call;
typedef struct slv_proxy_endorsing slv_proxy_endorsing;

/* For an EndorseRequest, or for the SignedProposal of a client that asks each peer itself. False if
 * it needs no endorser, and is to be relayed as it is. Otherwise this ends the call, perhaps before
 * it returns. Until then `*endorsing`, which must not move, stands for the work. */
bool slv_proxy_endorse_all(struct slv_proxy_call *call, slv_view request,
                           slv_proxy_endorsing **endorsing);
bool slv_proxy_endorse_one(struct slv_proxy_call *call, slv_view proposal,
                           slv_proxy_endorsing **endorsing);

/* Accepts NULL. */
void slv_proxy_endorsing_free(slv_proxy_endorsing *endorsing);

#endif
