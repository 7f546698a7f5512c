/* The peer's verdict on the transactions of a block. */
#ifndef SLV_SANDBOX_VALIDATE_H
#define SLV_SANDBOX_VALIDATE_H

#include "sandbox/ledger.h"

/* Gives a code for each of the envelopes, which an orderer has admitted, as the ledger's next
 * block. The ledger is left as it was. */
SLV_MUST_CHECK slv_status slv_validate_block(slv_ledger *ledger, const slv_identity *endorser,
                                             const slv_view *envelopes, size_t count,
                                             uint8_t *codes, slv_error *err);

#endif
