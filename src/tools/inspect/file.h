/* Describes a file that holds one thing other than blocks. Its content tells what. */
#ifndef SLV_TOOLS_INSPECT_FILE_H
#define SLV_TOOLS_INSPECT_FILE_H

#include "tools/inspect/description.h"

/* Start from {0}. */
typedef struct slv_described_file {
    const char *kind; /* "record", "request", "checkpoint", "receipt", "envelope" or "proposal" */
    cJSON *content;
} slv_described_file;

/* The caller releases `content`. Errors name the file, and never quote it: it may be a key. */
SLV_MUST_CHECK slv_status slv_describe_file(const char *path, const slv_described_channel *channel,
                                            slv_described_file *file, slv_error *err);

#endif
