/* --help, from the table of commands. */
#ifndef SLV_CLI_HELP_HELP_H
#define SLV_CLI_HELP_HELP_H

#include "cli/command.h"

/* Lists the commands whose first word is `family`, or all of them for NULL. */
void slv_help_overview(const char *family);
void slv_help_command(const slv_command *command);

/* Gives "selvage sign --key KEYFILE [OPTION...] FILE" to `print`, piece by piece. */
void slv_help_usage(const slv_command *command, void (*print)(const char *piece));

#endif
