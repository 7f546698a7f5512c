#include "tools/demo/deployment.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/yaml.h"
#include "evidence/formats/registry.h"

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

/* Runs `selvage ARGS...`, with its log in `log_path`, and returns once it listens. `args` ends in
 * NULL. `variable` is one more "NAME=value" for its environment, or NULL. */
static slv_status child_start(const char *const *args, const char *variable, const char *log_path,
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

static void child_stop(slv_child *child)
{
    if (child->pid > 0) {
        kill(child->pid, SIGTERM);
        waitpid(child->pid, NULL, 0);
    }
    *child = (slv_child){0};
}

/* Linux hands a bound port to nobody else. It still lets a service that names it listen there, as
 * long as both sockets have SO_REUSEADDR and this one never listens. */
static slv_status port_reserve(slv_reserved_port *port, slv_error *err)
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

#define ANY_PORT  "127.0.0.1:0"
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

SLV_PRINTF(2, 3) static char *keep_text(slv_deployment *deployment, const char *format, ...)
{
    static char nothing[] = "";
    va_list args;
    va_start(args, format);
    char *text = NULL;
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0) {
        return nothing;
    }
    char *kept = SLV_ARENA_NEW(&deployment->arena, char, (size_t)len + 1);
    if (kept) {
        memcpy(kept, text, (size_t)len);
    }
    free(text);
    return kept ? kept : nothing;
}

const char *slv_deployment_path(slv_deployment *deployment, const char *name)
{
    return keep_text(deployment, "%s/%s", deployment->dir, name);
}

static bool is_empty(const char *path)
{
    DIR *folder = opendir(path);
    size_t entries = 0;
    while (folder && readdir(folder)) {
        entries++;
    }
    return folder && closedir(folder) == 0 && entries <= 2; /* "." and ".." */
}

slv_status slv_deployment_open(slv_deployment *deployment, const char *dir, slv_error *err)
{
    if (dir) {
        SLV_TRY(slv_folder_make(dir, err));
        if (!is_empty(dir)) {
            return slv_fail(err, SLV_E_EXISTS, SLV_HINT("name a new folder, or remove this one"),
                            "%s is not empty", dir);
        }
        deployment->dir = dir;
    } else {
        const char *parent = getenv("TMPDIR");
        deployment->dir = mkdtemp(
            keep_text(deployment, "%s/selvage-demo-XXXXXX", parent && *parent ? parent : "/tmp"));
        if (!deployment->dir) {
            return slv_fail_errno(err, "cannot create a temporary folder");
        }
        deployment->temporary = true;
    }
    return slv_folder_make(slv_deployment_path(deployment, "logs"), err);
}

slv_status slv_deployment_connect(slv_deployment *deployment, const char *profile,
                                  const char *ledger, slv_error *err)
{
    deployment->profile = profile;
    deployment->peer_ledger = ledger;
    SLV_TRY(slv_connection_read_profile(profile, &deployment->connection, err));
    return slv_gateway_open(&deployment->connection, &deployment->gateway, err);
}

slv_status slv_deployment_start_sandbox(slv_deployment *deployment, slv_error *err)
{
    SLV_TRY(child_start(ARGS("registry", "--listen", ANY_PORT, "--id", SLV_DEMO_PACKAGE_ID), NULL,
                        slv_deployment_path(deployment, "logs/registry.log"), &deployment->registry,
                        err));
    SLV_TRY(child_start(ARGS("demo", "chaincode", "--listen", ANY_PORT), NULL,
                        slv_deployment_path(deployment, "logs/chaincode.log"),
                        &deployment->chaincode, err));
    SLV_TRY(port_reserve(&deployment->guard_port, err));
    deployment->addresses = (slv_guard_addresses){
        deployment->guard_port.address, deployment->chaincode.address, SLV_DEMO_PACKAGE_ID};
    const char *registry =
        keep_text(deployment, SLV_REGISTRY_DEFAULT_NAME "=%s", deployment->registry.address);
    const char *chaincode =
        keep_text(deployment, SLV_DEMO_CHAINCODE "=%s", deployment->addresses.listen);
    SLV_TRY(child_start(
        ARGS("sandbox", "--dir", slv_deployment_path(deployment, "sandbox"), "--listen", ANY_PORT,
             "--chaincode", registry, "--chaincode", chaincode),
        NULL, slv_deployment_path(deployment, "logs/sandbox.log"), &deployment->sandbox, err));
    return slv_deployment_connect(deployment,
                                  slv_deployment_path(deployment, "sandbox/org1-user1.yaml"),
                                  slv_deployment_path(deployment, "sandbox/ledger"), err);
}

