/* What the shim's files share.
 *
 *   shim.c   the service and its workers; hands transactions between the threads
 *   peer.c   one peer's stream, on the loop's thread
 *   tx.c     one transaction, on a worker's thread
 *   state.c  its reads and writes
 *
 * A transaction takes turns: the worker writes a message and waits, the loop sends it and brings
 * the reply. That is also Fabric's rule, which allows a transaction one request at a time. */
#ifndef SLV_SERVICE_SHIM_INTERNAL_H
#define SLV_SERVICE_SHIM_INTERNAL_H

#include <pthread.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "fabric/proto.h"
#include "fabric/proto/chaincode.pb-c.h"
#include "net/grpc/server.h"
#include "service/shim/shim.h"

/* The largest message, its arguments unpacked, and as much again for what it reads. */
#define SLV_SHIM_TX_MEMORY_BYTES (3 * SLV_GRPC_MAX_MESSAGE_BYTES)

typedef struct slv_shim_peer slv_shim_peer;

typedef enum slv_shim_answer {
    SLV_SHIM_PENDING,
    SLV_SHIM_ANSWERED, /* RESPONSE */
    SLV_SHIM_REFUSED,  /* ERROR */
    SLV_SHIM_LOST,     /* none will come, to this request or any later one */
} slv_shim_answer;

struct slv_shim_tx {
    slv_shim *shim;
    const Fabric__ChaincodeMessage *start; /* TRANSACTION or INIT */

    /* The loop's. */
    slv_shim_peer *peer; /* NULL once it has gone */
    slv_writer key;      /* channel and id, for the peer's table */
    UT_hash_handle hh;
    slv_shim_tx *live_prev, *live_next;
    size_t start_bytes;
    struct event *reply_timer;
    bool asking; /* the peer has a request of ours */

    /* Whose turn it is. */
    slv_arena memory;
    slv_writer outgoing;
    slv_writer reply;
    bool completed; /* `outgoing` is its last message, and the worker is done with it */

    /* Under the lock. */
    slv_shim_tx *prev, *next; /* in one of the two queues */
    slv_shim_answer answer;
    pthread_cond_t answered;
};

struct slv_shim {
    slv_shim_config config;
    slv_loop *loop;
    struct event *posted;
    pthread_t *workers;
    size_t worker_count;

    /* The loop's. */
    slv_shim_tx *live;
    size_t live_count;
    size_t live_bytes;

    pthread_mutex_t lock;
    pthread_cond_t has_work;
    slv_shim_tx *for_workers;
    slv_shim_tx *for_loop;
    bool stopping;
};

/* shim.c, on the loop's thread. */
/* On success the transaction has taken over `memory`, in which `start` lives. */
SLV_MUST_CHECK slv_status slv_shim_tx_new(slv_shim *shim, const Fabric__ChaincodeMessage *start,
                                          slv_arena *memory, slv_shim_tx **tx, slv_error *err);
void slv_shim_tx_free(slv_shim_tx *tx);
void slv_shim_tx_queue(slv_shim_tx *tx);
void slv_shim_tx_answer(slv_shim_tx *tx, slv_shim_answer answer, slv_view payload);
/* On a worker's thread: has `outgoing` sent, and waits. */
slv_shim_answer slv_shim_tx_ask(slv_shim_tx *tx);

/* peer.c */
void slv_shim_peer_open(slv_grpc_stream *stream, void *shim);
/* Sends `outgoing`, and forgets a transaction that has completed. False if the peer has gone. */
bool slv_shim_peer_forward(slv_shim_tx *tx);

/* tx.c */
/* Runs the chaincode, and leaves COMPLETED in `outgoing`. */
void slv_shim_tx_run(slv_shim_tx *tx);
/* Whether a payload of `len` bytes fits into a message. */
SLV_MUST_CHECK slv_status slv_shim_check_size(size_t len, slv_error *err);
/* Appends a message of the transaction that `start` began. */
void slv_shim_write_message(slv_writer *out, const Fabric__ChaincodeMessage *start,
                            Fabric__ChaincodeMessage__Type type, const ProtobufCMessage *body);
/* Appends the COMPLETED that answers `start`: with `payload`, or with `failure` if there is one. */
void slv_shim_write_completed(slv_writer *out, const Fabric__ChaincodeMessage *start,
                              slv_view payload, const slv_error *failure);

#endif
