/* Chaincode as a service: peers dial in, and each transaction becomes a call to one function.
 *
 * That function runs on a worker thread, beside other transactions, and reads and writes state with
 * calls that wait for the peer. A read never sees the same transaction's writes. */
#ifndef SLV_SERVICE_SHIM_H
#define SLV_SERVICE_SHIM_H

#include "service/service.h"

/* One transaction. It, and every view that it gives, last until the chaincode returns. */
typedef struct slv_shim_tx slv_shim_tx;

typedef struct slv_shim_call {
    slv_view channel;
    slv_view tx_id;
    slv_view function;    /* the first argument; empty if there is none */
    const slv_view *args; /* the others */
    size_t arg_count;
    bool is_init; /* the peer sent INIT: the definition asks for initialisation */
} slv_shim_call;

/* SLV_OK answers with status 200 and `payload`; a failure with 500, its message and its hint. */
typedef slv_status slv_chaincode(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                                 void *user, slv_error *err);

/* `value` is empty when the key is not there: Fabric does not tell the two apart. */
SLV_MUST_CHECK slv_status slv_shim_get(slv_shim_tx *tx, slv_view key, slv_view *value,
                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_shim_put(slv_shim_tx *tx, slv_view key, slv_view value,
                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_shim_delete(slv_shim_tx *tx, slv_view key, slv_error *err);

typedef struct slv_shim_entry {
    slv_view key;
    slv_view value;
} slv_shim_entry;

typedef struct slv_shim_entries {
    slv_shim_entry *at;
    size_t count;
} slv_shim_entries;

/* The first `limit` entries from `start` up to, but without, `end`, in key order. An empty `end`
 * means no end. */
SLV_MUST_CHECK slv_status slv_shim_range(slv_shim_tx *tx, slv_view start, slv_view end,
                                         size_t limit, slv_shim_entries *entries, slv_error *err);

/* What it points to must outlive the service. Zero picks the default. */
typedef struct slv_shim_config {
    const char *package_id; /* "label:hash", as the peer knows this chaincode */
    slv_chaincode *chaincode;
    void *user;
    size_t workers;           /* 32: transactions that run at once */
    size_t max_transactions;  /* 4096, running or waiting; more are refused at once */
    int64_t reply_timeout_ms; /* 60 s for the peer to answer a read or a write */
} slv_shim_config;

typedef struct slv_shim slv_shim;

SLV_MUST_CHECK slv_status slv_shim_new(slv_loop *loop, const slv_shim_config *config,
                                       slv_shim **shim, slv_error *err);
/* After its server. Waits for the chaincode to return from what it is running. */
void slv_shim_free(slv_shim *shim);
SLV_DEFINE_AUTO(slv_shim, slv_shim_free)

/* For a server whose `user` is the shim. */
extern const slv_grpc_method slv_shim_methods[];

/* All of that as a service, which comes with its name and any TLS. Serves until a signal. */
SLV_MUST_CHECK slv_status slv_shim_serve(slv_service *service, const slv_address *address,
                                         const slv_shim_config *config, slv_error *err);

#endif
