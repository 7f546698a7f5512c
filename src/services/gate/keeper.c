#include "services/gate/keeper.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

struct slv_gate_keeper {
    slv_gate_signatures *signatures;
    struct event *finished;
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t wake;
    slv_gate_keeping *waiting;
    slv_gate_keeping *written; /* or failed */
    bool stopping;
};

void slv_gate_keeping_free(slv_gate_keeping *keeping)
{
    slv_writer_clear(&keeping->records);
    free(keeping);
}

static slv_status add_all(slv_gate_signatures *signatures, slv_gate_keeping *group, slv_error *err)
{
    for (slv_gate_keeping *at = group; at; at = at->next) {
        slv_status status = slv_gate_signatures_add(signatures, slv_writer_view(&at->records),
                                                    at->are_verified, at->block, err);
        if (status == SLV_E_LIMIT) {
            at->failure = *err;
        } else if (status != SLV_OK) {
            return status;
        }
    }
    return SLV_OK;
}

static void commit(slv_gate_signatures *signatures, slv_gate_keeping *group)
{
    slv_error why;
    slv_status status = slv_database_begin(signatures->database, &why);
    if (status == SLV_OK) {
        status = slv_database_end(signatures->database, add_all(signatures, group, &why), &why);
    }
    for (slv_gate_keeping *at = group; at && status != SLV_OK; at = at->next) {
        slv_error_set(&at->failure, status, SLV_NO_HINT, "the gate cannot store its signatures: %s",
                      why.message);
    }
}

static void *keep_committing(void *argument)
{
    slv_gate_keeper *keeper = argument;
    pthread_mutex_lock(&keeper->lock);
    while (!keeper->stopping) {
        slv_gate_keeping *group = SLV_TAKE(keeper->waiting);
        if (!group) {
            pthread_cond_wait(&keeper->wake, &keeper->lock);
            continue;
        }
        pthread_mutex_unlock(&keeper->lock);
        commit(keeper->signatures, group);
        pthread_mutex_lock(&keeper->lock);
        DL_CONCAT(keeper->written, group);
        slv_event_raise(keeper->finished);
    }
    pthread_mutex_unlock(&keeper->lock);
    return NULL;
}

static void on_finished(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_gate_keeper *keeper = user;
    pthread_mutex_lock(&keeper->lock);
    slv_gate_keeping *at = SLV_TAKE(keeper->written);
    pthread_mutex_unlock(&keeper->lock);
    for (slv_gate_keeping *next; at; at = next) {
        next = at->next;
        if (at->done) {
            at->done(at->failure.status == SLV_OK ? NULL : &at->failure, at->user);
        }
        slv_gate_keeping_free(at);
    }
}

slv_status slv_gate_keeper_new(slv_loop *loop, slv_gate_signatures *signatures,
                               slv_gate_keeper **keeper, slv_error *err)
{
    slv_gate_keeper *made = *keeper = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_gate_keeper){signatures, evtimer_new(slv_loop_base(loop), on_finished, made),
                              .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    made->started =
        made->finished && pthread_create(&made->thread, NULL, keep_committing, made) == 0;
    return made->started ? SLV_OK
                         : slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
}

void slv_gate_keeper_free(slv_gate_keeper *keeper)
{
    if (!keeper) {
        return;
    }
    pthread_mutex_lock(&keeper->lock);
    keeper->stopping = true;
    pthread_cond_signal(&keeper->wake);
    pthread_mutex_unlock(&keeper->lock);
    if (keeper->started) {
        pthread_join(keeper->thread, NULL);
    }
    DL_CONCAT(keeper->written, keeper->waiting);
    for (slv_gate_keeping *at = keeper->written, *next; at; at = next) {
        next = at->next;
        slv_gate_keeping_free(at);
    }
    slv_event_free(keeper->finished);
    free(keeper);
}

void slv_gate_keeper_add(slv_gate_keeper *keeper, slv_gate_keeping *keeping)
{
    pthread_mutex_lock(&keeper->lock);
    DL_APPEND(keeper->waiting, keeping);
    pthread_cond_signal(&keeper->wake);
    pthread_mutex_unlock(&keeper->lock);
}
