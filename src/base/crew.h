/* A few threads that share out the steps of one loop. */
#ifndef SLV_BASE_CREW_H
#define SLV_BASE_CREW_H

#include "base/bytes.h"

#define SLV_CREW_MAX 256

typedef struct slv_crew slv_crew;

/* The processors that this process may run on, up to SLV_CREW_MAX. */
size_t slv_crew_cores(void);

/* `size` counts the caller's thread, so a crew of one starts none. */
SLV_MUST_CHECK slv_status slv_crew_new(size_t size, slv_crew **crew, slv_error *err);
void slv_crew_free(slv_crew *crew);
SLV_DEFINE_AUTO(slv_crew, slv_crew_free)

typedef void slv_crew_step(void *context, size_t index);

/* Calls `step` once for each index below `count`, and returns when all are done. Steps begin in
 * rising order, on any thread. A NULL crew is the caller alone. One loop runs at a time. */
void slv_crew_run(slv_crew *crew, size_t count, slv_crew_step *step, void *context);

#endif
