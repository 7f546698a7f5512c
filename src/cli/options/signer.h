/* How a command finds the signer: --signer or SELVAGE_SIGNER, --token-file or SELVAGE_TOKEN. */
#ifndef SLV_CLI_OPTIONS_SIGNER_H
#define SLV_CLI_OPTIONS_SIGNER_H

#include "cli/args.h"
#include "service/signers.h"

/* Where `selvage signer` listens, and where commands look for it, unless they are told. */
#define SLV_SIGNER_DEFAULT_ADDRESS "127.0.0.1:7800"

extern const slv_option slv_signer_options[];

/* `config` borrows from `token`, a secret writer. */
SLV_MUST_CHECK slv_status slv_signer_options_config(const slv_args *args, slv_writer *token,
                                                    slv_http_client_config *config, slv_error *err);

/* For a service: applies its --mode, and takes the signer from here unless its file names any. */
SLV_MUST_CHECK slv_status slv_signer_options_complete(const slv_args *args, slv_writer *token,
                                                      slv_signers_config *config, slv_error *err);
/* Prints the lines of a service's --check. */
void slv_signer_options_describe(const slv_signers_config *config);

/* The caller frees the client. It connects at its first call. */
SLV_MUST_CHECK slv_status slv_signer_options_client(const slv_args *args,
                                                    slv_signer_client **client, slv_error *err);

/* Prints a new token alone on stdout, so that it can be sent to a file, and a note on stderr. */
void slv_signer_print_token(const char *name, const char *token);

#endif
