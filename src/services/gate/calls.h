/* The two methods that a gate relays. It serves no other: the cluster's above all. */
#ifndef SLV_SERVICES_GATE_CALLS_H
#define SLV_SERVICES_GATE_CALLS_H

#include "services/gate/parts.h"

/* For a server whose `user` is the gate. */
extern const slv_grpc_method slv_gate_methods[];

/* Whether an envelope has yet to get its reply. */
bool slv_gate_calls_are_busy(const slv_gate *gate);
void slv_gate_calls_abort(slv_gate *gate);

#endif
