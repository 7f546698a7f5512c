/* --seal and --mode, of the commands that send transactions. */
#ifndef SLV_CLI_OPTIONS_SEAL_H
#define SLV_CLI_OPTIONS_SEAL_H

#include "cli/args.h"
#include "evidence/formats/seal.h"

extern const slv_option slv_seal_options[];

/* Leaves `mode` at 0 when the choice is the signer's. `signer_is_used` says that the command has
 * another use for the signer's options than --seal. */
SLV_MUST_CHECK slv_status slv_args_seal_mode(const slv_args *args, bool signer_is_used,
                                             slv_seal_mode *mode, slv_error *err);

#endif
