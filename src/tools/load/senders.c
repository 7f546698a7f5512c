#include "tools/load/senders.h"

#include <pthread.h>
#include <stdlib.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/encoding.h"

#define HEAD_START_NS (SLV_NS_PER_S / 50) /* for the threads to start in */

typedef struct sender {
    slv_senders *all;
    slv_signer_client *signer;
    pthread_t thread;
} sender;

struct slv_senders {
    slv_load *load;
    slv_load_entry *entries;
    struct event *ready;
    int64_t start_ns;
    slv_writer public_key; /* in base64 */

    /* The sender that holds `turn` waits for the next moment, and the others wait for the turn. */
    pthread_mutex_t turn;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t stopping;
    size_t next;
    size_t end;
    slv_load_proposal *prepared;
    bool lost;

    size_t running;
    sender each[SLV_LOAD_SENDERS];
};

void slv_load_proposal_free(slv_load_proposal *proposal)
{
    if (proposal) {
        slv_writer_clear(&proposal->proposed);
        free(proposal);
    }
}

static void end_phase(const slv_senders *all, size_t number, slv_phase phase)
{
    all->entries[number].ended_ns[phase] = slv_clock_steady_ns() - all->start_ns;
}

/* Spins, as a slower algorithm would: a sleep overshoots by more than the delays in question. */
void slv_load_delay_signing(const slv_load *load)
{
    for (int64_t until_ns = slv_clock_steady_ns() + load->sign_delay_ns;
         slv_clock_steady_ns() < until_ns;) {
    }
}

static void end_signing(const slv_senders *all, size_t number)
{
    slv_load_delay_signing(all->load);
    end_phase(all, number, SLV_PHASE_SIGN);
}

static slv_status propose(const slv_load *load, const slv_filling *filling, slv_writer *proposed,
                          slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_request request;
    SLV_TRY(slv_workload_request(load->work, filling, &arena, &request, err));
    return slv_gateway_propose(load->gateway, &request, proposed, err);
}

static slv_status propose_signed(const sender *self, slv_filling filling, slv_writer *proposed,
                                 slv_error *err)
{
    const slv_senders *all = self->all;
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    end_phase(all, filling.number, SLV_PHASE_WAIT);
    SLV_TRY(slv_signer_client_sign(self->signer, all->load->sign_key, filling.payload, &signature,
                                   err));
    end_signing(all, filling.number);
    filling.signature = slv_writer_view(&signature);
    filling.public_key = slv_writer_view(&all->public_key);
    return propose(all->load, &filling, proposed, err);
}

static slv_status propose_sealed(const sender *self, slv_filling filling, slv_writer *sealed,
                                 slv_error *err)
{
    slv_load *load = self->all->load;
    SLV_TRY(propose(load, &filling, sealed, err));
    end_phase(self->all, filling.number, SLV_PHASE_WAIT);
    SLV_TRY(slv_sealer_seal_request(&load->sealer, self->signer, sealed, err));
    end_signing(self->all, filling.number);
    return SLV_OK;
}

static slv_status prepare(const sender *self, slv_load_proposal *proposal, slv_error *err)
{
    const slv_load *load = self->all->load;
    slv_load_entry *entry = &self->all->entries[proposal->number];
    int64_t late_ns = slv_clock_steady_ns() - self->all->start_ns -
                      slv_workload_due_ns(load->work, proposal->number);
    if (late_ns / SLV_NS_PER_MS > slv_gateway_timeout_ms(load->gateway)) {
        return slv_fail(err, SLV_E_TIMEOUT,
                        SLV_HINT("lower the rate, or see why the signer is slow"),
                        "not sent, as no sender was free within --timeout");
    }
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_workload_write_payload(&payload, load->work, proposal->number);
    SLV_TRY(slv_writer_check(&payload, err));
    const slv_filling filling = {proposal->number, .payload = slv_writer_view(&payload)};
    if (load->hashes_payloads) {
        SLV_TRY(slv_hash_once(SLV_SHA256, filling.payload, entry->payload_hash, err));
    }
    if (load->sign_key) {
        SLV_TRY(propose_signed(self, filling, &proposal->proposed, err));
    } else if (load->sealer.seals_requests) {
        SLV_TRY(propose_sealed(self, filling, &proposal->proposed, err));
    } else {
        SLV_TRY(propose(load, &filling, &proposal->proposed, err));
        end_phase(self->all, proposal->number, SLV_PHASE_WAIT);
        entry->ended_ns[SLV_PHASE_SIGN] = entry->ended_ns[SLV_PHASE_WAIT];
    }
    slv_proposed parsed;
    SLV_TRY(slv_proposed_parse(slv_writer_view(&proposal->proposed), &parsed, err));
    const slv_header *header = &parsed.body.proposal.header;
    return slv_tx_id_hash(header->nonce, header->creator_bytes, entry->tx_id, err);
}

