/* What recent look-ups in the keystore found, so that a request need not read and authenticate the
 * same rows again. An answer holds only for the generation of the keystore in which it was read:
 * any commit, by any process, outdates them all. Safe for any number of threads. */
#ifndef SLV_SERVICES_SIGNER_STORE_ROW_CACHE_H
#define SLV_SERVICES_SIGNER_STORE_ROW_CACHE_H

#include "base/database.h"

/* At most 48 MiB together. A larger row is read each time. */
#define SLV_ROW_CACHE_SLOTS     6144
#define SLV_ROW_CACHE_ROW_BYTES 8192

typedef struct slv_row_cache slv_row_cache;

SLV_MUST_CHECK slv_status slv_row_cache_new(slv_row_cache **cache, slv_error *err);
void slv_row_cache_free(slv_row_cache *cache);

/* Runs `query` against the database, and visits the rows that pass their check. */
typedef slv_status slv_row_source(void *context, slv_query query, slv_error *err);

/* Visits the rows that answer `query`: from the cache, or else from `source`. SLV_E_NOT_FOUND,
 * with nothing in `err`, when there is none. Read `generation` before the call. `cache` may be
 * NULL. */
SLV_MUST_CHECK slv_status slv_row_cache_find(slv_row_cache *cache, uint64_t generation,
                                             slv_query query, slv_row_source *source, void *context,
                                             slv_error *err);

#endif
