/* A peer's side of the chaincode stream, over a small state in memory. Writes apply at once. */
#ifndef TEST_MOCK_PEER_H
#define TEST_MOCK_PEER_H

#include "fabric/proto.h"
#include "fabric/proto/chaincode.pb-c.h"
#include "service/shim/shim.h"
#include "support/grpc.h"

#define MOCK_PEER_MAX_KEYS 4096
#define MOCK_PEER_PAGE     100 /* results in one answer to a range, as in Fabric */

typedef struct mock_response {
    slv_view tx_id;
    int status;
    const char *message;
    slv_view payload;
    struct mock_response *next;
} mock_response;

/* Views last until the peer is cleared. */
typedef struct mock_peer {
    slv_loop *loop;
    slv_grpc_channel *channel;
    slv_grpc_stream *stream; /* NULL once it has closed */
    slv_arena memory;
    slv_view registered_id;
    slv_view last_words; /* the message that the stream closed with */

    bool silent;                              /* leaves requests unanswered */
    bool refusing;                            /* answers them with ERROR */
    size_t received[32];                      /* counted by type */
    slv_shim_entry state[MOCK_PEER_MAX_KEYS]; /* in key order */
    size_t key_count;
    size_t cursor, cursor_end;
    mock_response *responses; /* the newest first */
    size_t response_count;
} mock_peer;

/* Dials the shim, and returns once it has registered. */
void mock_peer_connect(mock_peer *peer, slv_loop *loop, const slv_grpc_server *server);
void mock_peer_clear(mock_peer *peer);

void mock_peer_send(mock_peer *peer, Fabric__ChaincodeMessage__Type type, slv_view tx_id,
                    slv_view payload);
/* `words` are the function and its arguments. */
void mock_peer_start(mock_peer *peer, const char *tx_id, const slv_view *words, size_t count);
/* Starts a transaction and waits for its response. */
const mock_response *mock_peer_run(mock_peer *peer, const char *tx_id, const slv_view *words,
                                   size_t count);
/* The last two arguments of those. */
#define MOCK_WORDS(...)                                                                            \
    (const slv_view[]){__VA_ARGS__}, SLV_COUNT(((const slv_view[]){__VA_ARGS__}))

/* Empty when the key is not there. */
slv_view mock_peer_get(const mock_peer *peer, slv_view key);

void mock_assert_refused(const mock_response *response, const char *text);

/* A shim, with one peer connected and room for another. */
typedef struct shim_fixture {
    slv_loop *loop;
    slv_shim *shim;
    slv_grpc_server *server;
    mock_peer peer, other;
} shim_fixture;

void shim_fixture_open(shim_fixture *f, slv_shim_config config);
void shim_fixture_clear(shim_fixture *f);

#define SHIM_FIXTURE(f, ...)                                                                       \
    SLV_AUTO(shim_fixture_clear) shim_fixture f = {0};                                             \
    shim_fixture_open(&(f), (slv_shim_config){__VA_ARGS__})

#endif
