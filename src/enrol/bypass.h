/* The way around a peer that has failed: straight to the channel's orderers. */
#ifndef SLV_ENROL_BYPASS_H
#define SLV_ENROL_BYPASS_H

#include "enrol/authority.h"

struct slv_bypass {
    const slv_orderer_settings *settings;
    slv_ordering_service *orderers;
    slv_error peer_failure; /* its status is SLV_OK for as long as the peer serves */
};

/* Whether to go to the orderers from now on, after the peer has failed with `why`. */
bool slv_bypass_take(const slv_authority *authority, const slv_error *why);

SLV_MUST_CHECK slv_status slv_bypass_height(const slv_authority *authority, uint64_t *height,
                                            slv_error *err);
/* As slv_gateway_order_unendorsed, but with no validation code. */
SLV_MUST_CHECK slv_status slv_bypass_order(const slv_authority *authority,
                                           const slv_request *request, slv_outcome *outcome,
                                           slv_error *err);

#endif
