/* Child processes, which never outlive this one. */
#ifndef SLV_TOOLS_DEMO_SETUP_CHILD_H
#define SLV_TOOLS_DEMO_SETUP_CHILD_H

#include <sys/types.h>

#include "base/bytes.h"

#define SLV_ANY_PORT     "127.0.0.1:0"
#define SLV_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct slv_child_command {
    const char *const *args; /* after the program's name; it ends in NULL */
    /* Each is NAME=VALUE, and the list ends in NULL. The rest of the environment is inherited, but
     * for the user's own signer and token. */
    const char *const *variables;
    const char *log_path; /* for its stderr */
} slv_child_command;

/* One of this program's own services. Start from {0}. */
typedef struct slv_child {
    pid_t pid;
    char address[64]; /* where it listens */
} slv_child;

/* Runs `selvage ARGS...`, and returns once it listens. */
SLV_MUST_CHECK slv_status slv_child_start(const slv_child_command *command, slv_child *child,
                                          slv_error *err);
void slv_child_stop(slv_child *child);

/* Runs another program to its end, and appends what it printed. `program` is sought on PATH. */
SLV_MUST_CHECK slv_status slv_child_run(const char *program, const slv_child_command *command,
                                        slv_writer *output, slv_error *err);

/* A loopback port for a child that others must know of before it starts. Start from {0}. */
typedef struct slv_reserved_port {
    int fd;
    char address[32]; /* empty while none is held */
} slv_reserved_port;

SLV_MUST_CHECK slv_status slv_port_reserve(slv_reserved_port *port, slv_error *err);
void slv_port_release(slv_reserved_port *port);

#endif
