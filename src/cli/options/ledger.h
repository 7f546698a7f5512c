/* How a command is told which blocks to read, and which checkpoints to hold them against. */
#ifndef SLV_CLI_OPTIONS_LEDGER_H
#define SLV_CLI_OPTIONS_LEDGER_H

#include "audit/checkpoints/history.h"
#include "audit/input/input.h"
#include "cli/args.h"

extern const slv_option slv_ledger_options[]; /* --profile, --channel and --timeout */

/* Start from {0}. */
typedef struct slv_ledger_choice {
    slv_audit_input input;
    slv_given_checkpoint *checkpoints;
    size_t checkpoint_count;
    slv_arena arena;
} slv_ledger_choice;

void slv_ledger_choice_clear(slv_ledger_choice *choice);

/* The operands from `first_path` on or, with none, the peer of --profile; and each
 * --checkpoint. */
SLV_MUST_CHECK slv_status slv_args_ledger(const slv_args *args, size_t first_path,
                                          slv_ledger_choice *choice, slv_error *err);
SLV_MUST_CHECK slv_status slv_ledger_add_checkpoint(slv_ledger_choice *choice, const char *path,
                                                    slv_error *err);

#endif
