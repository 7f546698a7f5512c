/* The thread that posts a key file's roll-ups during a load, as a signer would. */
#ifndef SLV_TOOLS_LOAD_POSTER_H
#define SLV_TOOLS_LOAD_POSTER_H

#include <stdatomic.h>

#include "tools/load/load.h"

/* Start from {0}. */
typedef struct slv_load_poster {
    slv_load *load; /* NULL unless it runs */
    pthread_t thread;
    atomic_bool stopping;
} slv_load_poster;

SLV_MUST_CHECK slv_status slv_load_poster_start(slv_load_poster *poster, slv_load *load,
                                                slv_error *err);
/* Waits for a post that is under way. */
void slv_load_poster_stop(slv_load_poster *poster);

#endif
