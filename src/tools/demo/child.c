#include "tools/demo/child.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/text.h"

enum {
    START_TIMEOUT_MS = 30000,
    EXIT_CANNOT_RUN = 127,
};

/* `first`, unless it is NULL, and then the strings of `rest`. */
static char **join(slv_arena *arena, const char *first, const char *const *rest)
{
    size_t count = 0;
    while (rest[count]) {
        count++;
    }
    const char **all = SLV_ARENA_NEW(arena, const char *, count + 2);
    if (all) {
        all[0] = first;
        memcpy((void *)(all + (first != NULL)), (const void *)rest, count * sizeof *rest);
    }
    return (char **)all;
}

/* Not posix_spawn, which cannot ask for a signal at the parent's death. */
static pid_t spawn(char **argv, char **environment, int out_fd, int log_fd)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent &&
            dup2(out_fd, STDOUT_FILENO) >= 0 && dup2(log_fd, STDERR_FILENO) >= 0) {
            execve("/proc/self/exe", argv, environment);
        }
        _exit(EXIT_CANNOT_RUN);
    }
    return pid;
}

/* A service writes its one line whole, and a pipe keeps so short a write together. */
static bool read_address(int fd, slv_child *child)
{
    char line[128] = {0};
    struct pollfd ready = {.fd = fd, .events = POLLIN};
    return poll(&ready, 1, START_TIMEOUT_MS) == 1 && read(fd, line, sizeof line - 1) > 0 &&
           sscanf(line, "listening on %63s", child->address) == 1;
}

static slv_status fail_start(const char *name, const char *log_path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer log = {0};
    SLV_TRY(slv_file_read(log_path, SLV_MIB, &log, err));
    slv_view said = slv_text_trim(slv_writer_view(&log));
    return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "`selvage %s` did not start: %.*s", name,
                    SLV_SHOW(said));
}

slv_status slv_child_start(const char *const *args, const char *variable, const char *log_path,
                           slv_child *child, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    char **argv = join(&arena, "selvage", args);
    char **environment = join(&arena, variable, (const char *const *)environ); /* the first wins */
    if (!argv || !environment) {
        return slv_fail_memory(err);
    }
    SLV_AUTO(slv_fd_close)
    int log_fd = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, SLV_MODE_PUBLIC);
    int ends[2];
    if (log_fd < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        return slv_fail_errno(err, "cannot create %s", log_path);
    }
    SLV_AUTO(slv_fd_close) int from_child = ends[0];
    SLV_AUTO(slv_fd_close) int to_parent = ends[1];
    child->pid = spawn(argv, environment, to_parent, log_fd);
    if (child->pid < 0) {
        return slv_fail_errno(err, "cannot start `selvage %s`", args[0]);
    }
    slv_fd_close(&to_parent);
    return read_address(from_child, child) ? SLV_OK : fail_start(args[0], log_path, err);
}

void slv_child_stop(slv_child *child)
{
    if (child->pid > 0) {
        kill(child->pid, SIGTERM);
        waitpid(child->pid, NULL, 0);
    }
    *child = (slv_child){0};
}

/* Linux hands a bound port to nobody else. It still lets a service that names it listen there, as
 * long as both sockets have SO_REUSEADDR and this one never listens. */
slv_status slv_port_reserve(slv_reserved_port *port, slv_error *err)
{
    const int on = 1;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t len = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(fd, (struct sockaddr *)&address, len) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &len) != 0) {
        slv_status status = slv_fail_errno(err, "cannot reserve a port on 127.0.0.1");
        slv_fd_close(&fd);
        return status;
    }
    (void)snprintf(port->address, sizeof port->address, "127.0.0.1:%u", ntohs(address.sin_port));
    port->fd = fd;
    return SLV_OK;
}

void slv_port_release(slv_reserved_port *port)
{
    if (*port->address) {
        slv_fd_close(&port->fd);
    }
    *port = (slv_reserved_port){0};
}
