/* Sealing with a stored key: whether it may, and then the seal. */
#ifndef SLV_SIGNER_SEALING_H
#define SLV_SIGNER_SEALING_H

#include "evidence/seal.h"
#include "signer/call.h"

/* Refuses a setting that would need roll-ups, which nothing posts. */
SLV_MUST_CHECK slv_status slv_signer_check_setting(slv_call *call, slv_seal_setting setting,
                                                   slv_error *err);

/* Appends the sealed proposal to `sealed`. `how.key` is ignored: the key is the one of `info`. */
SLV_MUST_CHECK slv_status slv_signer_seal(slv_call *call, const slv_key_info *info,
                                          const slv_proposed *proposed, slv_sealing how,
                                          slv_writer *sealed, slv_error *err);

#endif
