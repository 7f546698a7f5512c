/* A command line, checked against its command. Every failure here is SLV_E_USAGE. */
#ifndef SLV_CLI_ARGS_H
#define SLV_CLI_ARGS_H

#include "base/encoding.h"
#include "cli/command.h"
#include "net/address.h"

struct slv_args {
    const slv_command *command;
    bool help; /* --help was given, and nothing else was checked */
    const char **operands;
    size_t operand_count;
    struct slv_given_option *given;
    size_t given_count;
};

/* `argv` starts after the command's name. Options may follow operands; "--" ends them. */
SLV_MUST_CHECK slv_status slv_args_parse(const slv_command *command, int argc, char **argv,
                                         slv_args *args, slv_error *err);
void slv_args_clear(slv_args *args);

bool slv_args_has(const slv_args *args, const char *name);
size_t slv_args_count(const slv_args *args, const char *name);
/* NULL when the option was not given, or not that often. */
const char *slv_args_value(const slv_args *args, const char *name);
const char *slv_args_nth(const slv_args *args, const char *name, size_t n);
/* The option, else the environment variable if it is not empty, else NULL. */
const char *slv_args_value_or_env(const slv_args *args, const char *name, const char *variable);

/* The first of these options that was given, or NULL. The list ends in NULL. */
const char *slv_args_any(const slv_args *args, const char *const *names);
/* Bad usage unless exactly one of them was given. */
SLV_MUST_CHECK slv_status slv_args_require_one(const slv_args *args, const char *what,
                                               const char *const *names, slv_error *err);
#define SLV_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* These leave the result as it is when the option was not given. */
SLV_MUST_CHECK slv_status slv_args_u64(const slv_args *args, const char *name, uint64_t min,
                                       uint64_t max, uint64_t *value, slv_error *err);
SLV_MUST_CHECK slv_status slv_args_duration(const slv_args *args, const char *name,
                                            int64_t *value_ms, slv_error *err);
/* A duration that is not zero. */
SLV_MUST_CHECK slv_status slv_args_timeout(const slv_args *args, const char *name,
                                           int64_t *value_ms, slv_error *err);
SLV_MUST_CHECK slv_status slv_args_hex(const slv_args *args, const char *name, slv_writer *bytes,
                                       slv_error *err);

/* The option, or else `fallback`. */
SLV_MUST_CHECK slv_status slv_args_address(const slv_args *args, const char *name,
                                           const char *fallback, slv_address *address,
                                           slv_error *err);
/* Turns a failure to read the value of --`name` into bad usage. SLV_OK passes through. */
SLV_MUST_CHECK slv_status slv_args_blame(const char *name, slv_status status, slv_error *err);

/* The --json flag, as an option list of its own. */
extern const slv_option slv_json_option[];

/* The id of a key or a transaction, as someone pasted it, in the lower case that Fabric knows. */
SLV_MUST_CHECK slv_status slv_read_id(const char *given, const char *kind, size_t size,
                                      slv_hex_string *id, slv_error *err);
SLV_MUST_CHECK slv_status slv_read_tx_id(const char *given, slv_hex_string *id, slv_error *err);

extern const slv_option slv_trust_option[];  /* --trust, where it is required */
extern const slv_option slv_trusts_option[]; /* for commands that work on several channels */

#endif
