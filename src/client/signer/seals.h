/* What client.c and seals.c share. client.h declares the calls for seals. */
#ifndef SLV_CLIENT_SIGNER_SEALS_H
#define SLV_CLIENT_SIGNER_SEALS_H

#include "client/signer/client.h"

#define SLV_NOT_A_SIGNER_HINT "check that the address is that of a Selvage signer"

SLV_MUST_CHECK slv_status slv_signer_need_text(const cJSON *object, const char *field,
                                               slv_view *text, slv_error *err);

/* Appends what the reply holds to `asked->out`, if it is what was asked for. */
SLV_MUST_CHECK slv_status slv_asked_seal_read(const slv_asked_seal *asked, const cJSON *reply,
                                              slv_error *err);

#endif
