/* The mark on a keystore that came from a backup, and so may lack revocations. It stays until a
 * signer has caught up with the ledgers that it follows. */
#ifndef SLV_SIGNER_STORED_FLAGS_H
#define SLV_SIGNER_STORED_FLAGS_H

#include "signer/keystore.h"

SLV_MUST_CHECK slv_status slv_keystore_is_restored(slv_keystore *store, bool *restored,
                                                   slv_error *err);
SLV_MUST_CHECK slv_status slv_keystore_mark_restored(slv_keystore *store, slv_error *err);
SLV_MUST_CHECK slv_status slv_keystore_unmark_restored(slv_keystore *store, slv_error *err);

#endif
