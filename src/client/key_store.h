/* The key records that have been accepted, and how far each ledger has been read, in SQLite. */
#ifndef SLV_CLIENT_KEY_STORE_H
#define SLV_CLIENT_KEY_STORE_H

#include "base/bytes.h"

typedef struct slv_key_store slv_key_store;

/* Creates the file if it is not there. For NULL the store is in memory. Channels, threads and
 * processes may share one. */
SLV_MUST_CHECK slv_status slv_key_store_open(const char *path, slv_key_store **store,
                                             slv_error *err);
void slv_key_store_close(slv_key_store *store);
SLV_DEFINE_AUTO(slv_key_store, slv_key_store_close)

#endif
