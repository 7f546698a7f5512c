#include "tools/demo/setup/child.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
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
    OUTPUT_MAX_BYTES = 65536,
};

static size_t count_strings(const char *const *list)
{
    size_t count = 0;
    while (list[count]) {
        count++;
    }
    return count;
}

static char **make_argv(slv_arena *arena, const char *name, const char *const *args)
{
    const size_t count = count_strings(args);
    const char **all = SLV_ARENA_NEW(arena, const char *, count + 2);
    if (all) {
        all[0] = name;
        memcpy((void *)(all + 1), (const void *)args, count * sizeof *args);
    }
    return (char **)all;
}

static char **make_environment(slv_arena *arena, const char *const *variables)
{
    const char *const *inherited = (const char *const *)environ;
    size_t count = count_strings(variables);
    const char **all = SLV_ARENA_NEW(arena, const char *, count + count_strings(inherited) + 1);
    if (!all) {
        return NULL;
    }
    memcpy((void *)all, (const void *)variables, count * sizeof *variables);
    for (; *inherited; inherited++) {
        const slv_view variable = slv_view_text(*inherited);
        if (!slv_view_starts_with(variable, SLV_LITERAL("SELVAGE_SIGNER")) &&
            !slv_view_starts_with(variable, SLV_LITERAL("SELVAGE_TOKEN="))) {
            all[count++] = *inherited;
        }
    }
    return (char **)all;
}

/* Not posix_spawn, which cannot ask for a signal at the parent's death. */
static slv_status spawn(const char *program, const char *name, const slv_child_command *command,
                        int out_fd, pid_t *pid, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    char **argv = make_argv(&arena, name, command->args);
    char **environment = make_environment(&arena, command->variables);
    if (!argv || !environment) {
        return slv_fail_memory(err);
    }
    SLV_AUTO(slv_fd_close)
    int log_fd = open(command->log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, SLV_MODE_PUBLIC);
    if (log_fd < 0) {
        return slv_fail_errno(err, "cannot create %s", command->log_path);
    }
    const pid_t parent = getpid();
    *pid = fork();
    if (*pid == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent &&
            dup2(out_fd, STDOUT_FILENO) >= 0 && dup2(log_fd, STDERR_FILENO) >= 0) {
            execvpe(program, argv, environment);
        }
        _exit(EXIT_CANNOT_RUN);
    }
    return *pid > 0 ? SLV_OK : slv_fail_errno(err, "cannot start `%s %s`", name, *command->args);
}

static slv_status fail_with_log(const char *name, const slv_child_command *command,
                                const char *what, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer log = {0};
    SLV_TRY(slv_file_read(command->log_path, SLV_MIB, &log, err));
    /* The cause comes last, and a message has little room. */
    slv_view said = slv_text_trim(slv_writer_view(&log));
    const size_t room = sizeof err->message * 3 / 4;
    said = slv_view_skip(said, said.len > room ? said.len - room : 0);
    return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "`%s %s` %s: %.*s", name, *command->args,
                    what, (int)said.len, said.len ? (const char *)said.data : "");
}

/* A service writes its one line whole, and a pipe keeps so short a write together. */
static bool read_address(int fd, slv_child *child)
{
    char line[128] = {0};
    struct pollfd ready = {.fd = fd, .events = POLLIN};
    return poll(&ready, 1, START_TIMEOUT_MS) == 1 && read(fd, line, sizeof line - 1) > 0 &&
           sscanf(line, "listening on %63s", child->address) == 1;
}

slv_status slv_child_start(const slv_child_command *command, slv_child *child, slv_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return slv_fail_errno(err, "cannot create a pipe");
    }
    SLV_AUTO(slv_fd_close) int from_child = ends[0];
    SLV_AUTO(slv_fd_close) int to_parent = ends[1];
    SLV_TRY(spawn("/proc/self/exe", "selvage", command, to_parent, &child->pid, err));
    slv_fd_close(&to_parent);
    return read_address(from_child, child)
               ? SLV_OK
               : fail_with_log("selvage", command, "did not start", err);
}

void slv_child_stop(slv_child *child)
{
    if (child->pid > 0) {
        kill(child->pid, SIGTERM);
        waitpid(child->pid, NULL, 0);
    }
    *child = (slv_child){0};
}

/* Its output goes to a file, as the daemons that it starts might hold a pipe open. */
slv_status slv_child_run(const char *program, const slv_child_command *command, slv_writer *output,
                         slv_error *err)
{
    SLV_AUTO(slv_fd_close) int out_fd = memfd_create("output", MFD_CLOEXEC);
    if (out_fd < 0) {
        return slv_fail_errno(err, "cannot create a file in memory");
    }
    pid_t pid = 0;
    int ended;
    SLV_TRY(spawn(program, program, command, out_fd, &pid, err));
    if (waitpid(pid, &ended, 0) != pid) {
        return slv_fail_errno(err, "cannot wait for %s", program);
    }
    if (WIFEXITED(ended) && WEXITSTATUS(ended) == EXIT_CANNOT_RUN) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "cannot run %s", program);
    }
    if (ended != 0) {
        return fail_with_log(program, command, "failed", err);
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", out_fd);
    return slv_file_read(path, OUTPUT_MAX_BYTES, output, err);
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
