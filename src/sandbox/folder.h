/* The sandbox's folder: who may use it, and what a first start puts in it. */
#ifndef SLV_SANDBOX_FOLDER_H
#define SLV_SANDBOX_FOLDER_H

#include "sandbox/peer.h"

/* Makes the folder if need be, and keeps other sandboxes out for as long as `*lock` is open. */
SLV_MUST_CHECK slv_status slv_folder_claim(const char *dir, int *lock, slv_error *err);

/* Gives a channel its members and its ledger, which has at least its genesis block. The channel
 * SLV_CHANNEL_NAME comes first, since it makes the members. */
SLV_MUST_CHECK slv_status slv_folder_load(const char *dir, slv_peer_channel *joined,
                                          slv_error *err);

#endif
