/* Sealing with a stored key: whether it may, and then the seal. */
#ifndef SLV_SERVICES_SIGNER_SEALING_SEALING_H
#define SLV_SERVICES_SIGNER_SEALING_SEALING_H

#include "evidence/formats/seal.h"
#include "services/signer/routes/call.h"

/* Refuses a setting that needs roll-ups, if this signer posts none. */
SLV_MUST_CHECK slv_status slv_signer_check_setting(slv_call *call, slv_seal_setting setting,
                                                   slv_error *err);

typedef struct slv_seal_order {
    slv_seal_setting setting;
    slv_sealing
        how; /* the key is filled in, and so is the mode if the setting leads to a roll-up */
    slv_seal_choice choice;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
} slv_seal_order;

/* Appends the sealed proposal to `sealed`, and fills in the order's choice and digest. If the
 * choice has a lane, the seal may leave the signer only once the digest is stored there. */
SLV_MUST_CHECK slv_status slv_signer_seal(slv_call *call, const slv_key_info *info,
                                          const slv_proposed *proposed, slv_seal_order *order,
                                          slv_writer *sealed, slv_error *err);

#endif
