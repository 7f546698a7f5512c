#include "cli/help.h"

#include <stdio.h>

enum {
    OPTION_COLUMN = 28
};

bool slv_command_in_family(const slv_command *command, const char *word)
{
    size_t len = strlen(word);
    return strncmp(command->name, word, len) == 0 && command->name[len] == ' ';
}

void slv_help_overview(const char *family)
{
    if (!family) {
        printf("Selvage: post-quantum signatures for unmodified Hyperledger Fabric.\n\n");
    }
    printf("Usage: selvage COMMAND [OPTION...]\n\n");
    for (const slv_command *const *list = slv_command_lists; *list; list++) {
        for (const slv_command *command = *list; command->name; command++) {
            if (!family || slv_command_in_family(command, family)) {
                printf("  %-20s %s\n", command->name, command->summary);
            }
        }
    }
    printf(
        "\n`selvage COMMAND --help` describes one command; `selvage --version` names the release.\n"
        "Exit codes: 0 done, 1 a check ran and failed, 2 bad usage, 3 could not finish.\n\n"
        "Example:\n  selvage demo\n");
}

static void print_option(const slv_option *option)
{
    int width = printf("  --%s %s", option->name, option->value ? option->value : "");
    if (width >= OPTION_COLUMN) {
        printf("\n");
        width = 0;
    }
    printf("%*s%s%s\n", OPTION_COLUMN - width, "", option->help,
           option->repeatable ? " (repeatable)" : "");
}

static void print_required(const slv_option *option)
{
    if (option->required) {
        printf(" --%s %s", option->name, option->value);
    }
}

static void for_each_option(const slv_command *command, void (*visit)(const slv_option *))
{
    for (size_t i = 0; i < SLV_OPTION_GROUPS_MAX; i++) {
        for (const slv_option *option = command->options[i]; option && option->name; option++) {
            visit(option);
        }
    }
}

void slv_help_command(const slv_command *command)
{
    bool has_options = command->options[0] != NULL;
    printf("Usage: selvage %s", command->name);
    for_each_option(command, print_required);
    printf("%s%s%s\n\n%s.\n", has_options ? " [OPTION...]" : "", command->operands ? " " : "",
           command->operands ? command->operands : "", command->summary);
    if (command->details) {
        printf("\n%s\n", command->details);
    }
    if (has_options) {
        printf("\nOptions:\n");
        for_each_option(command, print_option);
    }
    printf("\nExample:\n  %s\n", command->example);
}
