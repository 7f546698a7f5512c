/* Not getopt_long: it takes any unambiguous prefix of an option, and so each new option could break
 * a script that relied on one. */
#include "cli/args.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "fabric/proposal.h"

#define GIVEN_MAX 5000 /* finding one takes a pass over them all */

typedef struct slv_given_option {
    const slv_option *option;
    const char *value;
} given_option;

/* Reads the option at argv[*at], and moves past its value if that is the next word. */
static slv_status read_option(slv_args *args, int argc, char **argv, int *at, slv_error *err)
{
    const char *word = argv[*at];
    const char *name = word + 2;
    const char *equals = strchrnul(name, '=');
    const slv_option *option =
        word[1] == '-'
            ? slv_command_find_option(args->command, SLV_VIEW(name, (size_t)(equals - name)))
            : NULL;
    if (!option) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "unknown option %.*s", (int)(equals - word),
                        word);
    }
    if (!option->repeatable && slv_args_has(args, option->name)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s is given twice", option->name);
    }
    const char *value = *equals ? equals + 1 : NULL;
    if (!option->value && value) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s takes no value", option->name);
    }
    if (option->value && !value) {
        if (*at + 1 == argc || strncmp(argv[*at + 1], "--", 2) == 0) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s needs a value: %s", option->name,
                            option->value);
        }
        value = argv[++*at];
    }
    /* A file named "-" could not be read back: wherever it was named, that would mean stdin. */
    if (value && option->is_output && strcmp(value, "-") == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name a file"),
                        "--%s is '-', but this is never written to standard output", option->name);
    }
    if (args->given_count == GIVEN_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "more than %d options", GIVEN_MAX);
    }
    args->given[args->given_count++] = (given_option){option, value ? value : ""};
    return SLV_OK;
}

static slv_status check_operands(const slv_args *args, slv_error *err)
{
    const char *usage = SLV_OR(args->command->operands, "");
    size_t least = 0;
    size_t most = 0;
    for (const char *word = usage; *word; word += strspn(word, " ")) {
        least += *word != '-' && *word != '[';
        most += *word != '-';
        word += strcspn(word, " ");
    }
    if (args->operand_count < least) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "%s needs %s", args->command->name, usage);
    }
    if (args->operand_count > most && !strstr(usage, "...")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "unexpected argument '%s'",
                        args->operands[most]);
    }
    return SLV_OK;
}

static slv_status check_complete(const slv_args *args, slv_error *err)
{
    const slv_command *command = args->command;
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        if (option->required && !slv_args_has(args, option->name)) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "%s needs --%s %s", command->name,
                            option->name, option->value);
        }
    }
    return check_operands(args, err);
}

/* "-" is standard input, and "-5" is a number. */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] && !(word[1] >= '0' && word[1] <= '9');
}

slv_status slv_args_parse(const slv_command *command, int argc, char **argv, slv_args *args,
                          slv_error *err)
{
    *args = (slv_args){
        .command = command,
        .operands = calloc((size_t)argc + 1, sizeof *args->operands),
        .given = calloc((size_t)argc + 1, sizeof *args->given),
    };
    if (!args->operands || !args->given) {
        return slv_fail_memory(err);
    }
    bool options_ended = false;
    for (int at = 0; at < argc; at++) {
        if (options_ended || !is_option(argv[at])) {
            args->operands[args->operand_count++] = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            options_ended = true;
        } else if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
            args->help = true;
            return SLV_OK;
        } else {
            SLV_TRY(read_option(args, argc, argv, &at, err));
        }
    }
    return check_complete(args, err);
}

void slv_args_clear(slv_args *args)
{
    free((void *)args->operands);
    free(args->given);
    *args = (slv_args){0};
}

const char *slv_args_nth(const slv_args *args, const char *name, size_t n)
{
    for (size_t i = 0; i < args->given_count; i++) {
        if (strcmp(args->given[i].option->name, name) == 0 && n-- == 0) {
            return args->given[i].value;
        }
    }
    return NULL;
}

const char *slv_args_value(const slv_args *args, const char *name)
{
    return slv_args_nth(args, name, 0);
}

bool slv_args_has(const slv_args *args, const char *name)
{
    return slv_args_value(args, name) != NULL;
}

