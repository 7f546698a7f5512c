#include "tools/load/load.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <time.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/clock.h"
#include "client/peer/gateway_call.h"
#include "tools/load/commits.h"
#include "tools/load/poster.h"
#include "tools/load/senders.h"

enum {
    TICK_MS = 250
};

typedef struct run {
    slv_load *load;
    slv_load_results *results;
    slv_grpc_channel *channel; /* NULL once it is being closed */
    int64_t timeout_ms;
    int64_t start_ns;
    struct event *ready;
    struct event *tick;
    slv_senders *senders;
    slv_commits commits;
    slv_load_poster poster;

    struct transaction *awaited; /* sent for ordering, by id, and in the order of their deadlines */
    size_t in_flight;
    size_t in_flight_bytes;
    size_t settled;
    bool out_of_memory;
    bool done;
} run;

/* A block can come before Submit's answer, so it lasts until it is settled and no call is out. */
typedef struct transaction {
    run *run;
    slv_load_proposal *proposal; /* whose `failure` is Submit's, if that leaves the outcome open */
    size_t bytes;
    slv_gateway_call call;
    slv_writer submission;
    slv_signer_pending sealing;
    slv_writer seal;
    slv_outcome outcome;
    bool settled;
    int64_t deadline_ms;
    UT_hash_handle hh;
} transaction;

/* Before the gateway, whose loop they are on. */
static void close_signers(slv_load *load)
{
    for (size_t i = 0; i < SLV_COUNT(load->signers); i++) {
        slv_signer_client_free(SLV_TAKE(load->signers[i]));
    }
}

void slv_load_clear(slv_load *load)
{
    close_signers(load);
    slv_gateway_freep(&load->gateway);
    slv_gateway_freep(&load->rollup_gateway);
    slv_sealer_clear(&load->sealer);
}

static void end_phase(const transaction *tx, slv_phase phase)
{
    tx->run->results->entries[tx->proposal->number].ended_ns[phase] =
        slv_clock_steady_ns() - tx->run->start_ns;
}

static void count_settled(run *r)
{
    r->done |= ++r->settled == r->results->count;
}

static void release(transaction *tx)
{
    if (tx->settled && !tx->call.pending) {
        slv_writer_clear(&tx->submission);
        slv_writer_clear(&tx->seal);
        slv_outcome_clear(&tx->outcome);
        slv_load_proposal_free(tx->proposal);
        free(tx);
    }
}

