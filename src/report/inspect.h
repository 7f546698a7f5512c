/* Prints what `selvage inspect` found, as text or as JSON. Each call takes its description over. */
#ifndef SLV_REPORT_INSPECT_H
#define SLV_REPORT_INSPECT_H

#include "base/json.h"

typedef struct slv_inspect_style {
    bool json;
    bool full; /* text shortens nothing */
} slv_inspect_style;

SLV_MUST_CHECK slv_status slv_report_described(slv_inspect_style style, const char *kind,
                                               cJSON *content, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_block(slv_inspect_style style, cJSON *block, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_transactions(slv_inspect_style style, cJSON *list,
                                                  slv_error *err);

/* Start from {.style = ...}. Text goes out block by block; JSON is one value, and is held back. */
typedef struct slv_listing {
    slv_inspect_style style;
    cJSON *held;
    uint64_t count;
} slv_listing;

SLV_MUST_CHECK slv_status slv_listing_add(slv_listing *listing, cJSON *block, slv_error *err);
/* Always call it. It passes `status` on, having printed the blocks from before a failure too. */
SLV_MUST_CHECK slv_status slv_listing_end(slv_listing *listing, slv_status status, slv_error *err);

#endif
