/* The reference as selvage(1), in the macros of man(7). */
#include <ctype.h>
#include <stdio.h>

#include "cli/help/help.h"

/* Spelt so that none becomes a request or a typographer's mark: examples must paste. */
static void character(char c)
{
    static const char *const spellings[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['~'] = "\\(ti", ['^'] = "\\(ha", ['\n'] = "\n\\&",
    };
    unsigned char byte = (unsigned char)c;
    if (byte < SLV_COUNT(spellings) && spellings[byte]) {
        printf("%s", spellings[byte]);
    } else {
        putchar(byte);
    }
}

static void plain(const char *piece)
{
    for (; *piece; piece++) {
        character(*piece);
    }
}

static void prose(const char *text)
{
    bool typed = false;
    printf("\\&");
    for (; *text; text++) {
        if (*text == '`') {
            typed = !typed;
            printf("%s", typed ? "\\fB" : "\\fR");
        } else {
            character(*text);
        }
    }
}

static void title(void)
{
    printf(".TH SELVAGE 1 \"\" \"Selvage %s\"\n.nh\n.ad l\n.SH NAME\n"
           "selvage \\- post-quantum signatures for unmodified Hyperledger Fabric\n"
           ".SH SYNOPSIS\n\\fBselvage\\fR COMMAND [OPTION...]\n.SH DESCRIPTION\n",
           SLV_VERSION);
}

static void section(const char *name)
{
    printf(".SH ");
    for (; *name; name++) {
        putchar(toupper((unsigned char)*name));
    }
    printf("\n");
}

static void paragraph(const char *text)
{
    printf(".PP\n");
    prose(text);
    printf("\n");
}

static void item(const char *term, const char *meaning)
{
    printf(".TP\n\\fB");
    plain(term);
    printf("\\fR\n");
    prose(meaning);
    printf("\n");
}

static void options(const slv_command *command)
{
    const slv_option *option = NULL;
    for (size_t i = 0; (option = slv_command_option(command, i)) != NULL; i++) {
        printf(".TP\n\\fB\\-\\-");
        plain(option->name);
        printf("\\fR");
        if (option->value) {
            printf(" ");
            plain(option->value);
        }
        printf("\n");
        prose(option->help);
        printf("%s\n", option->repeatable ? " (repeatable)" : "");
    }
}

static void describe(const slv_command *command)
{
    printf(".SS ");
    plain(command->name);
    printf("\n\\fB");
    slv_help_usage(command, plain);
    printf("\\fR\n.PP\n");
    prose(command->summary);
    printf(".\n");
    if (command->details) {
        paragraph(command->details);
    }
    options(command);
    printf(".PP\nExample:\n.RS 2\n.nf\n\\&");
    plain(command->example);
    printf("\n.fi\n.RE\n");
}

const slv_reference_form slv_reference_man = {
    .title = title,
    .section = section,
    .paragraph = paragraph,
    .item = item,
    .command = describe,
};
