/* One channel's blocks on one peer, for a reader that stays. Every call waits for the peer.
 *
 * A peer logs a line for each call that ends. So the questions that are asked again and again all
 * go over one Deliver stream, which stays open. */
#ifndef SLV_CLIENT_PEER_LEDGER_H
#define SLV_CLIENT_PEER_LEDGER_H

#include "client/peer/stream.h"
#include "client/registry.h"

typedef struct slv_peer_ledger {
    slv_registry_client registry; /* has the gateway and the trust file */
    slv_peer_stream *questions;
    slv_peer_stream *blocks;
    slv_writer message;
    bool is_orderer; /* set before the first call. It must have every block. */

    uint64_t oldest; /* the first block that the peer has: 0, unless it joined from a snapshot */
    uint64_t height; /* as it was last reported */
    uint8_t tip_hash[SLV_BLOCK_HASH_BYTES];
    int64_t asked_ns; /* on the steady clock, just before that report was asked for */
} slv_peer_ledger;

/* Reads the identity and the TLS files. The trust file names the channel, and `connection` outlives
 * the ledger. */
SLV_MUST_CHECK slv_status slv_peer_ledger_new(const slv_connection *connection,
                                              const slv_trust *trust, slv_peer_ledger **ledger,
                                              slv_error *err);
void slv_peer_ledger_free(slv_peer_ledger *ledger);
SLV_DEFINE_AUTO(slv_peer_ledger, slv_peer_ledger_free)

/* Finds a peer that serves the trust file's channel, and learns `oldest` and `height`. Until the
 * next connect, all calls go to that peer.
 *
 * It takes one with fewer blocks than `known_height` only if every peer answers that it has fewer,
 * which means that they were rolled back, and then the one with the most. */
SLV_MUST_CHECK slv_status slv_peer_ledger_connect(slv_peer_ledger *ledger, uint64_t known_height,
                                                  slv_error *err);
/* The height of the peer that such a connect finds. Later calls may go to any. */
SLV_MUST_CHECK slv_status slv_peer_ledger_find_height(slv_peer_ledger *ledger,
                                                      uint64_t known_height, uint64_t *height,
                                                      slv_error *err);
/* Has the next connect try the other peers first. */
void slv_peer_ledger_move_on(slv_peer_ledger *ledger);
slv_address_string slv_peer_ledger_address(const slv_peer_ledger *ledger);
SLV_MUST_CHECK slv_status slv_peer_ledger_ask_height(slv_peer_ledger *ledger, slv_error *err);

/* The hash of the block before `number`, which is from `oldest` to `height`. */
SLV_MUST_CHECK slv_status slv_peer_ledger_hash_before(slv_peer_ledger *ledger, uint64_t number,
                                                      uint8_t hash[SLV_BLOCK_HASH_BYTES],
                                                      slv_error *err);

SLV_MUST_CHECK slv_status slv_peer_ledger_subscribe(slv_peer_ledger *ledger, uint64_t first,
                                                    slv_error *err);
/* `block` lasts until the next call. `number` is the one that is due. */
SLV_MUST_CHECK slv_status slv_peer_ledger_next(slv_peer_ledger *ledger, uint64_t number,
                                               int64_t wait_ms, slv_block *block, bool *timed_out,
                                               slv_error *err);

#endif
