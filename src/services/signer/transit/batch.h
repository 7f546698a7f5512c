/* Transit's "batch_input": many items in one request, each with an outcome of its own. */
#ifndef SLV_SERVICES_SIGNER_TRANSIT_BATCH_H
#define SLV_SERVICES_SIGNER_TRANSIT_BATCH_H

#include "services/signer/routes/call.h"

#define SLV_BATCH_ITEMS_MAX 1000

/* Reads `item->body`, refuses through `item`, and gives a new object. Of a batch's item, only
 * those two members are set. Without a batch, `item` is the call itself. */
typedef slv_status slv_item_handler(void *context, slv_call *item, cJSON **result, slv_error *err);

typedef struct slv_batch_kind {
    slv_item_handler *handle;
    const char *const *fields;    /* that an item may have */
    const char *required;         /* an item without this field fails the batch; may be NULL */
    cJSON *(*empty_result)(void); /* what a refused item has beside its error */
} slv_batch_kind;

/* Answers with "batch_results" or, when the call has no "batch_input", with its one result. A
 * refused item does not stop the others; any failure of the signer's own fails them all. */
SLV_MUST_CHECK slv_status slv_transit_run(slv_call *call, const slv_batch_kind *kind, void *context,
                                          slv_error *err);

#endif
