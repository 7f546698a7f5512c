/* The signer's keys and tokens, in one SQLite file. Any number of threads may use it at once.
 * A change is on the disk before its call returns. See keys.h and tokens.h.
 *
 * A row that was changed without the data key is SLV_E_VERIFY wherever it is read. */
#ifndef SLV_SERVICES_SIGNER_STORE_KEYSTORE_H
#define SLV_SERVICES_SIGNER_STORE_KEYSTORE_H

#include "base/bytes.h"

typedef struct slv_keystore slv_keystore;

/* An empty keystore in memory. */
SLV_MUST_CHECK slv_status slv_keystore_new(slv_keystore **store, slv_error *err);

/* Writes a keystore that is in memory to a new file with mode 0600, all or nothing. `secret` is the
 * passphrase, or the content of the key file, that will open it. */
SLV_MUST_CHECK slv_status slv_keystore_save(slv_keystore *store, const char *path, slv_view secret,
                                            slv_error *err);

/* SLV_E_UNAUTHENTICATED for the wrong secret; SLV_E_UNSUPPORTED for a later Selvage's file. */
SLV_MUST_CHECK slv_status slv_keystore_open(const char *path, slv_view secret, slv_keystore **store,
                                            slv_error *err);

/* Brings the file of an earlier release up to date, in one commit. That release cannot use it
 * afterwards. Until then only its tokens, its secret and its backup can be reached. */
SLV_MUST_CHECK slv_status slv_keystore_upgrade(slv_keystore *store, slv_error *err);

/* One commit: after a crash either the old secret opens it or the new one. The data key stays, so
 * other processes that have the file open carry on. */
SLV_MUST_CHECK slv_status slv_keystore_change_secret(slv_keystore *store, slv_view secret,
                                                     slv_error *err);

#define SLV_KEYSTORE_READERS_MAX 16

/* Opens connections for that many requests at once. Call it before other threads use the store. */
SLV_MUST_CHECK slv_status slv_keystore_add_readers(slv_keystore *store, size_t count,
                                                   slv_error *err);

/* Between these two, the calling thread's look-ups cost less and wait for no other thread's. Each
 * still sees every change made before it, by any process. They do not nest. */
void slv_keystore_begin_request(slv_keystore *store);
void slv_keystore_end_request(void);

void slv_keystore_close(slv_keystore *store);
SLV_DEFINE_AUTO(slv_keystore, slv_keystore_close)

#endif
