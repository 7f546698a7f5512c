/* --seal and its companions, of the commands that send transactions. */
#ifndef SLV_CLI_OPTIONS_SEAL_H
#define SLV_CLI_OPTIONS_SEAL_H

#include "cli/args.h"
#include "client/sealer.h"

extern const slv_option slv_seal_options[];

/* Whether any option was given that can lead to a seal. */
bool slv_args_may_seal(const slv_args *args);

/* Reads the options and their files. `signer_is_used` says that the command has another use for the
 * signer's options than a seal. */
SLV_MUST_CHECK slv_status slv_args_read_sealer(const slv_args *args, bool signer_is_used,
                                               slv_sealer *sealer, slv_error *err);
/* Then settles which seals a call of `chaincode` gets. It may ask the peer. */
SLV_MUST_CHECK slv_status slv_args_choose_seals(const slv_args *args, slv_gateway *gateway,
                                                const char *chaincode, slv_sealer *sealer,
                                                slv_error *err);

#endif
