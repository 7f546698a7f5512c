/* What a transaction says of itself, for a report. Nothing here is checked. */
#ifndef SLV_AUDIT_STATISTICS_TX_DETAILS_H
#define SLV_AUDIT_STATISTICS_TX_DETAILS_H

#include "audit/observer.h"
#include "evidence/formats/envelope_seal.h"

/* Borrows from the envelope. Whatever cannot be read is left zeroed. */
typedef struct slv_tx_details {
    bool readable; /* as far as the header */
    slv_header header;
    slv_view function;
    slv_seal seal;          /* the creator's */
    size_t signature_bytes; /* in all of its seals */
} slv_tx_details;

slv_tx_details slv_tx_details_of(slv_view envelope);

/* The same, with the seal that the rules ask of it. A configuration that they cover has the
 * id, the submitter and the seal of its update. */
slv_tx_details slv_tx_details_as_judged(const slv_audited *audited);

#endif
