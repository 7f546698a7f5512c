/* Marks on a keystore, about where it came from. */
#ifndef SLV_SERVICES_SIGNER_STORE_FLAGS_H
#define SLV_SERVICES_SIGNER_STORE_FLAGS_H

#include "services/signer/store/keystore.h"

/* It came from a backup, and so may lack revocations. The mark stays until a signer has caught up
 * with the ledgers that it follows. */
SLV_MUST_CHECK slv_status slv_keystore_is_restored(slv_keystore *store, bool *restored,
                                                   slv_error *err);
SLV_MUST_CHECK slv_status slv_keystore_mark_restored(slv_keystore *store, slv_error *err);
SLV_MUST_CHECK slv_status slv_keystore_unmark_restored(slv_keystore *store, slv_error *err);

/* It was of version 1, whose signers stored roll-ups without a tag. */
SLV_MUST_CHECK slv_status slv_keystore_mark_upgraded(slv_keystore *store, slv_error *err);
/* Whether it was, and the journal at this path has not been given its tags since. */
SLV_MUST_CHECK slv_status slv_keystore_owes_tags(slv_keystore *store, const char *journal,
                                                 bool *owes, slv_error *err);
SLV_MUST_CHECK slv_status slv_keystore_mark_tagged(slv_keystore *store, const char *journal,
                                                   slv_error *err);

#endif
