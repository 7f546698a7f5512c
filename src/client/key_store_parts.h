/* The inside of a store of keys, for its own files. */
#ifndef SLV_CLIENT_KEY_STORE_PARTS_H
#define SLV_CLIENT_KEY_STORE_PARTS_H

#include "base/database.h"
#include "client/key_store.h"

/* A file has two connections, so that no lookup waits for a write. Memory has one. */
struct slv_key_store {
    slv_database *writer;
    slv_database *reader;
};

/* As slv_key_store_add. An empty `registry` stands for any. */
SLV_MUST_CHECK slv_status slv_key_store_insert(slv_key_store *store, slv_view genesis,
                                               const char *registry,
                                               const slv_stored_record *record, slv_error *err);

#endif
