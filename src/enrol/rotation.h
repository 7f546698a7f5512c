/* Replacing a client's or an endorser's key on the signer, on each of a command's channels. */
#ifndef SLV_ENROL_ROTATION_H
#define SLV_ENROL_ROTATION_H

#include "enrol/job.h"

typedef struct slv_rotation_plan {
    const char *name;
    int64_t expires_s;
    int64_t announce_ms; /* from the enrolment to the switch */
    int64_t drain_ms;    /* from the switch to the revocation */
} slv_rotation_plan;

/* The caller clears `rotated`, which is the key as the signer last described it. Each channel's
 * list then holds the revocations of older versions. */
SLV_MUST_CHECK slv_status slv_rotate(slv_key_job *job, const slv_rotation_plan *plan,
                                     slv_held_key *rotated, slv_error *err);

#endif
