/* The table of subcommands. */
#include "cli/command.h"

/* In the order of the help. Each list is defined in the file of its name under commands/. */
/* clang-format off */
#define EACH_LIST(X) \
    X(demo) \
    X(key) \
    X(sign) \
    X(speed) \
    X(signer) \
    X(signer_store) \
    X(signer_admin) \
    X(signer_log) \
    X(registry) \
    X(guard) \
    X(proxy) \
    X(endorser) \
    X(gate) \
    X(trust) \
    X(acknowledge) \
    X(enrol) \
    X(revoke) \
    X(rotate) \
    X(upgrade_keys) \
    X(request) \
    X(config) \
    X(submit) \
    X(load) \
    X(audit) \
    X(checkpoint) \
    X(receipt) \
    X(inspect) \
    X(sandbox) \
    X(reference) \
    X(complete)
/* clang-format on */
#define DECLARE(name) extern const slv_command slv_##name##_commands[];
#define MENTION(name) slv_##name##_commands,

EACH_LIST(DECLARE)
static const slv_command *const lists[] = {EACH_LIST(MENTION) NULL};

const slv_command *slv_command_nth(size_t n)
{
    for (const slv_command *const *list = lists; *list; list++) {
        for (const slv_command *command = *list; command->name; command++) {
            if (n-- == 0) {
                return command;
            }
        }
    }
    return NULL;
}

const slv_option *slv_command_option(const slv_command *command, size_t n)
{
    for (size_t i = 0; i < SLV_OPTION_GROUPS_MAX; i++) {
        for (const slv_option *option = command->options[i]; option && option->name; option++) {
            if (n-- == 0) {
                return option;
            }
        }
    }
    return NULL;
}

bool slv_command_in_family(const slv_command *command, const char *word)
{
    size_t len = strlen(word);
    return strncmp(command->name, word, len) == 0 && command->name[len] == ' ';
}

slv_command_match slv_command_find(const char *first, const char *second)
{
    slv_command_match found = {0};
    const slv_command *command = NULL;
    for (size_t i = 0; (command = slv_command_nth(i)) != NULL; i++) {
        if (slv_command_in_family(command, first)) {
            found.family = true;
            if (second && strcmp(command->name + strlen(first) + 1, second) == 0) {
                return (slv_command_match){command, 2, true};
            }
        } else if (strcmp(command->name, first) == 0) {
            found.command = command;
            found.words = 1;
        }
    }
    return found;
}

const slv_option *slv_command_find_option(const slv_command *command, slv_view name)
{
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        if (slv_view_is(name, option->name)) {
            return option;
        }
    }
    return NULL;
}
