/* What the sandbox's services share. Each of their methods gets it as `user`. */
#ifndef SLV_SANDBOX_PEER_H
#define SLV_SANDBOX_PEER_H

#include "sandbox/chaincode.h"
#include "sandbox/channel.h"
#include "sandbox/ledger.h"

typedef struct slv_installed {
    slv_view name;
    slv_chaincode *chaincode;
} slv_installed;

/* A call that waits for blocks. `on_block` may remove its own listener, and no other. */
typedef struct slv_block_listener {
    void (*on_block)(void *user);
    void *user;
    struct slv_block_listener *prev, *next;
} slv_block_listener;

typedef struct slv_peer {
    slv_address_string address;
    slv_channel channel;
    slv_ledger *ledger;
    slv_sorted installed; /* of slv_installed */
    slv_block_listener *listeners;
} slv_peer;

void slv_peer_listen(slv_peer *peer, slv_block_listener *listener);
void slv_peer_stop_listening(slv_peer *peer, slv_block_listener *listener);

/* Orders an Envelope, validates it, and commits it in a block of its own, valid or not. What an
 * orderer would turn away is SLV_E_FORMAT, SLV_E_NOT_FOUND or SLV_E_DENIED, and gets no block. */
SLV_MUST_CHECK slv_status slv_peer_commit(slv_peer *peer, slv_view envelope, slv_error *err);

#endif
