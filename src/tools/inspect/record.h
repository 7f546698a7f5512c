/* Describes Selvage's signed records, and the drafts that wait for a signature. */
#ifndef SLV_TOOLS_INSPECT_RECORD_H
#define SLV_TOOLS_INSPECT_RECORD_H

#include "evidence/formats/draft.h"
#include "tools/inspect/description.h"

/* Of a kind that is not known here, it gives the frame. */
cJSON *slv_describe_record(slv_view bytes);
cJSON *slv_describe_draft(const slv_draft *draft);

#endif
