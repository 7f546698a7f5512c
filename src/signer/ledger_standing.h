/* What the ledgers add to what the signer was told about a version of a key. */
#ifndef SLV_SIGNER_LEDGER_STANDING_H
#define SLV_SIGNER_LEDGER_STANDING_H

#include "signer/key_standing.h"

/* Brings all of `standing` but its state up to date with the ledger of that channel, and sets
 * `revoked` if any ledger revokes the version. `msp_id` is the key's organisation, or empty if the
 * signer was never told: another organisation's records about the same key say nothing of ours. */
SLV_MUST_CHECK slv_status slv_ledgers_amend(const slv_ledgers *ledgers, slv_role role,
                                            slv_view msp_id, slv_view genesis,
                                            slv_key_standing *standing, bool *revoked,
                                            slv_error *err);

#endif
