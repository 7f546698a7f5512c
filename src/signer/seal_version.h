/* Which version of a key seals a proposal. Enrolments go by a channel's genesis hash, and a
 * proposal has only its name. */
#ifndef SLV_SIGNER_SEAL_VERSION_H
#define SLV_SIGNER_SEAL_VERSION_H

#include "signer/call_key.h"

/* Gives the standing of a version that may seal for this creator on this channel, or refuses. */
SLV_MUST_CHECK slv_status slv_signer_choose_version(slv_call *call, const slv_key_info *info,
                                                    const slv_header *header,
                                                    slv_key_standing *standing, slv_error *err);

#endif
