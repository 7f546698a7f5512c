/* What the signer serves. A route runs once its token, its name and its JSON have been checked. */
#ifndef SLV_SERVICES_SIGNER_ROUTES_ROUTES_H
#define SLV_SERVICES_SIGNER_ROUTES_ROUTES_H

#include "services/signer/routes/call.h"

typedef slv_status slv_route_handler(slv_call *call, slv_error *err);

/* seal.c */
slv_route_handler slv_route_seal;
slv_route_handler slv_route_seal_transaction;
slv_route_handler slv_route_seal_endorsement;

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

/* checkpoint.c */
slv_route_handler slv_route_checkpoint;

/* tokens.c */
slv_route_handler slv_route_create_token;
slv_route_handler slv_route_list_tokens;
slv_route_handler slv_route_revoke_token;

#endif
