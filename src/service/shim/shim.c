#include <stdlib.h>
#include <utlist.h>

#include "service/shim/internal.h"

#define DEFAULT_WORKERS          32
#define DEFAULT_MAX_TRANSACTIONS 4096
/* Twice what a peer gives a whole transaction by default. */
#define DEFAULT_REPLY_TIMEOUT_MS 60000
#define MAX_LIVE_BYTES           ((size_t)512 << 20)

void slv_shim_tx_answer(slv_shim_tx *tx, slv_shim_answer answer, slv_view payload)
{
    tx->asking = false;
    (void)evtimer_del(tx->reply_timer);
    slv_writer_clear(&tx->reply);
    slv_write(&tx->reply, payload);
    pthread_mutex_lock(&tx->shim->lock);
    tx->answer = answer;
    pthread_mutex_unlock(&tx->shim->lock);
    pthread_cond_signal(&tx->answered); /* safe unlocked: only this thread frees a transaction */
}

static void on_no_reply(evutil_socket_t fd, short what, void *tx)
{
    (void)fd;
    (void)what;
    slv_shim_tx_answer(tx, SLV_SHIM_LOST, SLV_EMPTY);
}

slv_status slv_shim_tx_new(slv_shim *shim, const Fabric__ChaincodeMessage *start, slv_arena *memory,
                           slv_shim_tx **tx, slv_error *err)
{
    if (shim->live_count >= shim->config.max_transactions ||
        shim->live_bytes + memory->used > MAX_LIVE_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("try again"),
                        "the chaincode is busy with %zu transactions of %zu bytes",
                        shim->live_count, shim->live_bytes);
    }
    slv_shim_tx *made = malloc(sizeof *made);
    struct event *timer = made ? evtimer_new(slv_loop_base(shim->loop), on_no_reply, made) : NULL;
    if (!timer) {
        free(made);
        return slv_fail_memory(err);
    }
    *made = (slv_shim_tx){.shim = shim,
                          .start = start,
                          .start_bytes = memory->used,
                          .reply_timer = timer,
                          .memory = *memory,
                          .answered = PTHREAD_COND_INITIALIZER};
    *memory = (slv_arena){0};
    DL_APPEND2(shim->live, made, live_prev, live_next);
    shim->live_count++;
    shim->live_bytes += made->start_bytes;
    *tx = made;
    return SLV_OK;
}

void slv_shim_tx_free(slv_shim_tx *tx)
{
    slv_shim *shim = tx->shim;
    DL_DELETE2(shim->live, tx, live_prev, live_next);
    shim->live_count--;
    shim->live_bytes -= tx->start_bytes;
    slv_event_free(tx->reply_timer);
    slv_writer_clear(&tx->key);
    slv_writer_clear(&tx->outgoing);
    slv_writer_clear(&tx->reply);
    slv_arena_clear(&tx->memory);
    pthread_cond_destroy(&tx->answered);
    free(tx);
}

void slv_shim_tx_queue(slv_shim_tx *tx)
{
    slv_shim *shim = tx->shim;
    pthread_mutex_lock(&shim->lock);
    DL_APPEND(shim->for_workers, tx);
    pthread_mutex_unlock(&shim->lock);
    pthread_cond_signal(&shim->has_work);
}

/* Gives the turn to the loop, which may free a completed transaction at once. */
static void post(slv_shim_tx *tx)
{
    slv_shim *shim = tx->shim;
    pthread_mutex_lock(&shim->lock);
    tx->answer = SLV_SHIM_PENDING;
    if (!shim->stopping) { /* or its unanswered request might still be in the queue */
        DL_APPEND(shim->for_loop, tx);
    }
    pthread_mutex_unlock(&shim->lock);
    slv_event_raise(shim->posted);
}

/* After a loss nothing is asked again: replies carry no id, so a late one would be misread. */
slv_shim_answer slv_shim_tx_ask(slv_shim_tx *tx)
{
    if (tx->answer == SLV_SHIM_LOST) {
        return SLV_SHIM_LOST;
    }
    slv_shim *shim = tx->shim;
    post(tx);
    pthread_mutex_lock(&shim->lock);
    while (tx->answer == SLV_SHIM_PENDING && !shim->stopping) {
        pthread_cond_wait(&tx->answered, &shim->lock);
    }
    if (tx->answer == SLV_SHIM_PENDING) {
        tx->answer = SLV_SHIM_LOST;
    }
    pthread_mutex_unlock(&shim->lock);
    return tx->answer;
}

