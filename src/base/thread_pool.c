#include "base/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct loop {
    slv_thread_pool_step *step;
    void *context;
    size_t count;
    atomic_size_t next;
} loop;

struct slv_thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t begun;
    pthread_cond_t ended;
    loop *open; /* that a worker may still join, or NULL */
    uint64_t round;
    size_t busy;
    bool stopping;
    size_t worker_count;
    pthread_t workers[];
};

size_t slv_core_count(void)
{
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                       : SLV_THREADS_MAX;
    return count < SLV_THREADS_MAX ? count : SLV_THREADS_MAX;
}

static void take_steps(loop *work)
{
    for (size_t i;
         (i = atomic_fetch_add_explicit(&work->next, 1, memory_order_relaxed)) < work->count;) {
        work->step(work->context, i);
    }
}

static void *serve(void *context)
{
    slv_thread_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    for (uint64_t served = 0; !pool->stopping;) {
        loop *work = pool->open;
        if (!work || pool->round == served) {
            pthread_cond_wait(&pool->begun, &pool->lock);
            continue;
        }
        served = pool->round;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        take_steps(work);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0) {
            pthread_cond_signal(&pool->ended);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Signals stay with the caller's thread. A worker that cannot be started is done without. */
static void start_workers(slv_thread_pool *pool, size_t count)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (pool->worker_count < count &&
           pthread_create(&pool->workers[pool->worker_count], NULL, serve, pool) == 0) {
        pool->worker_count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

slv_status slv_thread_pool_new(size_t size, slv_thread_pool **pool, slv_error *err)
{
    size_t workers = size ? size - 1 : 0;
    slv_thread_pool *made = calloc(1, sizeof *made + workers * sizeof(pthread_t));
    if (!made) {
        return slv_fail_memory(err);
    }
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->begun, NULL);
    pthread_cond_init(&made->ended, NULL);
    start_workers(made, workers);
    *pool = made;
    return SLV_OK;
}

void slv_thread_pool_free(slv_thread_pool *pool)
{
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->begun);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->worker_count; i++) {
        pthread_join(pool->workers[i], NULL);
    }
    pthread_cond_destroy(&pool->ended);
    pthread_cond_destroy(&pool->begun);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void slv_thread_pool_run(slv_thread_pool *pool, size_t count, slv_thread_pool_step *step,
                         void *context)
{
    loop work = {.step = step, .context = context, .count = count};
    if (!pool || pool->worker_count == 0 || count < 2) {
        take_steps(&work);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->open = &work;
    pool->round++;
    pthread_cond_broadcast(&pool->begun);
    pthread_mutex_unlock(&pool->lock);

    take_steps(&work);

    pthread_mutex_lock(&pool->lock);
    pool->open = NULL;
    while (pool->busy) {
        pthread_cond_wait(&pool->ended, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}
