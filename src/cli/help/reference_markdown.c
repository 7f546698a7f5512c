/* The reference as docs/commands.md. */
#include <stdio.h>

#include "cli/help/help.h"

static void plain(const char *piece)
{
    printf("%s", piece);
}

static void prose(const char *text)
{
    bool typed = false;
    for (; *text; text++) {
        typed ^= *text == '`';
        bool is_markup = *text == '|' || (!typed && strchr("*<\\", *text));
        printf("%s%c", is_markup ? "\\" : "", *text);
    }
}

static void title(void)
{
    printf("# Commands\n\n<!-- `make reference` writes this page from src/cli. -->\n");
}

static void section(const char *name)
{
    printf("\n## %s\n", name);
}

static void paragraph(const char *text)
{
    printf("\n");
    prose(text);
    printf("\n");
}

static void list(const char *terms)
{
    printf("\n| %s | Meaning |\n|---|---|\n", terms);
}

static void item(const char *term, const char *meaning)
{
    printf("| `%s` | ", term);
    prose(meaning);
    printf(" |\n");
}

static void contents(void)
{
    list("Command");
    const slv_command *command = NULL;
    for (size_t i = 0; (command = slv_command_nth(i)) != NULL; i++) {
        printf("| [`%s`](#", command->name);
        for (const char *letter = command->name; *letter; letter++) {
            putchar(*letter == ' ' ? '-' : *letter);
        }
        printf(") | ");
        prose(command->summary);
        printf(" |\n");
    }
}

static void options(const slv_command *command)
{
    list("Option");
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        printf("| `--%s%s%s` | ", option->name, option->value ? " " : "",
               option->value ? option->value : "");
        prose(option->help);
        printf("%s |\n", option->repeatable ? " (repeatable)" : "");
    }
}

static void describe(const slv_command *command)
{
    printf("\n### %s\n\n`", command->name);
    slv_help_usage(command, plain);
    printf("`\n\n");
    prose(command->summary);
    printf(".\n");
    if (command->details) {
        paragraph(command->details);
    }
    if (command->options[0]) {
        options(command);
    }
    printf("\n```text\n%s\n```\n", command->example);
}

const slv_reference_form slv_reference_markdown = {
    .title = title,
    .section = section,
    .paragraph = paragraph,
    .list = list,
    .item = item,
    .contents = contents,
    .command = describe,
};
