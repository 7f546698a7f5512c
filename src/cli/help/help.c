#include "cli/help/help.h"

#include <stdio.h>

enum {
    COMMAND_COLUMNS = 24,
    OPTION_COLUMN = 28,
};

void slv_help_overview(const char *family)
{
    if (!family) {
        printf("Selvage: post-quantum signatures for unmodified Hyperledger Fabric.\n\n");
    }
    printf("Usage: selvage COMMAND [OPTION...]\n\n");
    const slv_command *command = NULL;
    for (size_t i = 0; (command = slv_command_nth(i)) != NULL; i++) {
        if (!family || slv_command_in_family(command, family)) {
            printf("  %-*s %s\n", COMMAND_COLUMNS, command->name, command->summary);
        }
    }
    printf(
        "\n`selvage COMMAND --help` describes one command; `selvage --version` names the release.\n"
        "Exit codes: 0 done, 1 a check ran and failed, 2 bad usage, 3 could not finish.\n\n"
        "Example:\n  selvage demo\n");
}

void slv_help_usage(const slv_command *command, void (*print)(const char *piece))
{
    print("selvage ");
    print(command->name);
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        if (option->required) {
            print(" --");
            print(option->name);
            print(" ");
            print(option->value);
        }
    }
    if (command->options[0]) {
        print(" [OPTION...]");
    }
    if (command->operands) {
        print(" ");
        print(command->operands);
    }
}

static void print_plain(const char *piece)
{
    printf("%s", piece);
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

void slv_help_command(const slv_command *command)
{
    printf("Usage: ");
    slv_help_usage(command, print_plain);
    printf("\n\n%s.\n", command->summary);
    if (command->details) {
        printf("\n%s\n", command->details);
    }
    if (command->options[0]) {
        printf("\nOptions:\n");
    }
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        print_option(option);
    }
    printf("\nExample:\n  %s\n", command->example);
}
