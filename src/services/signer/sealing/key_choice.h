/* Which key makes a seal, and which of its versions. */
#ifndef SLV_SERVICES_SIGNER_SEALING_KEY_CHOICE_H
#define SLV_SERVICES_SIGNER_SEALING_KEY_CHOICE_H

#include "services/signer/sealing/key_standing.h"
#include "services/signer/sealing/sealing.h"

/* Gives the standing of a version that may make this seal, or refuses. */
SLV_MUST_CHECK slv_status slv_choose_version(slv_call *call, const slv_key_info *info,
                                             const slv_seal_job *job, slv_key_standing *standing,
                                             slv_error *err);

/* The same among all keys that the token may seal with, for a job that has a genesis hash. A later
 * version of the enrolment comes first, then a key that the signer was told of, then the newest
 * enrolment. It gives the call its name. */
SLV_MUST_CHECK slv_status slv_choose_key(slv_call *call, const slv_seal_job *job,
                                         slv_key_info *info, slv_key_standing *standing,
                                         slv_error *err);

#endif
