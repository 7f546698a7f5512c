/* Replacing a client key on the signer, on each of a command's channels. */
#ifndef SLV_CLI_ROTATION_H
#define SLV_CLI_ROTATION_H

#include "cli/desk.h"

typedef struct slv_rotation_plan {
    const char *name;
    int64_t expires_s;
    int64_t announce_ms; /* from the enrolment to the switch */
    int64_t drain_ms;    /* from the switch to the revocation */
} slv_rotation_plan;

SLV_MUST_CHECK slv_status slv_rotate_and_report(const slv_args *args, slv_desk *desk,
                                                const slv_rotation_plan *plan, slv_error *err);

#endif
