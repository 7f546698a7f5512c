/* A backup: one line that names the format, a keystore's file as it was at one moment, and a tag
 * over both under the data key. The tags of rows alone would not show that a row is missing. */
#ifndef SLV_SERVICES_SIGNER_STORE_BACKUP_H
#define SLV_SERVICES_SIGNER_STORE_BACKUP_H

#include "services/signer/store/keystore.h"

typedef struct slv_backup_summary {
    int64_t keys;
    int64_t versions;
    int64_t tokens;
} slv_backup_summary;

/* Both check everything first, and then make a new file with mode 0600, all or nothing. Neither
 * overwrites one. Damage is SLV_E_VERIFY. A backup holds up no writer of the keystore. */
SLV_MUST_CHECK slv_status slv_backup_make(slv_keystore *store, const char *backup_path,
                                          slv_backup_summary *summary, slv_error *err);
/* `secret` is the one that opened the keystore when the backup was made. */
SLV_MUST_CHECK slv_status slv_backup_restore(const char *backup_path, slv_view secret,
                                             const char *keystore_path, slv_backup_summary *summary,
                                             slv_error *err);

#endif