static void on_posted(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_shim *shim = user;
    pthread_mutex_lock(&shim->lock);
    slv_shim_tx *queue = SLV_TAKE(shim->for_loop);
    pthread_mutex_unlock(&shim->lock);
    while (queue) {
        slv_shim_tx *tx = queue;
        queue = tx->next;
        bool sent = slv_shim_peer_forward(tx);
        if (tx->completed) {
            slv_shim_tx_free(tx);
        } else if (sent) {
            tx->asking = true;
            slv_timer_start(tx->reply_timer, shim->config.reply_timeout_ms);
        } else {
            slv_shim_tx_answer(tx, SLV_SHIM_LOST, SLV_EMPTY);
        }
    }
}

/* NULL when it is time to stop. */
static slv_shim_tx *wait_for_work(slv_shim *shim)
{
    pthread_mutex_lock(&shim->lock);
    while (!shim->for_workers && !shim->stopping) {
        pthread_cond_wait(&shim->has_work, &shim->lock);
    }
    slv_shim_tx *tx = shim->stopping ? NULL : shim->for_workers;
    if (tx) {
        DL_DELETE(shim->for_workers, tx);
    }
    pthread_mutex_unlock(&shim->lock);
    return tx;
}

static void *work(void *shim)
{
    for (slv_shim_tx *tx; (tx = wait_for_work(shim));) {
        slv_shim_tx_run(tx);
        tx->completed = true;
        post(tx);
    }
    return NULL;
}

static slv_status start_workers(slv_shim *shim, slv_error *err)
{
    shim->posted = event_new(slv_loop_base(shim->loop), -1, 0, on_posted, shim);
    shim->workers = calloc(shim->config.workers, sizeof *shim->workers);
    if (!shim->posted || !shim->workers) {
        return slv_fail_memory(err);
    }
    for (; shim->worker_count < shim->config.workers; shim->worker_count++) {
        if (pthread_create(&shim->workers[shim->worker_count], NULL, work, shim) != 0) {
            return slv_fail(err, SLV_E_MEMORY, SLV_HINT("raise the limit on processes"),
                            "cannot start %zu threads", shim->config.workers);
        }
    }
    return SLV_OK;
}

static void stop_workers(slv_shim *shim)
{
    pthread_mutex_lock(&shim->lock);
    shim->stopping = true;
    pthread_mutex_unlock(&shim->lock);
    pthread_cond_broadcast(&shim->has_work);
    for (slv_shim_tx *tx = shim->live; tx; tx = tx->live_next) {
        pthread_cond_signal(&tx->answered);
    }
    for (size_t i = 0; i < shim->worker_count; i++) {
        pthread_join(shim->workers[i], NULL);
    }
}

const slv_grpc_method slv_shim_methods[] = {
    {SLV_CHAINCODE_CONNECT, .open = slv_shim_peer_open},
    {0},
};

slv_status slv_shim_new(slv_loop *loop, const slv_shim_config *config, slv_shim **shim,
                        slv_error *err)
{
    SLV_AUTO(slv_shim_freep) slv_shim *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_shim){.config = *config,
                       .loop = loop,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .has_work = PTHREAD_COND_INITIALIZER};
    made->config.workers = SLV_OR(config->workers, DEFAULT_WORKERS);
    made->config.max_transactions = SLV_OR(config->max_transactions, DEFAULT_MAX_TRANSACTIONS);
    made->config.reply_timeout_ms = SLV_OR(config->reply_timeout_ms, DEFAULT_REPLY_TIMEOUT_MS);
    SLV_TRY(start_workers(made, err));
    *shim = SLV_TAKE(made);
    return SLV_OK;
}

void slv_shim_free(slv_shim *shim)
{
    if (!shim) {
        return;
    }
    stop_workers(shim);
    for (slv_shim_tx *tx = shim->live, *next; tx; tx = next) {
        next = tx->live_next;
        slv_shim_tx_free(tx);
    }
    slv_event_free(shim->posted);
    pthread_cond_destroy(&shim->has_work);
    pthread_mutex_destroy(&shim->lock);
    free(shim->workers);
    free(shim);
}

static bool is_busy(void *context)
{
    const slv_shim *shim = context;
    return shim->live_count > 0;
}

slv_status slv_shim_serve(slv_service *service, const slv_address *address,
                          const slv_shim_config *config, slv_error *err)
{
    SLV_AUTO(slv_shim_freep) slv_shim *shim = NULL;
    SLV_TRY(slv_service_init(service, err));
    SLV_TRY(slv_shim_new(service->loop, config, &shim, err));
    service->context = shim;
    service->is_busy = is_busy;
    SLV_TRY(slv_service_listen_grpc(service, address, slv_shim_methods, shim, err));
    slv_status status = slv_service_run(service, err);
    slv_service_close(service);
    return status;
}
