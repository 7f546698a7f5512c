/* A thread beside a loop, for work that would hold up the loop's other callers. It takes its jobs
 * in order. Every function here is for the loop's thread. */
#ifndef SLV_SERVICE_WORKER_H
#define SLV_SERVICE_WORKER_H

#include "net/loop.h"

typedef struct slv_worker slv_worker;

/* Set the first three members, and zero the rest. It must not move. */
typedef struct slv_worker_job {
    void (*work)(void *user); /* on the worker's thread */
    void (*done)(void *user); /* then on the loop's. It may free the job. */
    void *user;

    slv_worker *worker; /* until `done` */
    bool has_begun;
    struct slv_worker_job *prev, *next;
} slv_worker_job;

SLV_MUST_CHECK slv_status slv_worker_new(slv_loop *loop, slv_worker **worker, slv_error *err);
/* Finishes every job first. Accepts NULL. */
void slv_worker_free(slv_worker *worker);

void slv_worker_add(slv_worker *worker, slv_worker_job *job);
/* False if it is too late: the job must then last until its `done`. Accepts one that no worker
 * has. */
SLV_MUST_CHECK bool slv_worker_withdraw(slv_worker_job *job);

#endif
