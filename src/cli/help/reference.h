/* The reference of every command, in two forms. In its text, backticks mark what is typed. */
#ifndef SLV_CLI_HELP_REFERENCE_H
#define SLV_CLI_HELP_REFERENCE_H

#include "cli/command.h"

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
