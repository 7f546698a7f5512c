/* selvage complete: what the scripts in packaging/completion ask at each press of Tab. */
#include <stdio.h>

#include "cli/args.h"

typedef struct line {
    const char *const *before; /* the whole words after the program's name */
    size_t count;
    const char *begun; /* the word at the cursor */
} line;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void offer_first_words(const char *begun)
{
    const slv_command *command = NULL;
    for (size_t i = 0; (command = slv_command_nth(i)) != NULL; i++) {
        size_t len = strcspn(command->name, " ");
        size_t first = 0;
        while (strncmp(slv_command_nth(first)->name, command->name, len) != 0 ||
               strcspn(slv_command_nth(first)->name, " ") != len) {
            first++;
        }
        if (first == i && strlen(begun) <= len && starts_with(command->name, begun)) {
            printf("%.*s\t%s\n", (int)len, command->name,
                   command->name[len] ? "A family of commands" : command->summary);
        }
    }
}

static void offer_second_words(const char *family, const char *begun)
{
    const slv_command *command = NULL;
    for (size_t i = 0; (command = slv_command_nth(i)) != NULL; i++) {
        if (slv_command_in_family(command, family)) {
            const char *word = command->name + strlen(family) + 1;
            if (starts_with(word, begun)) {
                printf("%s\t%s\n", word, command->summary);
            }
        }
    }
}

static void offer_option(const char *name, const char *help, const char *begun)
{
    size_t dashes = strspn(begun, "-");
    if ((dashes == 2 || !begun[dashes]) && starts_with(name, begun + dashes)) {
        printf("--%s\t%s\n", name, help);
    }
}

static void offer_options(const slv_command *command, const char *begun)
{
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        offer_option(option->name, option->help, begun);
    }
    offer_option("help", "describe this command", begun);
}

/* `names` is what the help calls a value or the operands. Most of those stand for paths. */
static void offer_paths(const char *names)
{
    static const char *const files[] = {"FILE", "PATH", "BACKUP", "REQUEST", "SIGNED", "RECEIPT"};
    for (size_t i = 0; i < SLV_COUNT(files); i++) {
        if (strstr(names, files[i])) {
            printf(":files\n");
            return;
        }
    }
    if (strstr(names, "DIR")) {
        printf(":folders\n");
    }
}

static bool options_have_ended(line typed)
{
    for (size_t i = 0; i < typed.count; i++) {
        if (strcmp(typed.before[i], "--") == 0) {
            return true;
        }
    }
    return false;
}

static void offer_arguments(const slv_command *command, line typed)
{
    bool ended = options_have_ended(typed);
    const char *last = typed.before[typed.count - 1];
    const slv_option *option = !ended && starts_with(last, "--")
                                   ? slv_command_find_option(command, slv_view_text(last + 2))
                                   : NULL;
    if (option && option->value) {
        offer_paths(option->value);
    } else if (!ended && (*typed.begun == '-' || !command->operands)) {
        offer_options(command, typed.begun);
    } else if (command->operands) {
        offer_paths(command->operands);
    }
}

static slv_status run_complete(const slv_args *args, slv_error *err)
{
    (void)err;
    line typed = {args->operands, args->operand_count - 1, args->operands[args->operand_count - 1]};
    if (typed.count > 0 && strcmp(typed.before[0], "help") == 0) {
        typed.before++;
        typed.count--;
    }
    if (typed.count == 0 && *typed.begun == '-') {
        offer_option("help", "list the commands", typed.begun);
        offer_option("version", "name the release", typed.begun);
    } else if (typed.count == 0) {
        offer_first_words(typed.begun);
    } else {
        slv_command_match found =
            slv_command_find(typed.before[0], typed.count > 1 ? typed.before[1] : NULL);
        if (typed.count == 1 && found.family && *typed.begun != '-') {
            offer_second_words(typed.before[0], typed.begun);
        } else if (found.command) {
            offer_arguments(found.command, typed);
        }
    }
    return SLV_OK;
}

const slv_command slv_complete_commands[] = {
    {
        .name = "complete",
        .summary = "List what the last word of a command line may become, for a shell",
        .operands = "-- WORD...",
        .details = "Each line is a word, a tab and its meaning. The single line `:files` or\n"
                   "`:folders` leaves it to the shell.",
        .example = "selvage complete -- audit --tr",
        .run = run_complete,
    },
    {0},
};
