/* A command's view of one channel's keys. It is kept in the user's cache folder, and in memory
 * whenever that file does not serve. */
#ifndef SLV_ENROL_CACHED_VIEW_H
#define SLV_ENROL_CACHED_VIEW_H

#include "client/key_view.h"

typedef struct slv_cached_view slv_cached_view;

/* Touches neither the peer nor the folder yet. What `connection` and `trust` lead to outlives the
 * cache. */
SLV_MUST_CHECK slv_status slv_cached_view_new(const slv_connection *connection,
                                              const slv_trust *trust, bool in_memory,
                                              slv_cached_view **cache, slv_error *err);
void slv_cached_view_free(slv_cached_view *cache);

/* Some keys and all issuers, as any reader would judge them. Start from {0}, and clear it before
 * the cache is read again. */
typedef struct slv_known_keys {
    slv_key_view *view;
    slv_keyring *keyring; /* the caller may add to it */
    uint64_t height;
} slv_known_keys;

void slv_known_keys_clear(slv_known_keys *known);

/* Catches up with the peer first. Unless `limit_ms` is 0, SLV_E_TIMEOUT if that takes longer. */
SLV_MUST_CHECK slv_status slv_cached_view_read(slv_cached_view *cache, const slv_view *key_ids,
                                               size_t count, int64_t limit_ms,
                                               slv_known_keys *known, slv_error *err);

/* Catches up, and then as slv_key_store_list_keys. */
SLV_MUST_CHECK slv_status slv_cached_view_list_keys(slv_cached_view *cache, const char *msp_id,
                                                    slv_writer *key_ids, slv_error *err);

/* These ask no peer, and give what earlier commands left in the file. `known` has no view, and its
 * height is 0 if there is nothing. */
SLV_MUST_CHECK slv_status slv_cached_view_recall(slv_cached_view *cache, slv_view key_id,
                                                 slv_known_keys *known, slv_error *err);
SLV_MUST_CHECK slv_status slv_cached_view_configuration(slv_cached_view *cache,
                                                        slv_writer *envelope, slv_error *err);

#endif
