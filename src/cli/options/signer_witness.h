/* A witness whose key is on a signer. */
#ifndef SLV_CLI_OPTIONS_SIGNER_WITNESS_H
#define SLV_CLI_OPTIONS_SIGNER_WITNESS_H

#include "audit/checkpoints/witness.h"
#include "cli/args.h"
#include "client/signer/client.h"

/* Start from {0}. It must not move once it is open. */
typedef struct slv_signer_witness {
    slv_remote_witness remote;
    slv_signer_client *client;
    const char *name;
} slv_signer_witness;

void slv_signer_witness_clear(slv_signer_witness *witness);

/* Reads --witness-key and the signer's options, and makes no call yet. */
SLV_MUST_CHECK slv_status slv_signer_witness_open(const slv_args *args, slv_signer_witness *witness,
                                                  slv_error *err);

/* Whether the signer has a witness of that name, enrolled on this channel. */
SLV_MUST_CHECK slv_status slv_signer_witness_check(slv_signer_witness *witness,
                                                   const slv_trust *trust, slv_error *err);

#endif
