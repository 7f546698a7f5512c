/* A chaincode call from a command line: CHAINCODE FUNCTION [ARG...], and the options below. */
#ifndef SLV_CLI_OPTIONS_REQUEST_H
#define SLV_CLI_OPTIONS_REQUEST_H

#include "cli/args.h"
#include "fabric/request.h"

extern const slv_option slv_request_options[];

/* The request borrows from `args` and from `arena`. */
SLV_MUST_CHECK slv_status slv_args_request(const slv_args *args, slv_arena *arena,
                                           slv_request *request, slv_error *err);

#endif
