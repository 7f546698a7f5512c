/* A few threads that share out the steps of one loop. */
#ifndef SLV_BASE_THREAD_POOL_H
#define SLV_BASE_THREAD_POOL_H

#include "base/bytes.h"

#define SLV_THREADS_MAX 256

typedef struct slv_thread_pool slv_thread_pool;

/* The processors that this process may run on, up to SLV_THREADS_MAX. */
size_t slv_core_count(void);

/* `size` counts the caller's thread, so a pool of one starts none. */
SLV_MUST_CHECK slv_status slv_thread_pool_new(size_t size, slv_thread_pool **pool, slv_error *err);
void slv_thread_pool_free(slv_thread_pool *pool);
SLV_DEFINE_AUTO(slv_thread_pool, slv_thread_pool_free)

typedef void slv_thread_pool_step(void *context, size_t index);

/* Calls `step` once for each index below `count`, and returns when all are done. Steps begin in
 * rising order, on any thread. A NULL pool is the caller alone. One loop runs at a time. */
void slv_thread_pool_run(slv_thread_pool *pool, size_t count, slv_thread_pool_step *step,
                         void *context);

#endif
