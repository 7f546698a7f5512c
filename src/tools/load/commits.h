/* Reads a peer's filtered blocks on its link's loop: one stream for all of a load's commits, where
 * CommitStatus would cost the peer a signed call for each, and count against its limit of calls. */
#ifndef SLV_TOOLS_LOAD_COMMITS_H
#define SLV_TOOLS_LOAD_COMMITS_H

#include "client/peer/gateway.h"
#include "net/grpc/stream.h"

/* Set the first three, and zero the rest. It must not move. */
typedef struct slv_commits {
    slv_gateway *gateway;
    void (*commit)(void *context, slv_view tx_id, uint64_t block, uint8_t code);
    void *context;

    slv_grpc_stream *stream;
    uint64_t next_block;
    bool answered; /* with a block, or else `failure` says why not */
    slv_error failure;
} slv_commits;

/* Returns once the peer has sent its last block. */
SLV_MUST_CHECK slv_status slv_commits_start(slv_commits *commits, slv_error *err);
/* Opens the stream again if it has ended, from the block that it had come to. */
void slv_commits_keep_open(slv_commits *commits);
void slv_commits_stop(slv_commits *commits);

#endif
