/* For the commands that make one call to a running signer and print its answer. */
#ifndef SLV_CLI_COMMANDS_SIGNER_ASK_H
#define SLV_CLI_COMMANDS_SIGNER_ASK_H

#include "cli/args.h"
#include "client/signer/client.h"

/* Gives the answer's "data" to `show` or, with --json, prints it. */
SLV_MUST_CHECK slv_status slv_signer_ask(const slv_args *args, slv_signer_call call,
                                         void (*show)(const cJSON *data), slv_error *err);

/* A field that holds a string, or else "-". */
const char *slv_shown_text(const cJSON *object, const char *field);

#endif
