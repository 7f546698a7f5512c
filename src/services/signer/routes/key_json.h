/* A key as Vault's Transit engine describes one, with its role, seal mode and enrolments added. */
#ifndef SLV_SERVICES_SIGNER_ROUTES_KEY_JSON_H
#define SLV_SERVICES_SIGNER_ROUTES_KEY_JSON_H

#include "base/json.h"
#include "services/signer/sealing/key_standing.h"

/* Without its versions and channels, for a list. The caller releases it. */
SLV_MUST_CHECK slv_status slv_key_summarise(slv_key_sources sources, const slv_key_info *info,
                                            cJSON **summary, slv_error *err);

/* With them, under "keys" and "channels". The caller releases it. */
SLV_MUST_CHECK slv_status slv_key_describe(slv_key_sources sources, const slv_key_info *info,
                                           cJSON **description, slv_error *err);

#endif
