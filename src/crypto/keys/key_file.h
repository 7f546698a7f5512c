/* Keys in files. Every error names the path. */
#ifndef SLV_CRYPTO_KEYS_KEY_FILE_H
#define SLV_CRYPTO_KEYS_KEY_FILE_H

#include "crypto/keys/key.h"

/* Reads whatever slv_key_decode does, from a file or from standard input for "-". Warns when other
 * users can read a private key. */
SLV_MUST_CHECK slv_status slv_key_file_read(const char *path, slv_view passphrase, slv_key **key,
                                            slv_error *err);

/* Writes a private key as PEM with mode 0600. SLV_E_EXISTS rather than overwrite a file. */
SLV_MUST_CHECK slv_status slv_key_file_create(const char *path, const slv_key *key, slv_error *err);
/* The same, encrypted unless `passphrase` is empty. */
SLV_MUST_CHECK slv_status slv_key_file_create_encrypted(const char *path, const slv_key *key,
                                                        slv_view passphrase, slv_error *err);

#endif
