/* Describes the three kinds of seal. Each gives null where there is none. */
#ifndef SLV_TOOLS_INSPECT_SEAL_H
#define SLV_TOOLS_INSPECT_SEAL_H

#include "evidence/formats/envelope_seal.h"
#include "tools/inspect/description.h"

/* `extension` is a proposal's, where a seal in roll-up mode has its signature. */
cJSON *slv_describe_request_seal(const slv_header *header, slv_view input, slv_view extension);

/* The digest of these two covers the genesis, and is null if that is empty. */
cJSON *slv_describe_transaction_seal(const slv_envelope *envelope, slv_view genesis);
cJSON *slv_describe_endorsement_seal(const slv_endorsed *endorsed, slv_view genesis);

#endif
