/* The keys in a keystore. A version, once stored, never changes and is never removed. */
#ifndef SLV_SERVICES_SIGNER_STORE_KEYS_H
#define SLV_SERVICES_SIGNER_STORE_KEYS_H

#include "services/signer/store/key_info.h"
#include "services/signer/store/keystore.h"

#define SLV_KEY_VERSIONS_MAX 10000

/* Stores a private key as version 1 of a new name. Takes the name, the role, the mode and
 * `imported` from `info`, and fills in the rest. SLV_E_EXISTS when the name is taken, and when the
 * key is there under another name, since it could then have two roles. */
SLV_MUST_CHECK slv_status slv_keystore_add_key(slv_keystore *store, slv_key_info *info,
                                               const slv_key *key, slv_error *err);

/* Adds a new version, and gives the key as it is then. A key with a role keeps its
 * `sealing_version` until a later version is enrolled: what an unenrolled version signed, nobody
 * would accept. SLV_E_NOT_FOUND when no key has that name; SLV_E_LIMIT beyond the last version. */
SLV_MUST_CHECK slv_status slv_keystore_rotate_key(slv_keystore *store, const slv_name *name,
                                                  slv_key_info *info, slv_error *err);

/* Gives the key as it is then. SLV_E_NOT_FOUND when no key has that name. */
SLV_MUST_CHECK slv_status slv_keystore_set_seal_mode(slv_keystore *store, const slv_name *name,
                                                     slv_seal_setting mode, slv_key_info *info,
                                                     slv_error *err);

/* Writes back an `info` that was read in the same transaction. */
SLV_MUST_CHECK slv_status slv_keystore_update_key(slv_keystore *store, const slv_key_info *info,
                                                  slv_error *err);

/* SLV_E_NOT_FOUND when no key has that name. */
SLV_MUST_CHECK slv_status slv_keystore_find_key(slv_keystore *store, const slv_name *name,
                                                slv_key_info *info, slv_error *err);

/* The key that has a version with this id. SLV_E_NOT_FOUND, with nothing in `err`, if none has. */
SLV_MUST_CHECK slv_status slv_keystore_find_key_by_id(slv_keystore *store, slv_view key_id,
                                                      slv_key_info *info, int64_t *version,
                                                      slv_error *err);

typedef slv_status slv_key_visitor(void *context, const slv_key_info *info, slv_error *err);
/* In the order of their names. */
SLV_MUST_CHECK slv_status slv_keystore_each_key(slv_keystore *store, slv_key_visitor *visit,
                                                void *context, slv_error *err);

/* The public side of one version. Start from {0}. */
typedef struct slv_key_version {
    int64_t created_s;
    uint8_t id[SLV_KEY_ID_BYTES];
    slv_writer public_der;
} slv_key_version;

void slv_key_version_clear(slv_key_version *version);

SLV_MUST_CHECK slv_status slv_keystore_read_version(slv_keystore *store, const slv_key_info *info,
                                                    int64_t number, slv_key_version *version,
                                                    slv_error *err);
SLV_MUST_CHECK slv_status slv_keystore_read_key_id(slv_keystore *store, const slv_key_info *info,
                                                   int64_t number, uint8_t id[SLV_KEY_ID_BYTES],
                                                   slv_error *err);
/* Decrypts and expands a version. The caller frees it. */
SLV_MUST_CHECK slv_status slv_keystore_load_private(slv_keystore *store, const slv_key_info *info,
                                                    int64_t number, slv_key **key, slv_error *err);

#endif
