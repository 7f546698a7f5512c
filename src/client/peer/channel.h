/* Asking a peer which channel it really serves. */
#ifndef SLV_CLIENT_PEER_CHANNEL_H
#define SLV_CLIENT_PEER_CHANNEL_H

#include "client/peer/gateway.h"
#include "fabric/genesis.h"

/* SLV_E_NOT_FOUND from a peer that joined from a snapshot. */
SLV_MUST_CHECK slv_status slv_channel_fetch_genesis(slv_gateway *gateway, slv_genesis *genesis,
                                                    slv_error *err);

#endif
