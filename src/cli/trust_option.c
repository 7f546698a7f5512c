#include "cli/trust_option.h"

const slv_option slv_trust_option[] = {
    {.name = "trust", .value = "FILE", .help = "the trust file", .required = true},
    {0},
};
