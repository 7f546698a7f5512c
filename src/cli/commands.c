/* The table of subcommands. Each list is defined in the cmd_*.c file of its name. */
#include "cli/command.h"

/* demo */

/* key, sign, verify */

/* speed */

/* signer, keystore */

/* registry */

/* root, trust, enrol, revoke */

/* submit, query */

/* audit */

/* sandbox */

const slv_command *const slv_command_lists[] = {
    /* demo */

    /* key, sign, verify */

    /* speed */

    /* signer, keystore */

    /* registry */

    /* root, trust, enrol, revoke */

    /* submit, query */

    /* audit */

    /* sandbox */

    NULL,
};
