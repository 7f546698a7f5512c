/* --help, from the table of commands. */
#ifndef SLV_CLI_HELP_H
#define SLV_CLI_HELP_H

#include "cli/command.h"

/* Lists the commands whose first word is `family`, or all of them for NULL. */
void slv_help_overview(const char *family);
void slv_help_command(const slv_command *command);

/* Whether `word` is the first of the command's two words. */
bool slv_command_in_family(const slv_command *command, const char *word);

#endif
