/* Prints what `selvage inspect` found, as text or as JSON. Each call takes its description over. */
#ifndef SLV_CLI_INSPECT_REPORT_H
#define SLV_CLI_INSPECT_REPORT_H

#include "base/json.h"
#include "cli/args.h"

SLV_MUST_CHECK slv_status slv_report_described(const slv_args *args, const char *kind,
                                               cJSON *content, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_block(const slv_args *args, cJSON *block, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_transactions(const slv_args *args, cJSON *list,
                                                  slv_error *err);

/* Start from {.args = ...}. Text goes out block by block; JSON is one value, and is held back. */
typedef struct slv_listing {
    const slv_args *args;
    cJSON *held;
    uint64_t count;
} slv_listing;

SLV_MUST_CHECK slv_status slv_listing_add(slv_listing *listing, cJSON *block, slv_error *err);
/* Always call it. It passes `status` on, having printed the blocks from before a failure too. */
SLV_MUST_CHECK slv_status slv_listing_end(slv_listing *listing, slv_status status, slv_error *err);

#endif