/* `why` is NULL for a valid commit. */
static void settle(transaction *tx, slv_phase phase, const char *reason, const slv_error *why)
{
    run *r = tx->run;
    if (why) {
        slv_load_results_fail(r->results, tx->proposal->number, phase,
                              r->channel ? reason : "interrupted", why);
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

static void on_commit(void *context, slv_view tx_id, uint64_t block, uint8_t code)
{
    run *r = context;
    transaction *tx = NULL;
    if (tx_id.len == SLV_TX_ID_CHARS) {
        HASH_FIND(hh, r->awaited, tx_id.data, SLV_TX_ID_CHARS, tx);
    }
    if (!tx) {
        return;
    }
    end_phase(tx, SLV_PHASE_COMMIT);
    r->results->entries[tx->proposal->number].block = block;
    slv_error why;
    slv_error_set(&why, SLV_E_REJECTED, SLV_NO_HINT,
                  "transaction %.*s is invalid in block %" PRIu64, SLV_SHOW(tx_id), block);
    settle(tx, SLV_PHASE_COMMIT, slv_validation_name(code), code == SLV_TX_VALID ? NULL : &why);
}

static void on_submitted(const slv_error *failure, void *user)
{
    transaction *tx = user;
    if (failure) {
        tx->proposal->failure = *failure;
    }
    if (!tx->settled && tx->call.refused) {
        settle(tx, SLV_PHASE_COMMIT, NULL, failure);
    } else {
        release(tx);
    }
}

static slv_status submit(transaction *tx, slv_error *err)
{
    run *r = tx->run;
    tx->deadline_ms = slv_clock_steady_ms() + r->timeout_ms;
    HASH_ADD(hh, r->awaited, outcome.tx_id, SLV_TX_ID_CHARS, tx);
    if (!tx->hh.tbl) {
        return slv_fail_memory(err);
    }
    tx->call.done = on_submitted;
    SLV_TRY(
        slv_gateway_start_submit(&tx->call, slv_writer_view(&tx->submission), &tx->outcome, err));
    slv_writer_clear(&tx->submission);
    return SLV_OK;
}

/* A transaction seal comes after the endorsement, but its time counts as signing. */
static void count_sealing(const transaction *tx)
{
    int64_t *ended_ns = tx->run->results->entries[tx->proposal->number].ended_ns;
    int64_t endorsed_ns = ended_ns[SLV_PHASE_ENDORSE];
    slv_load_delay_signing(tx->run->load);
    end_phase(tx, SLV_PHASE_ENDORSE);
    ended_ns[SLV_PHASE_SIGN] += ended_ns[SLV_PHASE_ENDORSE] - endorsed_ns;
}

/* `failure` is NULL once the submission has its seal. */
static void submit_sealed(transaction *tx, const slv_error *failure)
{
    if (failure) {
        settle(tx, SLV_PHASE_SIGN, NULL, failure);
        return;
    }
    count_sealing(tx);
    slv_error why;
    if (submit(tx, &why) != SLV_OK) {
        settle(tx, SLV_PHASE_ENDORSE, NULL, &why);
    }
}

static void on_sealed(const slv_error *failure, const cJSON *reply, void *user)
{
    (void)reply;
    transaction *tx = user;
    slv_error why;
    if (!failure && slv_sealer_add_seal(&tx->run->load->sealer, &tx->submission,
                                        slv_writer_view(&tx->seal), &why) != SLV_OK) {
        failure = &why;
    }
    slv_writer_clear(&tx->seal);
    submit_sealed(tx, failure);
}

static void seal(transaction *tx)
{
    slv_load *load = tx->run->load;
    slv_error why;
    if (load->sealer.key) {
        slv_status status = slv_sealer_seal_transaction(&load->sealer, NULL, &tx->submission, &why);
        submit_sealed(tx, status == SLV_OK ? NULL : &why);
        return;
    }
    tx->sealing = (slv_signer_pending){load->signers[SLV_LOAD_SENDERS], on_sealed, .user = tx};
    if (slv_sealer_start_transaction(&load->sealer, &tx->sealing, slv_writer_view(&tx->submission),
                                     &tx->seal, &why) != SLV_OK) {
        submit_sealed(tx, &why);
    }
}

static void on_endorsed(const slv_error *failure, void *user)
{
    transaction *tx = user;
    slv_error why = {SLV_E_UNAVAILABLE, .message = "the load was interrupted"};
    if (failure || !tx->run->channel) {
        settle(tx, SLV_PHASE_ENDORSE, NULL, tx->run->channel ? failure : &why);
        return;
    }
    end_phase(tx, SLV_PHASE_ENDORSE);
    slv_writer_clear(&tx->proposal->proposed);
    slv_writer_clear(&tx->outcome.result);
    if (tx->run->load->sealer.seals_transactions) {
        seal(tx);
    } else if (submit(tx, &why) != SLV_OK) {
        settle(tx, SLV_PHASE_ENDORSE, NULL, &why);
    }
}

static void launch(run *r, slv_load_proposal *proposal)
{
    transaction *tx = calloc(1, sizeof *tx);
    if (!tx) {
        slv_load_proposal_free(proposal);
        r->done = r->out_of_memory = true;
        return;
    }
    *tx = (transaction){r, proposal, .bytes = proposal->proposed.len,
                        .call = {r->load->gateway, on_endorsed, .user = tx}};
    bool full =
        r->in_flight >= r->load->in_flight_max || r->in_flight_bytes > SLV_LOAD_IN_FLIGHT_MAX_BYTES;
    r->in_flight++;
    r->in_flight_bytes += tx->bytes;
    slv_error why;
    if (proposal->failure.status != SLV_OK) {
        bool at_signer = r->results->entries[proposal->number].ended_ns[SLV_PHASE_WAIT];
        settle(tx, at_signer ? SLV_PHASE_SIGN : SLV_PHASE_WAIT, NULL, &proposal->failure);
    } else if (full) {
        slv_error_set(&why, SLV_E_LIMIT, SLV_NO_HINT,
                      "not sent, as %zu transactions were in flight", r->in_flight - 1);
        settle(tx, SLV_PHASE_ENDORSE, "not_sent", &why);
    } else if (slv_gateway_start_endorse(&tx->call, slv_writer_view(&proposal->proposed),
                                         &tx->submission, &tx->outcome, &why) != SLV_OK) {
        settle(tx, SLV_PHASE_ENDORSE, NULL, &why);
    }
}

static void on_ready(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    run *r = user;
    bool lost;
    for (slv_load_proposal *proposal; (proposal = slv_senders_take(r->senders, &lost));) {
        launch(r, proposal);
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
    for (transaction *tx = r->awaited, *next; tx && tx->deadline_ms <= now_ms; tx = next) {
        next = tx->hh.next;
        const slv_error *why =
            tx->proposal->failure.status != SLV_OK ? &tx->proposal->failure : &late;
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
        r->load->progress(r->settled, r->results->count);
    }
    slv_timer_start(r->tick, TICK_MS);
}

/* Closing a client ends its calls, and so settles or releases their transactions. */
static void run_clear(run *r)
{
    slv_senders_free(r->senders);
    slv_commits_stop(&r->commits);
    slv_event_free(r->ready);
    slv_event_free(r->tick);
    r->channel = NULL;
    close_signers(r->load);
    give_up_on_overdue(r, INT64_MAX);
    slv_gateway_free(SLV_TAKE(r->load->gateway));
    slv_load_poster_stop(&r->poster);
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
    r->results->interrupted = true;
    r->results->count = slv_senders_stop(r->senders);
    r->done |= r->settled == r->results->count;
    if (slv_loop_run_until(loop, &r->done, NULL) != SLV_OK) {
        slv_senders_join(r->senders);
        on_ready(-1, 0, r);
    }
}

slv_status slv_load_run(slv_load *load, slv_load_results *results, slv_error *err)
{
    SLV_AUTO(run_clear)
    run r = {load, results, slv_gateway_grpc(load->gateway),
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
    SLV_TRY(slv_load_results_init(results, load->work, err));
    SLV_TRY(slv_commits_start(&r.commits, err));
    SLV_TRY(slv_loop_stop_on_signals(loop, err));
    SLV_TRY(load->rollup_gateway ? slv_load_poster_start(&r.poster, load, err) : SLV_OK);
    SLV_TRY(slv_senders_start(load, results->entries, r.ready, &r.senders, &r.start_ns, err));
    clock_t cpu_before = clock();
    results->count = load->work->count;
    slv_timer_start(r.tick, TICK_MS);
    if (slv_loop_run_until(loop, &r.done, NULL) != SLV_OK) {
        wind_down(&r, loop);
    }
    results->cpu_s = (double)(clock() - cpu_before) / CLOCKS_PER_SEC;
    return r.out_of_memory ? slv_fail_memory(err) : SLV_OK;
}
