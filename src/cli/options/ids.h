/* The id of a transaction or of a key, as someone pasted it. */
#ifndef SLV_CLI_OPTIONS_IDS_H
#define SLV_CLI_OPTIONS_IDS_H

#include "base/encoding.h"

/* Gives it in lower case, the only one that Fabric knows. `kind` names it in SLV_E_USAGE. */
SLV_MUST_CHECK slv_status slv_read_id(const char *given, const char *kind, size_t size,
                                      slv_hex_string *id, slv_error *err);
SLV_MUST_CHECK slv_status slv_read_tx_id(const char *given, slv_hex_string *id, slv_error *err);

#endif
