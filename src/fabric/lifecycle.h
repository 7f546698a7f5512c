/* What a valid transaction of `_lifecycle` says about the package that runs a chaincode. */
#ifndef SLV_FABRIC_LIFECYCLE_H
#define SLV_FABRIC_LIFECYCLE_H

#include "fabric/transaction.h"

#define SLV_LIFECYCLE "_lifecycle"

/* An organisation approves a package for one sequence of a chaincode's definition. Without
 * `msp_id`, the channel has committed that sequence. It borrows from the envelope. */
typedef struct slv_lifecycle_step {
    slv_view chaincode;
    uint64_t sequence;
    slv_view msp_id;
    slv_view package_id; /* empty where the organisation runs none */
} slv_lifecycle_step;

/* False for any other call. */
bool slv_lifecycle_step_of(const slv_header *header, const slv_transaction *transaction,
                           slv_lifecycle_step *step);

#endif
