/* --help and the reference, from the table of commands. */
#ifndef SLV_CLI_HELP_HELP_H
#define SLV_CLI_HELP_HELP_H

#include "cli/command.h"

/* Lists the commands whose first word is `family`, or all of them for NULL. */
void slv_help_overview(const char *family);
void slv_help_command(const slv_command *command);

/* Gives "selvage sign --key KEYFILE [OPTION...] FILE" to `print`, piece by piece. */
void slv_help_usage(const slv_command *command, void (*print)(const char *piece));

/* A form of the reference. In its text, backticks mark what is typed. */
typedef struct slv_reference_form {
    void (*title)(void);
    void (*section)(const char *name);
    void (*paragraph)(const char *text);
    void (*list)(const char *terms); /* heads the items that follow; may be NULL */
    void (*item)(const char *term, const char *meaning);
    void (*contents)(void); /* may be NULL */
    void (*command)(const slv_command *command);
} slv_reference_form;

extern const slv_reference_form slv_reference_markdown;
extern const slv_reference_form slv_reference_man;

#endif
