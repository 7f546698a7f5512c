#include "cli/options/trust.h"

const slv_option slv_trust_option[] = {
    {.name = "trust", .value = "FILE", .help = "the trust file", .required = true},
    {0},
};

const slv_option slv_trusts_option[] = {
    {"trust", "FILE", "the trust file of each of the key's channels", .required = true,
     .repeatable = true},
    {0},
};
