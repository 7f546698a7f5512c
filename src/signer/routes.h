/* What the signer serves. A route runs once its token, its name and its JSON have been checked. */
#ifndef SLV_SIGNER_ROUTES_H
#define SLV_SIGNER_ROUTES_H

#include "signer/call.h"

typedef slv_status slv_route_handler(slv_call *call, slv_error *err);

/* route_seal.c */
slv_route_handler slv_route_seal;

/* route_drain.c */
slv_route_handler slv_route_drain;

/* route_sign.c */
slv_route_handler slv_route_sign;
slv_route_handler slv_route_verify;

/* route_keys.c */
slv_route_handler slv_route_create_key;
slv_route_handler slv_route_import_key;
slv_route_handler slv_route_rotate_key;
slv_route_handler slv_route_configure_key;
slv_route_handler slv_route_read_key;
slv_route_handler slv_route_list_keys;
slv_route_handler slv_route_store_enrolment;

/* route_stop.c */
slv_route_handler slv_route_stop;

/* route_revocations.c */
slv_route_handler slv_route_store_revocation;

/* route_issue.c */
slv_route_handler slv_route_issue;

/* route_checkpoint.c */
slv_route_handler slv_route_checkpoint;

/* route_tokens.c */
slv_route_handler slv_route_create_token;
slv_route_handler slv_route_list_tokens;
slv_route_handler slv_route_revoke_token;

#endif