slv_status slv_deployment_start_signer(slv_deployment *deployment, slv_error *err)
{
    uint8_t random[32];
    SLV_TRY(slv_random(random, sizeof random, err));
    slv_hex_string token = slv_hex(SLV_VIEW_OF(random));
    SLV_TRY(child_start(ARGS("signer", "--dev", "--listen", ANY_PORT, "--rollup-trust",
                             slv_deployment_path(deployment, SLV_DEMO_TRUST_FILE),
                             "--rollup-profile", deployment->profile, "--rollup-journal",
                             slv_deployment_path(deployment, "rollups.db")),
                        keep_text(deployment, "SELVAGE_TOKEN=%s", token.text),
                        slv_deployment_path(deployment, "logs/signer.log"), &deployment->signer,
                        err));
    const slv_http_client_config config = {
        .url = keep_text(deployment, "http://%s", deployment->signer.address),
        .token = slv_view_text(token.text),
    };
    return slv_signer_client_new(&config, &deployment->client, err);
}

static void write_setting(slv_writer *out, const char *key, const char *value)
{
    slv_write_format(out, "%s: ", key);
    slv_yaml_write_scalar(out, slv_view_text(value));
    slv_write_text(out, "\n");
}

/* The profile's path starts at the working folder, but one in the file would start at the file. */
static slv_status write_guard_config(slv_deployment *deployment, const char *path, slv_error *err)
{
    const char *profile = deployment->profile;
    if (*profile != '/') {
        char here[PATH_MAX];
        if (!getcwd(here, sizeof here)) {
            return slv_fail_errno(err, "cannot name the working folder");
        }
        profile = keep_text(deployment, "%s/%s", here, profile);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    write_setting(&text, "chaincode", SLV_DEMO_CHAINCODE);
    write_setting(&text, "mode", "enforce");
    write_setting(&text, "listen", deployment->addresses.listen);
    write_setting(&text, "upstream", deployment->addresses.upstream);
    write_setting(&text, "package_id", deployment->addresses.package_id);
    write_setting(&text, "state", "guard.db");
    write_setting(&text, "channels:\n  - trust", SLV_DEMO_TRUST_FILE);
    write_setting(&text, "    profile", profile);
    SLV_TRY(slv_writer_check(&text, err));
    return slv_file_create(path, slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}

slv_status slv_deployment_start_guard(slv_deployment *deployment, slv_error *err)
{
    const char *config = slv_deployment_path(deployment, "guard.yaml");
    SLV_TRY(write_guard_config(deployment, config, err));
    return child_start(ARGS("guard", "--config", config), NULL,
                       slv_deployment_path(deployment, "logs/guard.log"), &deployment->guard, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void slv_deployment_clear(slv_deployment *deployment)
{
    slv_signer_client_free(deployment->client);
    slv_gateway_free(deployment->gateway);
    slv_connection_clear(&deployment->connection);
    child_stop(&deployment->guard);
    if (*deployment->guard_port.address) {
        slv_fd_close(&deployment->guard_port.fd);
    }
    child_stop(&deployment->signer);
    child_stop(&deployment->sandbox);
    child_stop(&deployment->chaincode);
    child_stop(&deployment->registry);
    if (deployment->temporary) {
        nftw(deployment->dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    slv_arena_clear(&deployment->arena);
    *deployment = (slv_deployment){0};
}
