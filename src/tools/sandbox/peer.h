/* What the sandbox's services share. Each of their methods gets it as `user`. */
#ifndef SLV_TOOLS_SANDBOX_PEER_H
#define SLV_TOOLS_SANDBOX_PEER_H

#include "net/grpc/client.h"
#include "tools/sandbox/chaincode.h"
#include "tools/sandbox/channel.h"
#include "tools/sandbox/ledger.h"

typedef struct slv_installed {
    slv_view name;
    slv_chaincode_link *chaincode;
} slv_installed;

/* A call that waits for blocks, of any channel. `on_block` may remove its own listener, and no
 * other. */
typedef struct slv_block_listener {
    void (*on_block)(void *user);
    void *user;
    struct slv_block_listener *prev, *next;
} slv_block_listener;

#define SLV_BATCH_MAX 100 /* transactions in a block */

/* A channel that the peer has joined, and the transactions that wait for its next block. */
typedef struct slv_peer_channel {
    slv_view name;
    struct slv_peer *peer;
    slv_channel channel;
    slv_ledger *ledger;
    slv_view batch[SLV_BATCH_MAX];
    size_t batch_count;
    size_t batch_bytes;
    slv_arena batch_memory;
    struct event *batch_timer;
} slv_peer_channel;

typedef struct slv_peer {
    slv_address_string address;
    slv_loop *loop;
    int64_t batch_timeout_ms; /* with 0, each transaction gets a block at once */
    slv_sorted joined;        /* of slv_peer_channel */
    slv_sorted installed;     /* of slv_installed */
    slv_block_listener *listeners;
    slv_grpc_channel *orderer; /* where a Submit goes; with NULL, the peer orders it */
} slv_peer;

void slv_peer_channel_clear(slv_peer_channel *joined);

/* SLV_E_NOT_FOUND for a channel that the sandbox does not have. */
SLV_MUST_CHECK slv_status slv_peer_find_channel(const slv_peer *peer, slv_view name,
                                                slv_peer_channel **joined, slv_error *err);

/* Takes an Envelope for its channel's next block, where it is valid or not. What an orderer would
 * turn away is SLV_E_FORMAT, SLV_E_NOT_FOUND or SLV_E_DENIED, and gets no block. */
SLV_MUST_CHECK slv_status slv_peer_order(slv_peer *peer, slv_view envelope, slv_error *err);

#endif
