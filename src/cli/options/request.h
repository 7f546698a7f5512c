/* A chaincode call from a command line: CHAINCODE FUNCTION [ARG...], its options, and its seal. */
#ifndef SLV_CLI_OPTIONS_REQUEST_H
#define SLV_CLI_OPTIONS_REQUEST_H

#include "cli/args.h"
#include "evidence/formats/seal.h"
#include "fabric/request.h"

extern const slv_option slv_request_options[];

/* The request borrows from `args` and from `arena`. */
SLV_MUST_CHECK slv_status slv_args_request(const slv_args *args, slv_arena *arena,
                                           slv_request *request, slv_error *err);

extern const slv_option slv_seal_options[]; /* --seal and --mode */

/* Leaves `mode` at 0 when the choice is the signer's. `signer_is_used` says that the command has
 * another use for the signer's options than --seal. */
SLV_MUST_CHECK slv_status slv_args_seal_mode(const slv_args *args, bool signer_is_used,
                                             slv_seal_mode *mode, slv_error *err);

#endif
