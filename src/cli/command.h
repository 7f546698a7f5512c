/* What a subcommand is. One table of these drives dispatch, checking, --help, the reference and
 * completion. */
#ifndef SLV_CLI_COMMAND_H
#define SLV_CLI_COMMAND_H

#include "base/bytes.h"

#define SLV_OPTION_GROUPS_MAX 12

/* A list of options ends with {0}. */
typedef struct slv_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value, such as "FILE"; NULL for a flag */
    const char *help;
    bool required;
    bool repeatable;
    bool is_output; /* a file to write, for which "-" cannot stand */
} slv_option;

typedef struct slv_args slv_args;

/* A list of commands ends with {0}. */
typedef struct slv_command {
    const char *name; /* one or two words: "audit", "key public" */
    const char *summary;
    const char
        *operands; /* as the usage line shows them: [this] may be left out, this... repeated */
    const slv_option *options[SLV_OPTION_GROUPS_MAX]; /* lists, so that commands can share some */
    const char *details;                              /* more help, or NULL */
    const char *example;
    slv_status (*run)(const slv_args *args, slv_error *err);
} slv_command;

/* The table's commands, and a command's options, counted from 0. NULL after the last. */
const slv_command *slv_command_nth(size_t n);
const slv_option *slv_command_option(const slv_command *command, size_t n);

typedef struct slv_command_match {
    const slv_command *command;
    int words;   /* how many of the arguments its name took */
    bool family; /* the first argument starts some two-word name */
} slv_command_match;

/* A two-word name wins over a one-word name. `second` may be NULL. */
slv_command_match slv_command_find(const char *first, const char *second);
const slv_option *slv_command_find_option(const slv_command *command, slv_view name);

/* Whether `word` is the first of the command's two words. */
bool slv_command_in_family(const slv_command *command, const char *word);

#endif
