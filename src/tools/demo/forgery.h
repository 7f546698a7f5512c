/* What someone who can write to a peer's disk might do to its ledger. */
#ifndef SLV_TOOLS_DEMO_FORGERY_H
#define SLV_TOOLS_DEMO_FORGERY_H

#include "base/bytes.h"

typedef struct slv_forgery {
    const char *tx_id;
    slv_view old_text;
    slv_view new_text; /* of the same length */
} slv_forgery;

/* Copies the block files of one folder into another. With a forgery, the text is replaced in that
 * transaction's arguments and writes, and every hash that covers them is computed again. */
SLV_MUST_CHECK slv_status slv_ledger_copy(const char *from, const char *to,
                                          const slv_forgery *forgery, slv_error *err);

#endif
