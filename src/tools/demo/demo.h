/* The demo's two stories. Every claim that they make is checked, and one that does not hold is
 * SLV_E_VERIFY. */
#ifndef SLV_TOOLS_DEMO_DEMO_H
#define SLV_TOOLS_DEMO_DEMO_H

#include <signal.h>

#include "base/error.h"

typedef struct slv_demo_config {
    const char *dir; /* NULL for a temporary folder */
    uint64_t transactions;
    const char *mode;
    const volatile sig_atomic_t *interrupted; /* once set, the story cleans up and ends */
    void (*say)(const char *format, ...) SLV_PRINTF(1, 2); /* prints one line */
} slv_demo_config;

/* A running reference network. */
typedef struct slv_gate_story_network {
    const char *dir;
    const char *launcher;
} slv_gate_story_network;

/* An unchanged client commits, a forger is refused, he goes around the gate, and the audit names
 * him. `network` is NULL for the sandbox. */
SLV_MUST_CHECK slv_status slv_gate_story_tell(const slv_demo_config *config,
                                              const slv_gate_story_network *network,
                                              slv_error *err);

/* Any network that runs `asset` and the registry. */
typedef struct slv_guard_story_network {
    const char *profile;
    const char *ledger; /* the folder of that peer's block files */
    const char *listen; /* these three are as in the guard's configuration */
    const char *upstream;
    const char *package_id;
} slv_guard_story_network;

/* A client seals its requests, the guard refuses others, and the audit catches a ledger that was
 * altered. `network` is NULL for the sandbox. */
SLV_MUST_CHECK slv_status slv_guard_story_tell(const slv_demo_config *config,
                                               const slv_guard_story_network *network,
                                               slv_error *err);

#endif
