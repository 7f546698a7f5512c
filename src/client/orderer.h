/* One orderer's Broadcast and Deliver, on one channel. Every call waits for the orderer, and is for
 * one thread at a time. */
#ifndef SLV_CLIENT_ORDERER_H
#define SLV_CLIENT_ORDERER_H

#include "client/peer/connection.h"
#include "fabric/deliver.h"

typedef struct slv_orderer slv_orderer;

/* The connection's `peer` is the orderer's address, and its `channel` and `identity` outlive the
 * client. For `tls_roots`, see slv_peer_link_new. The first call dials. */
SLV_MUST_CHECK slv_status slv_orderer_new(const slv_connection *connection, slv_view tls_roots,
                                          const slv_identity *identity, slv_orderer **orderer,
                                          slv_error *err);
void slv_orderer_free(slv_orderer *orderer);
SLV_DEFINE_AUTO(slv_orderer, slv_orderer_free)

/* Returns once the orderer has taken the envelope, which is before it is in a block. */
SLV_MUST_CHECK slv_status slv_orderer_broadcast(slv_orderer *orderer, slv_view envelope,
                                                slv_error *err);

/* Asks for a run of blocks, in place of any earlier one. */
SLV_MUST_CHECK slv_status slv_orderer_seek(slv_orderer *orderer, slv_seek seek, slv_error *err);
/* The next of them, which has no validation codes and lasts until the next call. */
SLV_MUST_CHECK slv_status slv_orderer_next(slv_orderer *orderer, slv_block *block, slv_error *err);
/* Both steps, for one block. `number` may be SLV_DELIVER_NEWEST. */
SLV_MUST_CHECK slv_status slv_orderer_fetch(slv_orderer *orderer, uint64_t number, slv_block *block,
                                            slv_error *err);

#endif
