#include "base/crew.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct loop {
    slv_crew_step *step;
    void *context;
    size_t count;
    atomic_size_t next;
} loop;

struct slv_crew {
    pthread_mutex_t lock;
    pthread_cond_t begun;
    pthread_cond_t ended;
    loop *open; /* that a hand may still join, or NULL */
    uint64_t round;
    size_t busy;
    bool dismissed;
    size_t hand_count;
    pthread_t hands[];
};

size_t slv_crew_cores(void)
{
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                       : SLV_CREW_MAX;
    return count < SLV_CREW_MAX ? count : SLV_CREW_MAX;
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
    slv_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    for (uint64_t served = 0; !crew->dismissed;) {
        loop *work = crew->open;
        if (!work || crew->round == served) {
            pthread_cond_wait(&crew->begun, &crew->lock);
            continue;
        }
        served = crew->round;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);
        take_steps(work);
        pthread_mutex_lock(&crew->lock);
        if (--crew->busy == 0) {
            pthread_cond_signal(&crew->ended);
        }
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Signals stay with the caller's thread. A hand that cannot be started is done without. */
static void hire(slv_crew *crew, size_t count)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (crew->hand_count < count &&
           pthread_create(&crew->hands[crew->hand_count], NULL, serve, crew) == 0) {
        crew->hand_count++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

slv_status slv_crew_new(size_t size, slv_crew **crew, slv_error *err)
{
    size_t hands = size ? size - 1 : 0;
    slv_crew *made = calloc(1, sizeof *made + hands * sizeof(pthread_t));
    if (!made) {
        return slv_fail_memory(err);
    }
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->begun, NULL);
    pthread_cond_init(&made->ended, NULL);
    hire(made, hands);
    *crew = made;
    return SLV_OK;
}

void slv_crew_free(slv_crew *crew)
{
    if (!crew) {
        return;
    }
    pthread_mutex_lock(&crew->lock);
    crew->dismissed = true;
    pthread_cond_broadcast(&crew->begun);
    pthread_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < crew->hand_count; i++) {
        pthread_join(crew->hands[i], NULL);
    }
    pthread_cond_destroy(&crew->ended);
    pthread_cond_destroy(&crew->begun);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

void slv_crew_run(slv_crew *crew, size_t count, slv_crew_step *step, void *context)
{
    loop work = {.step = step, .context = context, .count = count};
    if (!crew || crew->hand_count == 0 || count < 2) {
        take_steps(&work);
        return;
    }
    pthread_mutex_lock(&crew->lock);
    crew->open = &work;
    crew->round++;
    pthread_cond_broadcast(&crew->begun);
    pthread_mutex_unlock(&crew->lock);

    take_steps(&work);

    pthread_mutex_lock(&crew->lock);
    crew->open = NULL;
    while (crew->busy) {
        pthread_cond_wait(&crew->ended, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}
