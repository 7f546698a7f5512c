/* The records that one transaction offers to the registry. */
#ifndef SLV_EVIDENCE_FORMATS_POSTING_H
#define SLV_EVIDENCE_FORMATS_POSTING_H

#include "fabric/transaction.h"

/* Borrows from the envelope. */
typedef struct slv_posting {
    slv_view tx_id;
    slv_pb_list items;
    bool from_writes;
} slv_posting;

/* They are the arguments of a `put`. Another chaincode can call `put` too, and then they show only
 * as writes to the registry's state. An envelope that cannot be read offers none. */
slv_posting slv_posting_of(slv_view envelope, const char *registry);
slv_posting slv_posting_of_call(const slv_header *header, const slv_transaction *transaction,
                                const char *registry);
bool slv_posting_next(slv_posting *posting, slv_view *record);

#endif
