/* Describes transactions, and the proposals that they start as. */
#ifndef SLV_TOOLS_INSPECT_TRANSACTION_H
#define SLV_TOOLS_INSPECT_TRANSACTION_H

#include "evidence/formats/envelope_seal.h"
#include "fabric/proposal.h"
#include "tools/inspect/description.h"

cJSON *slv_describe_envelope(slv_view bytes, const slv_described_channel *channel);

/* Transient data is private: this gives its names and sizes, and neither values nor the salt. */
cJSON *slv_describe_proposal(const slv_proposal *proposal, bool is_signed);
/* Who signed a configuration update, and with which seal. `genesis` may be empty. */
cJSON *slv_describe_config_signature(const slv_endorsed *signature, slv_view genesis);

#endif
