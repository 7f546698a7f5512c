/* The --trust option of the commands that cannot work without a trust file. */
#ifndef SLV_CLI_OPTIONS_TRUST_H
#define SLV_CLI_OPTIONS_TRUST_H

#include "cli/command.h"

extern const slv_option slv_trust_option[];
extern const slv_option slv_trusts_option[]; /* for commands that work on several channels */

#endif
