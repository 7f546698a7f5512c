/* From an envelope's bytes to the gate's decision: at once, or on the worker's thread. */
#ifndef SLV_SERVICES_GATE_JUDGING_H
#define SLV_SERVICES_GATE_JUDGING_H

#include "services/gate/parts.h"

/* An envelope, and what the gate makes of it. */
typedef struct slv_gate_judged {
    slv_view bytes;
    slv_submitted read;
    slv_gate_channel *channel; /* NULL if it is malformed, or for an unknown one */
    slv_gate_decision decision;
} slv_gate_judged;

void slv_gate_judge(const slv_gate *gate, slv_view bytes, slv_gate_judged *envelope);

typedef struct slv_gate_judging slv_gate_judging;
/* On the loop's thread. The judging is freed when it returns, and may not be cancelled by then. */
typedef void slv_gate_judging_done(slv_gate_judged *envelope, void *user);

/* The same on the worker's thread. `bytes` last until `done`, or until it is cancelled. */
SLV_MUST_CHECK slv_status slv_gate_judging_start(slv_gate *gate, slv_view bytes,
                                                 slv_gate_judging_done *done, void *user,
                                                 slv_gate_judging **judging, slv_error *err);
/* `done` does not follow. It takes over `owner`, of the bytes, if the worker is still reading them.
 * Accepts NULL. */
void slv_gate_judging_cancel(slv_gate_judging *judging, slv_writer *owner);

#endif
