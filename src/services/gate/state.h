/* What a gate keeps in its state folder, for all its channels. */
#ifndef SLV_SERVICES_GATE_STATE_H
#define SLV_SERVICES_GATE_STATE_H

#include "client/key_store.h"

/* Start from {0}. */
typedef struct slv_gate_state {
    slv_key_store *keys;
} slv_gate_state;

/* Makes the folder and its files, if they are missing. */
SLV_MUST_CHECK slv_status slv_gate_state_open(slv_gate_state *state, const char *folder,
                                              slv_error *err);
void slv_gate_state_clear(slv_gate_state *state);

#endif
