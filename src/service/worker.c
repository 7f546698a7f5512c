#include "service/worker.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <utlist.h>

struct slv_worker {
    pthread_t thread;
    struct event *has_finished;
    pthread_mutex_t lock; /* of the rest, and of each job's `has_begun` */
    pthread_cond_t changed;
    slv_worker_job *waiting;
    slv_worker_job *finished;
    bool is_ending;
};

static void *run(void *user)
{
    slv_worker *worker = user;
    pthread_mutex_lock(&worker->lock);
    while (worker->waiting || !worker->is_ending) {
        slv_worker_job *job = worker->waiting;
        if (!job) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        DL_DELETE(worker->waiting, job);
        job->has_begun = true;
        pthread_mutex_unlock(&worker->lock);
        job->work(job->user);
        pthread_mutex_lock(&worker->lock);
        DL_APPEND(worker->finished, job);
        slv_event_raise(worker->has_finished);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static void on_finished(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_worker *worker = user;
    pthread_mutex_lock(&worker->lock);
    slv_worker_job *job = SLV_TAKE(worker->finished);
    pthread_mutex_unlock(&worker->lock);
    for (slv_worker_job *next; job; job = next) {
        next = job->next;
        job->worker = NULL;
        job->done(job->user);
    }
}

/* Signals stay with the loop's thread. */
static bool start_thread(slv_worker *worker)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool started = pthread_create(&worker->thread, NULL, run, worker) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

slv_status slv_worker_new(slv_loop *loop, slv_worker **worker, slv_error *err)
{
    slv_worker *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_worker){.has_finished = event_new(slv_loop_base(loop), -1, 0, on_finished, made),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    if (!made->has_finished || !start_thread(made)) {
        slv_event_free(made->has_finished);
        free(made);
        return slv_fail(err, SLV_E_MEMORY, SLV_NO_HINT, "cannot start a thread");
    }
    *worker = made;
    return SLV_OK;
}

void slv_worker_free(slv_worker *worker)
{
    if (!worker) {
        return;
    }
    pthread_mutex_lock(&worker->lock);
    worker->is_ending = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
    on_finished(-1, 0, worker);
    slv_event_free(worker->has_finished);
    free(worker);
}

void slv_worker_add(slv_worker *worker, slv_worker_job *job)
{
    job->worker = worker;
    pthread_mutex_lock(&worker->lock);
    DL_APPEND(worker->waiting, job);
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

bool slv_worker_withdraw(slv_worker_job *job)
{
    slv_worker *worker = job->worker;
    if (!worker) {
        return true;
    }
    pthread_mutex_lock(&worker->lock);
    if (!job->has_begun) {
        DL_DELETE(worker->waiting, job);
        job->worker = NULL;
    }
    pthread_mutex_unlock(&worker->lock);
    return !job->worker;
}
