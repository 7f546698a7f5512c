/* One of this program's own services, as a child process that never outlives it. */
#ifndef SLV_TOOLS_DEMO_CHILD_H
#define SLV_TOOLS_DEMO_CHILD_H

#include <sys/types.h>

#include "base/bytes.h"

/* Start from {0}. */
typedef struct slv_child {
    pid_t pid;
    char address[64]; /* where it listens */
} slv_child;

/* Runs `selvage ARGS...`, with its log in `log_path`, and returns once it listens. `args` ends in
 * NULL. `variable` is one more "NAME=value" for its environment, or NULL. */
SLV_MUST_CHECK slv_status slv_child_start(const char *const *args, const char *variable,
                                          const char *log_path, slv_child *child, slv_error *err);
void slv_child_stop(slv_child *child);

/* A loopback port for a child that others must know of before it starts. Start from {0}. */
typedef struct slv_reserved_port {
    int fd;
    char address[32]; /* empty while none is held */
} slv_reserved_port;

SLV_MUST_CHECK slv_status slv_port_reserve(slv_reserved_port *port, slv_error *err);
void slv_port_release(slv_reserved_port *port);

#endif
