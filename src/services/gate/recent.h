/* A set of names, in bounded memory: each turn forgets what came before the last. */
#ifndef SLV_SERVICES_GATE_RECENT_H
#define SLV_SERVICES_GATE_RECENT_H

#include "base/table.h"

typedef struct slv_gate_name {
    uint8_t bytes[32];
} slv_gate_name;

#define SLV_GATE_RECENT_MAX (1 << 18) /* names, after which it turns by itself: 12 MiB */

/* Start from {0}. For one thread at a time. */
typedef struct slv_gate_recent {
    slv_table newer, older;
} slv_gate_recent;

bool slv_gate_recent_has(const slv_gate_recent *recent, const slv_gate_name *name);
SLV_MUST_CHECK slv_status slv_gate_recent_add(slv_gate_recent *recent, const slv_gate_name *name,
                                              slv_error *err);
void slv_gate_recent_turn(slv_gate_recent *recent);
void slv_gate_recent_clear(slv_gate_recent *recent);

#endif
