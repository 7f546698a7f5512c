/* The files of sign, verify and mu. "-" is standard input or standard output. */
#ifndef SLV_CLI_SIGN_FILES_H
#define SLV_CLI_SIGN_FILES_H

#include "cli/args.h"
#include "crypto/keys/key.h"

/* Refuses, before any work, inputs that share standard input and an --out that would destroy an
 * input or a key. */
SLV_MUST_CHECK slv_status slv_sign_files_check(const slv_args *args, slv_error *err);

/* Adds a file of any size to `message`. */
SLV_MUST_CHECK slv_status slv_sign_files_stream(const char *path, slv_message *message,
                                                slv_error *err);

/* Writes to --out, all or nothing. */
SLV_MUST_CHECK slv_status slv_sign_files_write(const slv_args *args, slv_view result,
                                               slv_error *err);

#endif
