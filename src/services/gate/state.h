/* What a gate keeps in its state folder, for all its channels. Only the signatures cannot be read
 * from the ledger again. */
#ifndef SLV_SERVICES_GATE_STATE_H
#define SLV_SERVICES_GATE_STATE_H

#include "client/key_store.h"
#include "services/gate/landings.h"
#include "services/gate/signatures.h"

/* Start from {0}. */
typedef struct slv_gate_state {
    bool was_opened;
    slv_key_store *keys;
    slv_gate_landings landings;
    slv_gate_signatures signatures;
} slv_gate_state;

/* Makes the folder and its files, if they are missing. */
SLV_MUST_CHECK slv_status slv_gate_state_open(slv_gate_state *state, const char *folder,
                                              slv_error *err);
void slv_gate_state_clear(slv_gate_state *state);

/* Whether its files can be read, also while a gate has them. Changes nothing. */
SLV_MUST_CHECK slv_status slv_gate_state_check(const char *folder, slv_error *err);

#endif
