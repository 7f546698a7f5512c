/* Envelopes made to order, honest or not. No ECDSA signature in them is real. Whatever these calls
 * give lasts until the program ends. */
#ifndef TEST_FORGE_H
#define TEST_FORGE_H

#include "evidence/formats/seal.h"
#include "support/support.h"

#define FORGE_CHANNEL "lab"
#define FORGE_NOW_S   INT64_C(1800000000)

typedef struct forge_client {
    const char *msp_id;
    slv_view creator;
    slv_view name; /* of its self-signed certificate: subject and issuer alike */
} forge_client;

forge_client forge_make_client(const char *msp_id, const char *common_name);

typedef enum forge_effect {
    FORGE_WRITE,
    FORGE_READ,
    FORGE_PRIVATE_WRITE,
    FORGE_METADATA_WRITE,
    FORGE_PRIVATE_METADATA_WRITE,
    FORGE_EVENT,
} forge_effect;

/* Only `client` is needed: the rest defaults to an honest, unsealed write to "asset". */
typedef struct forge_order {
    const forge_client *client;
    const char *channel;
    const char *chaincode;
    const char *function;
    slv_view argument;
    int64_t time_s;
    forge_effect effect;
    const char *target; /* the chaincode that has the effect, if not the one called */
    const char *state_key;
    slv_view state_value;
    const slv_key *key;
    bool rollup;
    slv_view input;      /* in place of the input that would be made */
    slv_view input_tail; /* after the input and its seal */
    const char *tx_id;
    bool other_action_header;
    bool two_actions;
} forge_order;

slv_view forge_envelope(forge_order order);
#define FORGE(...) forge_envelope((forge_order){.client = __VA_ARGS__})

slv_view forge_config_envelope(const char *channel);

/* Moves the content out of `bytes`. */
slv_view forge_keep(slv_writer *bytes);

#endif
