/* Paths in the sandbox's folder. */
#ifndef SLV_TOOLS_SANDBOX_PATH_H
#define SLV_TOOLS_SANDBOX_PATH_H

#include <limits.h>

#include "base/error.h"

/* A folder's name is at most this long, so that no path under it is ever cut short. */
#define SLV_PATH_MAX_FOLDER_BYTES (PATH_MAX - 512)

typedef struct slv_path_string {
    char text[PATH_MAX];
} slv_path_string;

/* slv_path("%s/ledger", dir).text */
slv_path_string slv_path(const char *format, ...) SLV_PRINTF(1, 2);

#endif
