/* Puts stripped signatures on disk without holding the loop up. Those that arrive during one commit
 * share the next. */
#ifndef SLV_SERVICES_GATE_KEEPER_H
#define SLV_SERVICES_GATE_KEEPER_H

#include "net/loop.h"
#include "services/gate/signatures.h"

typedef struct slv_gate_keeper slv_gate_keeper;

/* Make it with calloc, and set the first five members. The keeper frees it after `done`. */
typedef struct slv_gate_keeping {
    slv_writer records; /* these three as for slv_gate_signatures_add */
    bool are_verified;
    uint64_t block;
    void (*done)(const slv_error *failure, void *user); /* on the loop; set it to NULL to abandon */
    void *user;

    slv_error failure;
    struct slv_gate_keeping *prev, *next;
} slv_gate_keeping;

void slv_gate_keeping_free(slv_gate_keeping *keeping);
SLV_DEFINE_AUTO(slv_gate_keeping, slv_gate_keeping_free)

SLV_MUST_CHECK slv_status slv_gate_keeper_new(slv_loop *loop, slv_gate_signatures *signatures,
                                              slv_gate_keeper **keeper, slv_error *err);
/* No `done` follows. */
void slv_gate_keeper_free(slv_gate_keeper *keeper);

void slv_gate_keeper_add(slv_gate_keeper *keeper, slv_gate_keeping *keeping);

#endif
