/* The names of keys and tokens. They go into paths and logs as they are, so they are kept plain. */
#ifndef SLV_CLIENT_SIGNER_NAME_H
#define SLV_CLIENT_SIGNER_NAME_H

#include "base/bytes.h"

#define SLV_NAME_MAX_BYTES 128

/* Every token starts with this and no name does, so a token in a name's place is never logged. */
#define SLV_TOKEN_PREFIX "slvt_"

typedef struct slv_name {
    char text[SLV_NAME_MAX_BYTES + 1];
} slv_name;

/* A letter, a digit or '_', then more of those or of "-.@". Anything else is SLV_E_USAGE. */
SLV_MUST_CHECK slv_status slv_name_parse(slv_view text, slv_name *name, slv_error *err);

#endif
