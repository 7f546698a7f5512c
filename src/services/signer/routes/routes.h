/* What the signer serves. A route runs once its token, its name and its JSON have been checked. */
#ifndef SLV_SERVICES_SIGNER_ROUTES_ROUTES_H
#define SLV_SERVICES_SIGNER_ROUTES_ROUTES_H

#include "base/json.h"
#include "services/signer/routes/call.h"
#include "services/signer/sealing/key_standing.h"

typedef slv_status slv_route_handler(slv_call *call, slv_error *err);

/* seal.c */
slv_route_handler slv_route_seal;
slv_route_handler slv_route_seal_transaction;
slv_route_handler slv_route_seal_endorsement;
slv_route_handler slv_route_seal_configuration;

/* drain.c */
slv_route_handler slv_route_drain;

/* sign.c */
slv_route_handler slv_route_sign;
slv_route_handler slv_route_verify;

/* keys.c */
slv_route_handler slv_route_create_key;
slv_route_handler slv_route_import_key;
slv_route_handler slv_route_rotate_key;
slv_route_handler slv_route_configure_key;
slv_route_handler slv_route_read_key;
slv_route_handler slv_route_list_keys;
slv_route_handler slv_route_store_enrolment;

/* revocations.c */
slv_route_handler slv_route_stop;
slv_route_handler slv_route_store_revocation;

/* issue.c */
slv_route_handler slv_route_issue;
slv_route_handler slv_route_checkpoint;

/* tokens.c */
slv_route_handler slv_route_create_token;
slv_route_handler slv_route_list_tokens;
slv_route_handler slv_route_revoke_token;

/* key_json.c: a key as Vault's Transit engine describes one, with its role, seal mode and
 * enrolments added. */

/* Without its versions and channels, for a list. The caller releases it. */
SLV_MUST_CHECK slv_status slv_key_summarise(slv_key_sources sources, const slv_key_info *info,
                                            cJSON **summary, slv_error *err);

/* With them, under "keys" and "channels". The caller releases it. */
SLV_MUST_CHECK slv_status slv_key_describe(slv_key_sources sources, const slv_key_info *info,
                                           cJSON **description, slv_error *err);

#endif
