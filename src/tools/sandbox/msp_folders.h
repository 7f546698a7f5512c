/* The members' CAs and identities on disk, in cryptogen's layout, and the profiles that name them.
 */
#ifndef SLV_TOOLS_SANDBOX_MSP_FOLDERS_H
#define SLV_TOOLS_SANDBOX_MSP_FOLDERS_H

#include "net/address.h"
#include "tools/sandbox/channel.h"

#define SLV_MSP_FOLDERS "crypto-config"

/* Makes new keys, in place of any that are there. */
SLV_MUST_CHECK slv_status slv_msp_folders_create(const char *dir, slv_error *err);
SLV_MUST_CHECK slv_status slv_msp_folders_load(const char *dir, slv_channel *channel,
                                               slv_error *err);

SLV_MUST_CHECK slv_status slv_msp_folders_write_profiles(const char *dir,
                                                         const slv_address *address,
                                                         slv_error *err);

#endif
