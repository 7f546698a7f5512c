#include "load/load.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <time.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "client/peer/gateway_failure.h"
#include "fabric/gateway_messages.h"
#include "load/commits.h"
#include "load/senders.h"
#include "net/grpc/unary.h"

enum {
    TICK_MS = 250
};

typedef struct run {
    slv_load *load;
    slv_logbook *book;
    slv_grpc_channel *channel; /* NULL once it is being closed */
    int64_t timeout_ms;
    int64_t start_ns;
    struct event *ready;
    struct event *tick;
    slv_senders *senders;
    slv_commits commits;

    struct flight *awaited; /* sent for ordering, by id, and in the order of their deadlines */
    size_t in_flight;
    size_t in_flight_bytes;
    size_t settled;
    bool out_of_memory;
    bool done;
} run;

/* A block can come before Submit's answer, so it lasts until it is settled and no call is out. */
typedef struct flight {
    run *run;
    slv_parcel *parcel; /* whose `failure` is Submit's, if that leaves the outcome open */
    size_t bytes;
    bool calling;
    bool settled;
    int64_t deadline_ms;
    char tx_id[SLV_TX_ID_CHARS];
    UT_hash_handle hh;
} flight;

void slv_load_clear(slv_load *load)
{
    slv_gateway_freep(&load->gateway);
    for (size_t i = 0; i < SLV_LOAD_SENDERS; i++) {
        slv_signer_client_freep(&load->signers[i]);
    }
}

static void end_phase(const flight *tx, slv_phase phase)
{
    tx->run->book->entries[tx->parcel->number].ended_ns[phase] =
        slv_clock_steady_ns() - tx->run->start_ns;
}

static void count_settled(run *r)
{
    r->done |= ++r->settled == r->book->count;
}

static void release(flight *tx)
{
    if (tx->settled && !tx->calling) {
        slv_parcel_free(tx->parcel);
        free(tx);
    }
}

/* `why` is NULL for a valid commit. */
static void settle(flight *tx, slv_phase phase, const char *reason, const slv_error *why)
{
    run *r = tx->run;
    if (why) {
        slv_logbook_fail(r->book, tx->parcel->number, phase, r->channel ? reason : "interrupted",
                         why);
    }
    if (tx->hh.tbl) {
        HASH_DEL(r->awaited, tx);
    }
    r->in_flight--;
    r->in_flight_bytes -= tx->bytes;
    count_settled(r);
    tx->settled = true;
    release(tx);
}

static slv_status call(flight *tx, const char *path, slv_grpc_done *done, slv_error *err)
{
    const slv_grpc_request request = {path, slv_writer_view(&tx->parcel->request),
                                      tx->run->timeout_ms};
    SLV_TRY(slv_grpc_unary(tx->run->channel, &request, done, tx, err));
    slv_writer_clear(&tx->parcel->request);
    tx->calling = true;
    return SLV_OK;
}

static void on_commit(void *context, slv_view tx_id, uint64_t block, uint8_t code)
{
    run *r = context;
    flight *tx = NULL;
    if (tx_id.len == sizeof tx->tx_id) {
        HASH_FIND(hh, r->awaited, tx_id.data, sizeof tx->tx_id, tx);
    }
    if (!tx) {
        return;
    }
    end_phase(tx, SLV_PHASE_COMMIT);
    r->book->entries[tx->parcel->number].block = block;
    slv_error why;
    slv_error_set(&why, SLV_E_REJECTED, SLV_NO_HINT,
                  "transaction %.*s is invalid in block %" PRIu64, SLV_SHOW(tx_id), block);
    settle(tx, SLV_PHASE_COMMIT, slv_validation_name(code), code == SLV_TX_VALID ? NULL : &why);
}

static void on_submitted(const slv_grpc_result *result, slv_view reply, void *user)
{
    (void)reply;
    flight *tx = user;
    tx->calling = false;
    slv_error *why = &tx->parcel->failure;
    why->status = slv_gateway_check_result(result, why);
    if (!tx->settled && why->status != SLV_OK && slv_gateway_submit_was_refused(result)) {
        settle(tx, SLV_PHASE_COMMIT, NULL, why);
    } else {
        release(tx);
    }
}

static slv_status submit(flight *tx, slv_view reply, slv_error *err)
{
    run *r = tx->run;
    slv_parcel *parcel = tx->parcel;
    slv_proposed proposed;
    slv_prepared prepared;
    SLV_TRY(slv_proposed_parse(slv_writer_view(&parcel->proposed), &proposed, err));
    SLV_TRY(slv_gateway_read_prepared(reply, &proposed, &prepared, err));
    end_phase(tx, SLV_PHASE_ENDORSE);
    SLV_TRY(slv_gateway_write_submit(slv_gateway_identity(r->load->gateway), &proposed, &prepared,
                                     &parcel->request, err));
    slv_writer_clear(&parcel->proposed);
    memcpy(tx->tx_id, slv_hex(SLV_VIEW_OF(r->book->entries[parcel->number].tx_id)).text,
           sizeof tx->tx_id);
    tx->deadline_ms = slv_clock_steady_ms() + r->timeout_ms;
    HASH_ADD(hh, r->awaited, tx_id, sizeof tx->tx_id, tx);
    return tx->hh.tbl ? call(tx, SLV_GATEWAY_SUBMIT, on_submitted, err) : slv_fail_memory(err);
}

static void on_endorsed(const slv_grpc_result *result, slv_view reply, void *user)
{
    flight *tx = user;
    tx->calling = false;
    slv_error why = {SLV_E_UNAVAILABLE, .message = "the load was interrupted"};
    if (!tx->run->channel || slv_gateway_check_result(result, &why) != SLV_OK ||
        submit(tx, reply, &why) != SLV_OK) {
        settle(tx, SLV_PHASE_ENDORSE, NULL, &why);
    }
}

