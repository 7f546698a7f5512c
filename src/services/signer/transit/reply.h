/* The envelope that Vault puts around every answer of its Transit engine. */
#ifndef SLV_SERVICES_SIGNER_TRANSIT_REPLY_H
#define SLV_SERVICES_SIGNER_TRANSIT_REPLY_H

#include "services/signer/routes/call.h"

/* Takes over `data`, where NULL means that memory ran out. */
SLV_MUST_CHECK slv_status slv_transit_reply(slv_call *call, cJSON *data, slv_error *err);

/* Vault's Go client reads a 404 as "no such key", not as a failure, only if the body has "errors"
 * and nothing else. Programs rely on that to create a key on first use. Gives such an answer, and
 * true, when a client of Vault's has asked for a key that is not there. */
bool slv_transit_respond_absent(const slv_http_request *request, slv_refusal refusal,
                                const slv_error *cause, slv_http_response *response);

#endif
