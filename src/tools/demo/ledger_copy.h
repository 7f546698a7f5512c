/* A copy of a peer's ledger: a true one, or what someone who can write to its disk might make. */
#ifndef SLV_TOOLS_DEMO_LEDGER_COPY_H
#define SLV_TOOLS_DEMO_LEDGER_COPY_H

#include "base/bytes.h"

typedef struct slv_tampering {
    const char *tx_id;
    slv_view old_text;
    slv_view new_text; /* of the same length */
} slv_tampering;

/* Copies the block files of one folder into another. With `tampering`, the text is replaced in that
 * transaction's arguments and writes, and every hash that covers them is computed again. */
SLV_MUST_CHECK slv_status slv_ledger_copy(const char *from, const char *to,
                                          const slv_tampering *tampering, slv_error *err);

#endif
