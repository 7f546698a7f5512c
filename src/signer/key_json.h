/* A key as Vault's Transit engine describes one, with its role, seal mode and enrolments added. */
#ifndef SLV_SIGNER_KEY_JSON_H
#define SLV_SIGNER_KEY_JSON_H

#include "base/json.h"
#include "signer/stored_keys.h"

/* Without its versions. A new reference, or NULL when memory is out. */
json_t *slv_key_info_json(const slv_key_info *info);

/* With them, under "keys". The caller releases it. */
SLV_MUST_CHECK slv_status slv_key_describe(slv_keystore *store, const slv_key_info *info,
                                           json_t **description, slv_error *err);

#endif
