#include "bench/crypto/turn.h"

#include <malloc.h>
#include <time.h>

#define SLOW_DIVISOR 8

typedef struct turn {
    bench_entrant *entrant;
    const bench_task *task;
    void *keys[BENCH_KEYS]; /* those that are held */
} turn;

static void release_keys(turn *t)
{
    for (size_t i = 0; i < BENCH_KEYS; i++) {
        if (t->keys[i]) {
            t->entrant->library->release(t->keys[i]);
        }
    }
}

static double thread_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

size_t bench_turn_length(const bench_library *library, bench_key_use use)
{
    size_t length = use == BENCH_EXPANDED ? BENCH_MESSAGES : BENCH_KEYS;
    return library->slow ? length / SLOW_DIVISOR : length;
}

static void *obtain_key(const turn *t, size_t i)
{
    const bench_library *library = t->entrant->library;
    if (t->task->operation == BENCH_KEYGEN) {
        return library->generate(t->task->set);
    }
    if (t->task->operation == BENCH_SIGN) {
        return library->read_private(t->task->set, &t->entrant->private_keys[i]);
    }
    return library->read_public(t->task->set, &t->entrant->public_keys[i]);
}

static bool use_key(const turn *t, void *key, size_t i)
{
    const bench_library *library = t->entrant->library;
    if (t->task->operation == BENCH_SIGN) {
        return library->sign(key, &t->task->messages[i], &t->entrant->signatures[i]);
    }
    if (t->task->operation == BENCH_VERIFY) {
        return library->verify(key, &t->task->messages[i], &t->entrant->signatures[i]);
    }
    return true; /* keygen's work was to obtain it */
}

static bool use_new_key(turn *t, size_t i)
{
    t->keys[i] = obtain_key(t, i);
    bool ok = t->keys[i] && use_key(t, t->keys[i], i);
    if (ok && t->task->use == BENCH_FREED) {
        t->entrant->library->release(SLV_TAKE(t->keys[i]));
    }
    return ok;
}

static bool prepare(turn *t)
{
    if (t->task->use == BENCH_KEPT) {
        malloc_trim(0); /* or the keys would move into pages that earlier turns have paid for */
        return true;
    }
    /* A public key of Selvage keeps its expansion from its second use. */
    return use_new_key(t, 0) && (t->task->use != BENCH_EXPANDED || use_key(t, t->keys[0], 0));
}

static bool store_keys(const turn *t, size_t count)
{
    bench_entrant *entrant = t->entrant;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = entrant->library->write(t->keys[i], &entrant->private_keys[i],
                                     &entrant->public_keys[i]);
    }
    return ok;
}

slv_status bench_turn(bench_entrant *entrant, const bench_task *task, double *mean_us,
                      slv_error *err)
{
    SLV_AUTO(release_keys) turn t = {.entrant = entrant, .task = task};
    size_t length = bench_turn_length(entrant->library, task->use);
    bool ok = prepare(&t);

    double start_us = thread_us();
    for (size_t i = 0; ok && i < length; i++) {
        ok = task->use == BENCH_EXPANDED ? use_key(&t, t.keys[0], i) : use_new_key(&t, i);
    }
    *mean_us = (thread_us() - start_us) / (double)length;

    if (ok && task->operation == BENCH_KEYGEN && task->use == BENCH_KEPT) {
        ok = store_keys(&t, length);
    }
    if (!ok) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "%s %s failed", entrant->library->name,
                        entrant->library->version());
    }
    return SLV_OK;
}
