/* Describes what a chaincode made of a request. */
#ifndef SLV_TOOLS_INSPECT_EFFECTS_H
#define SLV_TOOLS_INSPECT_EFFECTS_H

#include "tools/inspect/description.h"

/* Of a ProposalResponsePayload: {"response", "event", "namespaces"}. */
cJSON *slv_describe_effects(slv_view response_payload);

#endif