static void launch(run *r, slv_parcel *parcel)
{
    flight *tx = calloc(1, sizeof *tx);
    if (!tx) {
        slv_parcel_free(parcel);
        r->done = r->out_of_memory = true;
        return;
    }
    *tx = (flight){r, parcel, .bytes = parcel->request.len};
    bool full =
        r->in_flight >= r->load->in_flight_max || r->in_flight_bytes > SLV_LOAD_IN_FLIGHT_MAX_BYTES;
    r->in_flight++;
    r->in_flight_bytes += tx->bytes;
    slv_error why;
    if (parcel->failure.status != SLV_OK) {
        bool at_signer = r->book->entries[parcel->number].ended_ns[SLV_PHASE_WAIT];
        settle(tx, at_signer ? SLV_PHASE_SIGN : SLV_PHASE_WAIT, NULL, &parcel->failure);
    } else if (full) {
        slv_error_set(&why, SLV_E_LIMIT, SLV_NO_HINT,
                      "not sent, as %zu transactions were in flight", r->in_flight - 1);
        settle(tx, SLV_PHASE_ENDORSE, "not_sent", &why);
    } else if (call(tx, SLV_GATEWAY_ENDORSE, on_endorsed, &why) != SLV_OK) {
        settle(tx, SLV_PHASE_ENDORSE, NULL, &why);
    }
}

static void on_ready(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    run *r = user;
    bool lost;
    for (slv_parcel *parcel; (parcel = slv_senders_take(r->senders, &lost));) {
        launch(r, parcel);
    }
    r->out_of_memory |= lost;
    r->done |= lost;
}

/* Those may yet commit. */
static void give_up_on_overdue(run *r, int64_t now_ms)
{
    slv_error late;
    slv_error_set(&late, SLV_E_TIMEOUT, SLV_NO_HINT,
                  "in no block %" PRId64 " ms after it was sent for ordering", r->timeout_ms);
    if (r->commits.failure.status != SLV_OK) {
        late = r->commits.failure;
        slv_error_prefix(&late, "cannot read the peer's blocks");
    }
    for (flight *tx = r->awaited, *next; tx && tx->deadline_ms <= now_ms; tx = next) {
        next = tx->hh.next;
        const slv_error *why = tx->parcel->failure.status != SLV_OK ? &tx->parcel->failure : &late;
        settle(tx, SLV_PHASE_COMMIT, "unknown", why);
    }
}

static void on_tick(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    run *r = user;
    slv_commits_keep_open(&r->commits);
    give_up_on_overdue(r, slv_clock_steady_ms());
    if (r->load->progress) {
        r->load->progress(r->settled, r->book->count);
    }
    slv_timer_start(r->tick, TICK_MS);
}

/* Closing the gateway ends the calls that are out, and so settles or releases their flights. */
static void run_clear(run *r)
{
    slv_senders_free(r->senders);
    slv_commits_stop(&r->commits);
    slv_event_free(r->ready);
    slv_event_free(r->tick);
    r->channel = NULL;
    give_up_on_overdue(r, INT64_MAX);
    slv_gateway_free(SLV_TAKE(r->load->gateway));
}

/* What cannot be built once cannot be built at all. */
static slv_status try_first(const slv_load *load, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    slv_request request;
    slv_workload_write_payload(&payload, load->work, 0);
    SLV_TRY(slv_workload_request(load->work, &(slv_filling){.payload = slv_writer_view(&payload)},
                                 &arena, &request, err));
    return slv_gateway_propose(load->gateway, &request, &proposed, err);
}

/* A large payload passes through a dozen buffers. Were each mapped afresh, page faults would be
 * most of the generator's work, and taken from the network that shares its cores. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

/* After a second signal, run_clear settles what is left as interrupted. */
static void wind_down(run *r, slv_loop *loop)
{
    r->book->interrupted = true;
    r->book->count = slv_senders_stop(r->senders);
    r->done |= r->settled == r->book->count;
    if (slv_loop_run_until(loop, &r->done, NULL) != SLV_OK) {
        slv_senders_join(r->senders);
        on_ready(-1, 0, r);
    }
}

slv_status slv_load_run(slv_load *load, slv_logbook *book, slv_error *err)
{
    SLV_AUTO(run_clear)
    run r = {load, book, slv_gateway_grpc(load->gateway),
             .timeout_ms = slv_gateway_timeout_ms(load->gateway)};
    slv_loop *loop = slv_grpc_channel_loop(r.channel);
    r.commits = (slv_commits){load->gateway, on_commit, .context = &r};
    r.ready = event_new(slv_loop_base(loop), -1, 0, on_ready, &r);
    r.tick = evtimer_new(slv_loop_base(loop), on_tick, &r);
    if (!r.ready || !r.tick) {
        return slv_fail_memory(err);
    }
    keep_freed_memory();
    SLV_TRY(try_first(load, err));
    SLV_TRY(slv_logbook_init(book, load->work, err));
    SLV_TRY(slv_commits_start(&r.commits, err));
    SLV_TRY(slv_loop_stop_on_signals(loop, err));
    SLV_TRY(slv_senders_start(load, book->entries, r.ready, &r.senders, &r.start_ns, err));
    clock_t cpu_before = clock();
    book->count = load->work->count;
    slv_timer_start(r.tick, TICK_MS);
    if (slv_loop_run_until(loop, &r.done, NULL) != SLV_OK) {
        wind_down(&r, loop);
    }
    book->cpu_s = (double)(clock() - cpu_before) / CLOCKS_PER_SEC;
    return r.out_of_memory ? slv_fail_memory(err) : SLV_OK;
}
