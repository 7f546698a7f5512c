/* A transaction's results down to each write, as a peer applies them. transaction.h and rwset.h
 * stop at what a verdict needs. */
#ifndef SLV_FABRIC_RESULTS_H
#define SLV_FABRIC_RESULTS_H

#include <selvage/results.h>

#include "base/pb.h"

#define SLV_RESULTS_WRITES_MAX 500000

/* Start from {0}. Every view borrows from the transaction. */
typedef struct slv_results {
    slv_writer writes; /* of slv_state_write, in the transaction's order */
    size_t write_count;
    bool has_event;
    slv_view event_chaincode;
    slv_view event_name;
    slv_view event_payload;
    int32_t status; /* these three are the chaincode's response */
    slv_view message;
    slv_view payload;
} slv_results;

/* Of a ProposalResponsePayload, read strictly. */
SLV_MUST_CHECK slv_status slv_results_parse(slv_view response, slv_results *results,
                                            slv_error *err);
void slv_results_clear(slv_results *results);

/* NULL past the last. */
const slv_state_write *slv_results_write_at(const slv_results *results, size_t index);

/* SLV_E_VERIFY unless they write that value, and nothing else, under that key. `claim` must name
 * its chaincode. The error quotes neither the key nor the value. */
SLV_MUST_CHECK slv_status slv_results_check_private(const slv_results *results,
                                                    const slv_private_value *claim, slv_error *err);

#endif
