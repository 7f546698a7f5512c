/* The options that give a private value, to hold against the hashes that a transaction wrote. */
#ifndef SLV_CLI_OPTIONS_PRIVATE_VALUE_H
#define SLV_CLI_OPTIONS_PRIVATE_VALUE_H

#include <selvage/results.h>

#include "cli/args.h"

extern const slv_option slv_private_value_options[];

/* Start from {0}. */
typedef struct slv_private_value_choice {
    bool given;
    slv_private_value claim;
    slv_writer key;
    slv_writer value;
} slv_private_value_choice;

SLV_MUST_CHECK slv_status slv_args_private_value(const slv_args *args,
                                                 slv_private_value_choice *choice, slv_error *err);
void slv_private_value_choice_clear(slv_private_value_choice *choice);

#endif