/* False once the schedule has ended. */
static bool await_moment(slv_senders *all, size_t *number)
{
    pthread_mutex_lock(&all->turn);
    pthread_mutex_lock(&all->lock);
    while (all->next < all->end) {
        int64_t due_ns = all->start_ns + slv_workload_due_ns(all->load->work, all->next);
        if (due_ns <= slv_clock_steady_ns()) {
            break;
        }
        pthread_cond_timedwait(&all->stopping, &all->lock,
                               &(struct timespec){due_ns / SLV_NS_PER_S, due_ns % SLV_NS_PER_S});
    }
    bool due = all->next < all->end;
    *number = all->next;
    all->next += due;
    pthread_mutex_unlock(&all->lock);
    pthread_mutex_unlock(&all->turn);
    return due;
}

static void *send_all(void *context)
{
    const sender *self = context;
    slv_senders *all = self->all;
    for (size_t number; await_moment(all, &number);) {
        slv_load_proposal *proposal = calloc(1, sizeof *proposal);
        if (proposal) {
            proposal->number = number;
            proposal->failure.status = prepare(self, proposal, &proposal->failure);
        }
        pthread_mutex_lock(&all->lock);
        all->lost |= !proposal;
        if (proposal) {
            DL_APPEND(all->prepared, proposal);
        }
        pthread_mutex_unlock(&all->lock);
        slv_event_raise(all->ready);
    }
    return NULL;
}

/* So that a wrong address fails at once, and no transaction pays for a connection. */
static slv_status reach_signer(slv_senders *all, slv_error *err)
{
    const slv_load *load = all->load;
    for (size_t i = 0; i < SLV_LOAD_SENDERS && load->signers[i]; i++) {
        SLV_TRY(slv_signer_client_call(load->signers[i],
                                       (slv_signer_call){"GET", .prefix = "/healthz"}, NULL, err));
    }
    if (load->sign_key) {
        SLV_AUTO(slv_key_freep) slv_key *key = NULL;
        SLV_TRY(slv_signer_client_public_key(load->signers[0], load->sign_key, &key, err));
        slv_write_base64(&all->public_key, slv_key_public_der(key));
    }
    return slv_writer_check(&all->public_key, err);
}

static void init_locks(slv_senders *all)
{
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&all->stopping, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&all->turn, NULL);
    pthread_mutex_init(&all->lock, NULL);
}

slv_status slv_senders_start(slv_load *load, slv_load_entry *entries, struct event *ready,
                             slv_senders **senders, int64_t *start_ns, slv_error *err)
{
    slv_senders *all = *senders = malloc(sizeof *all);
    if (!all) {
        return slv_fail_memory(err);
    }
    *all = (slv_senders){load, entries, ready, .end = load->work->count};
    init_locks(all);
    SLV_TRY(reach_signer(all, err));
    *start_ns = all->start_ns = slv_clock_steady_ns() + HEAD_START_NS;
    for (; all->running < SLV_LOAD_SENDERS; all->running++) {
        sender *self = &all->each[all->running];
        *self = (sender){all, .signer = load->signers[all->running]};
        if (pthread_create(&self->thread, NULL, send_all, self) != 0) {
            return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
        }
    }
    return SLV_OK;
}

slv_load_proposal *slv_senders_take(slv_senders *senders, bool *lost)
{
    pthread_mutex_lock(&senders->lock);
    slv_load_proposal *proposal = senders->prepared;
    if (proposal) {
        DL_DELETE(senders->prepared, proposal);
    }
    *lost = senders->lost;
    pthread_mutex_unlock(&senders->lock);
    return proposal;
}

size_t slv_senders_stop(slv_senders *senders)
{
    pthread_mutex_lock(&senders->lock);
    size_t end = senders->end = senders->next;
    pthread_cond_broadcast(&senders->stopping);
    pthread_mutex_unlock(&senders->lock);
    return end;
}

void slv_senders_join(slv_senders *senders)
{
    while (senders->running) {
        pthread_join(senders->each[--senders->running].thread, NULL);
    }
}

void slv_senders_free(slv_senders *senders)
{
    if (!senders) {
        return;
    }
    (void)slv_senders_stop(senders);
    slv_senders_join(senders);
    bool lost;
    for (slv_load_proposal *proposal; (proposal = slv_senders_take(senders, &lost));) {
        slv_load_proposal_free(proposal);
    }
    pthread_cond_destroy(&senders->stopping);
    pthread_mutex_destroy(&senders->lock);
    pthread_mutex_destroy(&senders->turn);
    slv_writer_clear(&senders->public_key);
    free(senders);
}
