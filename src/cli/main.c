/* Finds the subcommand, runs it, and turns its status into an exit code. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/args.h"
#include "cli/help/help.h"
#include "crypto/process.h"
#include "report/output.h"

enum {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_UNFINISHED = 3,
};

static int exit_code(slv_status status)
{
    switch (status) {
    case SLV_OK:
        return EXIT_DONE;
    case SLV_E_VERIFY:
    case SLV_E_REJECTED:
        return EXIT_CHECK_FAILED;
    case SLV_E_USAGE:
        return EXIT_USAGE;
    default:
        return EXIT_UNFINISHED;
    }
}

static bool asks_for_help(const char *word)
{
    return word && (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help"));
}

static slv_status run_command(const slv_command *command, int argc, char **argv, slv_error *err)
{
    SLV_AUTO(slv_args_clear) slv_args args = {0};
    slv_status status = slv_args_parse(command, argc, argv, &args, err);
    if (status == SLV_OK && args.help) {
        slv_help_command(command);
    } else if (status == SLV_OK) {
        status = command->run(&args, err);
    }
    if (status == SLV_E_USAGE && !*err->hint) {
        slv_error_hint(err, "see `selvage %s --help`", command->name);
    }
    return status;
}

/* `argv` starts after the program's name. */
static slv_status dispatch(int argc, char **argv, slv_error *err)
{
    SLV_TRY(slv_process_protect(err));
    bool help = asks_for_help(argv[0]);
    argc -= help;
    argv += help;
    if (argc == 0) {
        slv_help_overview(NULL);
        return help ? SLV_OK : slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "name a command");
    }
    if (strcmp(argv[0], "--version") == 0) {
        slv_print_line("selvage %s", SLV_VERSION);
        return SLV_OK;
    }
    slv_command_match found = slv_command_find(argv[0], argv[1]);
    if (found.command && help) {
        slv_help_command(found.command);
        return SLV_OK;
    }
    if (found.command) {
        return run_command(found.command, argc - found.words, argv + found.words, err);
    }
    if (!found.family) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("`selvage --help` lists the commands"),
                        "unknown command '%s'", argv[0]);
    }
    if (help || asks_for_help(argv[1])) {
        slv_help_overview(argv[0]);
        return SLV_OK;
    }
    slv_error_set(err, SLV_E_USAGE, SLV_NO_HINT, "'%s' needs one of its subcommands", argv[0]);
    slv_error_hint(err, "`selvage %s --help` lists them", argv[0]);
    return SLV_E_USAGE;
}

/* Looks at the raw words, so that bad usage is reported as JSON too. */
static bool wants_json(char **argv)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (strcmp(*argv, "--json") == 0) {
            return true;
        }
    }
    return false;
}

/* With stderr closed, the next file opened would take its number, and the log would go into it.
 * Each stand-in is opened the wrong way round, so that using it still fails. */
static bool hold_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 1) {
        return EXIT_USAGE;
    }
    if (!hold_standard_descriptors()) {
        return EXIT_UNFINISHED;
    }
    (void)signal(SIGPIPE, SIG_IGN); /* a closed socket or pipe is an error to report */
    (void)signal(SIGXFSZ, SIG_IGN); /* and so is a file that passes `ulimit -f` */
    slv_error err = {0};
    slv_status status = dispatch(argc - 1, argv + 1, &err);
    if (status == SLV_OK) {
        status = slv_print_finish(&err);
    }
    if (status != SLV_OK) {
        slv_print_failure(status, &err, wants_json(argv + 1));
        slv_error also;
        if (slv_print_finish(&also) != SLV_OK && !strstr(err.message, also.message)) {
            slv_print_failure(also.status, &also, false);
        }
    }
    return exit_code(status);
}
