/* Filling the store from the registry's state, for a reader that cannot wait for every block or
 * cannot get them. State lacks only the revocations in invalid transactions. */
#ifndef SLV_CLIENT_SEED_H
#define SLV_CLIENT_SEED_H

#include "client/key_store.h"
#include "client/peer_ledger.h"
#include "client/roots.h"

/* The Gateway answers from the organisation's peer that is furthest on, among those that run the
 * registry. That may be behind ours, so the last blocks are read as well. */
#define SLV_SEED_OVERLAP_BLOCKS 256

/* `ledger` is connected. Only a seed that is complete leaves a position in the store. */
SLV_MUST_CHECK slv_status slv_seed(slv_peer_ledger *ledger, const slv_roots *roots,
                                   slv_key_store *store, slv_error *err);

#endif
