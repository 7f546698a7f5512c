/* Where each signing log stood when it last reached the disk. A log may be ahead of its head here,
 * and is never behind it. Signers that share a keystore each have their own log, and so their own
 * row. */
#ifndef SLV_SERVICES_SIGNER_STORE_LOG_HEADS_H
#define SLV_SERVICES_SIGNER_STORE_LOG_HEADS_H

#include "services/signer/log/line.h"
#include "services/signer/store/keystore.h"

typedef struct slv_kept_head {
    slv_log_head head; /* its number is 0 when the keystore has none for that log */
    bool is_last;      /* the signer stopped in good order, so no line followed */
} slv_kept_head;

/* Appends the name that a log has in a keystore: its file's, if the two are in one folder, so that
 * they can move together; otherwise its absolute path. The log itself need not exist. */
SLV_MUST_CHECK slv_status slv_write_log_name(slv_writer *name, const char *keystore_path,
                                             const char *log_path, slv_error *err);

SLV_MUST_CHECK slv_status slv_keystore_get_log_head(slv_keystore *store, const char *name,
                                                    slv_kept_head *kept, slv_error *err);
/* The same without the keystore's secret, and so without a check of the row's tag. */
SLV_MUST_CHECK slv_status slv_keystore_peek_log_head(const char *keystore_path, const char *name,
                                                     slv_kept_head *kept, slv_error *err);

SLV_MUST_CHECK slv_status slv_keystore_put_log_head(slv_keystore *store, const char *name,
                                                    const slv_kept_head *kept, slv_error *err);

/* For a restored keystore, which may be a replica's, with a log of its own under the same name. */
SLV_MUST_CHECK slv_status slv_keystore_forget_log_heads(slv_keystore *store, slv_error *err);

#endif
