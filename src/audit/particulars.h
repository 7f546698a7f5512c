/* What a transaction says of itself, for a report. Nothing here is checked. */
#ifndef SLV_AUDIT_PARTICULARS_H
#define SLV_AUDIT_PARTICULARS_H

#include "evidence/seal.h"

/* Borrows from the envelope. Whatever cannot be read is left zeroed. */
typedef struct slv_particulars {
    bool readable; /* as far as the header */
    slv_header header;
    slv_view function;
    slv_seal seal;
} slv_particulars;

slv_particulars slv_particulars_of(slv_view envelope);

#endif
