/* The most recently used private keys, decrypted and expanded. Safe for any number of threads.
 *
 * A version never changes, so an entry is never stale. What can change, such as tokens and
 * enrolments, is read from the keystore for each request. */
#ifndef SLV_SERVICES_SIGNER_STORE_KEY_CACHE_H
#define SLV_SERVICES_SIGNER_STORE_KEY_CACHE_H

#include "services/signer/store/key_info.h"
#include "services/signer/store/keystore.h"

typedef struct slv_key_cache slv_key_cache;

/* Keeps its key alive, in the cache or out of it, until it is released. Start from {0}. */
typedef struct slv_key_lease {
    const slv_key *key;
    struct slv_cached_key *entry;
} slv_key_lease;

/* `store` outlives the cache. `capacity` counts keys, and is at least 1. */
SLV_MUST_CHECK slv_status slv_key_cache_new(slv_keystore *store, size_t capacity,
                                            slv_key_cache **cache, slv_error *err);
void slv_key_cache_free(slv_key_cache *cache);

SLV_MUST_CHECK slv_status slv_key_cache_lease(slv_key_cache *cache, const slv_key_info *info,
                                              int64_t version, slv_key_lease *lease,
                                              slv_error *err);
void slv_key_lease_release(slv_key_lease *lease);

typedef struct slv_key_cache_stats {
    size_t held;
    uint64_t loads; /* since it was made */
} slv_key_cache_stats;

slv_key_cache_stats slv_key_cache_count(slv_key_cache *cache);

#endif
