/* Answers what a chaincode asks of the ledger during one transaction. No I/O. */
#ifndef SLV_TOOLS_SANDBOX_SIMULATION_H
#define SLV_TOOLS_SANDBOX_SIMULATION_H

#include "fabric/proto/chaincode.pb-c.h"
#include "tools/sandbox/rwset.h"

/* Set up `builder`, and leave the rest zero. */
typedef struct slv_simulation {
    slv_rwset_builder builder;
    slv_sorted cursors;
    bool paginated;
} slv_simulation;

/* Appends the payload of the RESPONSE. A failure is the chaincode's to handle, as an ERROR. */
SLV_MUST_CHECK slv_status slv_simulation_answer(slv_simulation *simulation,
                                                Fabric__ChaincodeMessage__Type type,
                                                slv_view request, slv_writer *reply,
                                                slv_error *err);

#endif
