/* Describes transactions, and the proposals that they start as. */
#ifndef SLV_TOOLS_INSPECT_TRANSACTION_H
#define SLV_TOOLS_INSPECT_TRANSACTION_H

#include "fabric/proposal.h"
#include "tools/inspect/description.h"

cJSON *slv_describe_envelope(slv_view bytes, const slv_described_channel *channel);

/* Transient data is private: this gives its names and sizes, and neither values nor the salt. */
cJSON *slv_describe_proposal(const slv_proposal *proposal, bool is_signed);

#endif
