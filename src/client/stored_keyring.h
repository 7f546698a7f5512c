/* A keyring that is filled from the store one key at a time, so that neither its memory nor the
 * time to start depends on how many keys the channel has. For one thread at a time. */
#ifndef SLV_CLIENT_STORED_KEYRING_H
#define SLV_CLIENT_STORED_KEYRING_H

#include "base/table.h"
#include "client/key_store.h"
#include "evidence/keys/keyring.h"

/* Set the first two or three members, and zero the rest. */
typedef struct slv_stored_keyring {
    slv_key_store *store;
    const slv_trust *trust;
    /* With the greatest height that was ever seen here, a revocation outlasts its block. */
    uint64_t seen_height;
    slv_keyring *keyring; /* NULL until the first load */
    slv_table loaded;     /* key ids */
} slv_stored_keyring;

/* Forgets what was loaded. It can be used again. */
void slv_stored_keyring_clear(slv_stored_keyring *keys);

/* Whether it is time to clear it. */
bool slv_stored_keyring_is_full(const slv_stored_keyring *keys);

/* Loads the issuers, and the key if `key_id` is one. Only blocks below `height` count. */
SLV_MUST_CHECK slv_status slv_stored_keyring_load(slv_stored_keyring *keys, slv_view key_id,
                                                  uint64_t height, slv_error *err);

/* The block in which a keyring is to take the record. */
uint64_t slv_stored_keyring_block_of(const slv_stored_keyring *keys,
                                     const slv_stored_record *record, uint64_t height);

#endif