size_t slv_args_count(const slv_args *args, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < args->given_count; i++) {
        count += strcmp(args->given[i].option->name, name) == 0;
    }
    return count;
}

const char *slv_args_any(const slv_args *args, const char *const *names)
{
    while (*names && !slv_args_has(args, *names)) {
        names++;
    }
    return *names;
}

slv_status slv_args_require_one(const slv_args *args, const char *what, const char *const *names,
                                slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer choices = {0};
    size_t given = 0;
    for (const char *const *name = names; *name; name++) {
        given += slv_args_has(args, *name);
        const char *joint = name[1] ? ", " : " and ";
        slv_write_format(&choices, "%s--%s", name == names ? "" : joint, *name);
    }
    if (given != 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "name %s with exactly one of %s", what,
                        slv_writer_text(&choices));
    }
    return SLV_OK;
}

const char *slv_args_value_or_env(const slv_args *args, const char *name, const char *variable)
{
    const char *value = slv_args_value(args, name);
    if (value) {
        return value;
    }
    value = getenv(variable);
    return value && *value ? value : NULL;
}

slv_status slv_args_blame(const char *name, slv_status status, slv_error *err)
{
    if (status == SLV_OK || status == SLV_E_MEMORY) {
        return status;
    }
    slv_error_prefix(err, "--%s", name);
    return SLV_E_USAGE;
}

slv_status slv_args_u64(const slv_args *args, const char *name, uint64_t min, uint64_t max,
                        uint64_t *value, slv_error *err)
{
    const char *text = slv_args_value(args, name);
    if (!text) {
        return SLV_OK;
    }
    SLV_TRY(slv_args_blame(name, slv_u64_parse(slv_view_text(text), value, err), err));
    if (*value < min || *value > max) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--%s is %s; it must be from %" PRIu64 " to %" PRIu64, name, text, min,
                        max);
    }
    return SLV_OK;
}

slv_status slv_args_duration(const slv_args *args, const char *name, int64_t *value_ms,
                             slv_error *err)
{
    const char *text = slv_args_value(args, name);
    return text ? slv_args_blame(name, slv_duration_parse(text, value_ms, err), err) : SLV_OK;
}

slv_status slv_args_timeout(const slv_args *args, const char *name, int64_t *value_ms,
                            slv_error *err)
{
    SLV_TRY(slv_args_duration(args, name, value_ms, err));
    if (slv_args_has(args, name) && *value_ms == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("write a time such as 30s"),
                        "--%s cannot be zero", name);
    }
    return SLV_OK;
}

slv_status slv_args_hex(const slv_args *args, const char *name, slv_writer *bytes, slv_error *err)
{
    const char *text = slv_args_value(args, name);
    return text ? slv_args_blame(name, slv_hex_decode(slv_view_text(text), bytes, err), err)
                : SLV_OK;
}

slv_status slv_args_address(const slv_args *args, const char *name, const char *fallback,
                            slv_address *address, slv_error *err)
{
    const char *text = SLV_OR(slv_args_value(args, name), fallback);
    return slv_args_blame(name, slv_address_parse(text, address, err), err);
}

const slv_option slv_json_option[] = {
    {.name = "json", .help = "print the result, or the failure, as JSON"},
    {0},
};

slv_status slv_read_id(const char *given, const char *kind, size_t size, slv_hex_string *id,
                       slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_view hex = slv_text_trim(slv_view_text(given));
    if (slv_hex_decode(hex, &bytes, NULL) != SLV_OK || bytes.len != size) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "'%.*s' is not a %s id, which has %zu hex digits", SLV_SHOW(hex), kind,
                        2 * size);
    }
    *id = slv_hex(slv_writer_view(&bytes));
    return SLV_OK;
}

slv_status slv_read_tx_id(const char *given, slv_hex_string *id, slv_error *err)
{
    return slv_read_id(given, "transaction", SLV_TX_ID_CHARS / 2, id, err);
}

const slv_option slv_trust_option[] = {
    {.name = "trust", .value = "FILE", .help = "the trust file", .required = true},
    {0},
};

const slv_option slv_trusts_option[] = {
    {"trust", "FILE", "the trust file of each of the key's channels", .required = true,
     .repeatable = true},
    {0},
};
