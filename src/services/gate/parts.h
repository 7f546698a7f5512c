/* What the gate's files share.
 *
 *   gate.c      loads, serves and stops
 *   calls.c     relays Broadcast and Deliver
 *   passage.c   takes one envelope from its arrival to the orderer, or to its refusal
 *   judging.c   reads it and finds its channel, on the loop or on the worker
 *   channel.c   all that rests on one trust file, and the judgement by it
 *   refusals.c  words them, and counts who got them
 *   state.c     its folder: the keys, landings.c and signatures.c
 *   keeper.c    stores stripped signatures, and poster.c posts those that stay unproven */
#ifndef SLV_SERVICES_GATE_PARTS_H
#define SLV_SERVICES_GATE_PARTS_H

#include "service/service.h"
#include "service/worker.h"
#include "services/gate/channel.h"
#include "services/gate/keeper.h"
#include "services/gate/refusals.h"

typedef struct slv_gate {
    const slv_gate_config *config;
    slv_service service;
    slv_address_string orderer_address;
    slv_connection orderer;
    slv_grpc_channel *broadcasts; /* two connections, so that no envelope waits behind a block */
    slv_grpc_channel *deliveries;
    slv_gate_state state;
    slv_gate_keeper *keeper;
    slv_worker *for_large;
    slv_gate_channel **channels; /* as many as the configuration has */

    slv_gate_refusals refusals;
    slv_metric *envelopes;
    slv_series *check_seconds;
    slv_series *open_calls;
    struct slv_gate_call *calls;
    size_t waiting_bytes;
} slv_gate;

/* NULL if the gate has no trust file for it. */
slv_gate_channel *slv_gate_find_channel(const slv_gate *gate, slv_view name);

#endif
