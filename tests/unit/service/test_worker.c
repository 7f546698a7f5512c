#include <semaphore.h>

#include "service/worker.h"
#include "support/support.h"

typedef struct task {
    slv_worker_job job;
    sem_t has_begun;
    sem_t may_end;
    bool has_worked;
    bool is_done;
} task;

static void work(void *user)
{
    task *t = user;
    sem_post(&t->has_begun);
    sem_wait(&t->may_end);
    t->has_worked = true;
}

static void done(void *user)
{
    task *t = user;
    assert_true(t->has_worked);
    t->is_done = true;
}

static void add(slv_worker *worker, task *t, unsigned may_end)
{
    *t = (task){.job = {work, done, .user = t}};
    sem_init(&t->has_begun, 0, 0);
    sem_init(&t->may_end, 0, may_end);
    slv_worker_add(worker, &t->job);
}

static void only_a_job_that_has_not_begun_can_be_withdrawn(void **state)
{
    (void)state;
    slv_error err;
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    slv_worker *worker;
    task begun, withdrawn, last;
    assert_int_equal(slv_loop_new(&loop, &err), SLV_OK);
    assert_int_equal(slv_worker_new(loop, &worker, &err), SLV_OK);
    add(worker, &begun, 0);
    add(worker, &withdrawn, 1);
    add(worker, &last, 1);
    sem_wait(&begun.has_begun);
    assert_false(slv_worker_withdraw(&begun.job));
    assert_true(slv_worker_withdraw(&withdrawn.job));

    sem_post(&begun.may_end);
    assert_int_equal(slv_loop_run_until(loop, &last.is_done, &err), SLV_OK);
    assert_true(begun.is_done);
    assert_true(slv_worker_withdraw(&begun.job));
    slv_worker_free(worker);
    assert_false(withdrawn.has_worked);
}

static void it_finishes_its_jobs_before_it_is_freed(void **state)
{
    (void)state;
    slv_error err;
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    slv_worker *worker;
    task one, other;
    assert_int_equal(slv_loop_new(&loop, &err), SLV_OK);
    assert_int_equal(slv_worker_new(loop, &worker, &err), SLV_OK);
    add(worker, &one, 1);
    add(worker, &other, 1);
    slv_worker_free(worker);
    assert_true(one.is_done && other.is_done);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_job_that_has_not_begun_can_be_withdrawn),
        cmocka_unit_test(it_finishes_its_jobs_before_it_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
