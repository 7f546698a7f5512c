/* The sandbox's folder: paths in it, the members' CAs and identities in cryptogen's layout, and the
 * profiles that name them. */
#ifndef SLV_TOOLS_SANDBOX_MSP_FOLDERS_H
#define SLV_TOOLS_SANDBOX_MSP_FOLDERS_H

#include <limits.h>

#include "base/error.h"
#include "net/address.h"
#include "tools/sandbox/channel.h"

/* A folder's name is at most this long, so that no path under it is ever cut short. */
#define SLV_PATH_MAX_FOLDER_BYTES (PATH_MAX - 512)

typedef struct slv_path_string {
    char text[PATH_MAX];
} slv_path_string;

/* slv_path("%s/ledger", dir).text */
slv_path_string slv_path(const char *format, ...) SLV_PRINTF(1, 2);

#define SLV_MSP_FOLDERS "crypto-config"

/* Makes new keys, in place of any that are there. */
SLV_MUST_CHECK slv_status slv_msp_folders_create(const char *dir, slv_error *err);
SLV_MUST_CHECK slv_status slv_msp_folders_load(const char *dir, slv_channel *channel,
                                               slv_error *err);

SLV_MUST_CHECK slv_status slv_msp_folders_write_profiles(const char *dir,
                                                         const slv_address *address,
                                                         slv_error *err);

#endif
