/* The demo: seal transactions, see the guard refuse others, prove the sealed ones from the ledger,
 * then forge one and be caught. */
#ifndef SLV_TOOLS_DEMO_STORY_H
#define SLV_TOOLS_DEMO_STORY_H

#include <signal.h>

#include "tools/demo/deployment.h"

typedef struct slv_story_config {
    const char *dir;               /* NULL for a temporary folder */
    const char *profile;           /* of a user on real Fabric; NULL for the sandbox */
    const char *ledger;            /* with a profile: the folder of that peer's block files */
    slv_guard_addresses addresses; /* with a profile */
    uint64_t transactions;
    const char *mode;
    const volatile sig_atomic_t *interrupted; /* once set, the story cleans up and ends */
    void (*say)(const char *format, ...) SLV_PRINTF(1, 2); /* prints one line */
} slv_story_config;

/* Every claim that it makes is checked: one that does not hold is SLV_E_VERIFY. */
SLV_MUST_CHECK slv_status slv_story_tell(const slv_story_config *config, slv_error *err);

#endif
