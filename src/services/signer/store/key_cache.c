#include "services/signer/store/key_cache.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "services/signer/store/keys.h"

typedef struct label {
    char text[SLV_NAME_MAX_BYTES + sizeof("/-9223372036854775808")];
} label;

typedef struct slv_cached_key {
    label label;
    slv_key *key;
    atomic_uint holders; /* its leases, and the cache while it is in there */
    struct slv_cached_key *prev;
    struct slv_cached_key *next;
    UT_hash_handle hh;
} entry;

struct slv_key_cache {
    slv_keystore *store;
    size_t capacity;
    pthread_mutex_t lock;
    uint64_t loads;
    entry *by_label;
    entry *by_use; /* least recent first */
};

static void let_go(entry *held)
{
    if (held && --held->holders == 0) {
        slv_key_free(held->key);
        free(held);
    }
}
SLV_DEFINE_AUTO(entry, let_go)

slv_status slv_key_cache_new(slv_keystore *store, size_t capacity, slv_key_cache **cache,
                             slv_error *err)
{
    *cache = malloc(sizeof(**cache));
    if (!*cache) {
        return slv_fail_memory(err);
    }
    **cache = (slv_key_cache){store, capacity, .lock = PTHREAD_MUTEX_INITIALIZER};
    return SLV_OK;
}

static void evict_oldest(slv_key_cache *cache)
{
    entry *oldest = cache->by_use;
    DL_DELETE(cache->by_use, oldest);
    HASH_DEL(cache->by_label, oldest);
    let_go(oldest);
}

void slv_key_cache_free(slv_key_cache *cache)
{
    if (!cache) {
        return;
    }
    while (cache->by_label) {
        evict_oldest(cache);
    }
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static entry *find(const slv_key_cache *cache, const label *wanted)
{
    entry *found = NULL;
    HASH_FIND_STR(cache->by_label, wanted->text, found);
    return found;
}

static entry *take(slv_key_cache *cache, const label *wanted)
{
    pthread_mutex_lock(&cache->lock);
    entry *found = find(cache, wanted);
    if (found) {
        found->holders++;
        DL_DELETE(cache->by_use, found);
        DL_APPEND(cache->by_use, found);
    }
    pthread_mutex_unlock(&cache->lock);
    return found;
}

/* If another thread was first, or memory is out, `fresh` stays outside and serves one lease. */
static void offer(slv_key_cache *cache, entry *fresh)
{
    pthread_mutex_lock(&cache->lock);
    cache->loads++;
    if (!find(cache, &fresh->label)) {
        HASH_ADD_STR(cache->by_label, label.text, fresh);
    }
    if (fresh->hh.tbl) {
        fresh->holders++;
        DL_APPEND(cache->by_use, fresh);
    }
    if (HASH_COUNT(cache->by_label) > cache->capacity) {
        evict_oldest(cache);
    }
    pthread_mutex_unlock(&cache->lock);
}

/* Outside the lock: expanding a key takes about as long as a signature. */
static slv_status load(slv_key_cache *cache, const slv_key_info *info, int64_t version,
                       const label *wanted, entry **loaded, slv_error *err)
{
    SLV_AUTO(let_gop) entry *fresh = malloc(sizeof(*fresh));
    if (!fresh) {
        return slv_fail_memory(err);
    }
    *fresh = (entry){*wanted, .holders = 1};
    SLV_TRY(slv_keystore_load_private(cache->store, info, version, &fresh->key, err));
    offer(cache, fresh);
    *loaded = SLV_TAKE(fresh);
    return SLV_OK;
}

slv_status slv_key_cache_lease(slv_key_cache *cache, const slv_key_info *info, int64_t version,
                               slv_key_lease *lease, slv_error *err)
{
    label wanted;
    (void)snprintf(wanted.text, sizeof(wanted.text), "%s/%" PRId64, info->name.text, version);
    entry *found = take(cache, &wanted);
    if (!found) {
        SLV_TRY(load(cache, info, version, &wanted, &found, err));
    }
    *lease = (slv_key_lease){found->key, found};
    return SLV_OK;
}

void slv_key_lease_release(slv_key_lease *lease)
{
    let_go(lease->entry);
    *lease = (slv_key_lease){0};
}

slv_key_cache_stats slv_key_cache_count(slv_key_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    slv_key_cache_stats stats = {HASH_COUNT(cache->by_label), cache->loads};
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
