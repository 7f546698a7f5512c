/* Describes transactions, and the proposals that they start as. */
#ifndef SLV_TOOLS_INSPECT_TRANSACTION_H
#define SLV_TOOLS_INSPECT_TRANSACTION_H

#include "fabric/proposal.h"
#include "tools/inspect/description.h"

/* What it puts to the chaincode named `registry` is described as records. */
cJSON *slv_describe_envelope(slv_view bytes, const char *registry);

/* Transient data is private: this gives its names and sizes, and neither values nor the salt. */
cJSON *slv_describe_proposal(const slv_proposal *proposal, bool is_signed);

#endif
