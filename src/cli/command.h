/* What a subcommand is. One table of these drives dispatch, checking and --help. */
#ifndef SLV_CLI_COMMAND_H
#define SLV_CLI_COMMAND_H

#include "base/bytes.h"

#define SLV_OPTION_GROUPS_MAX 10
#define SLV_ANY_NUMBER        SIZE_MAX

/* A list of options ends with {0}. */
typedef struct slv_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value, such as "FILE"; NULL for a flag */
    const char *help;
    bool required;
    bool repeatable;
} slv_option;

typedef struct slv_args slv_args;

/* A list of commands ends with {0}. */
typedef struct slv_command {
    const char *name; /* one or two words: "audit", "key public" */
    const char *summary;
    const char *operands; /* as the usage line shows them */
    size_t min_operands;
    size_t max_operands;
    const slv_option *options[SLV_OPTION_GROUPS_MAX]; /* lists, so that commands can share some */
    const char *details;                              /* more help, or NULL */
    const char *example;
    slv_status (*run)(const slv_args *args, slv_error *err);
} slv_command;

/* Every list of commands, in the order of the help, ending in NULL. */
extern const slv_command *const slv_command_lists[];

#endif
