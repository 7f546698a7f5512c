/* Whoever signs checkpoints: a key on a signer, or in a file with its enrolment beside it. */
#ifndef SLV_CLI_OPTIONS_WITNESS_FILES_H
#define SLV_CLI_OPTIONS_WITNESS_FILES_H

#include "audit/checkpoints/witness.h"
#include "cli/args.h"
#include "cli/options/ledger.h"
#include "client/signer/client.h"

/* Start from {0}. It must not move once it is read. */
typedef struct slv_witness_files {
    slv_witness witness; /* borrows from the others */
    slv_key *key;
    slv_writer enrolment;
    slv_remote_witness remote; /* these three for a key on a signer */
    slv_signer_client *client;
    const char *name;
} slv_witness_files;

void slv_witness_files_clear(slv_witness_files *files);

SLV_MUST_CHECK slv_status slv_witness_enrolment_path(const char *key_path, slv_writer *path,
                                                     slv_error *err);

/* Reads --witness or --witness-key. A checkpoint that is at `out` is evidence, and may be replaced
 * only by one that says all that it said: so it joins those that `ledger` must agree with. */
SLV_MUST_CHECK slv_status slv_args_witness(const slv_args *args, const char *out,
                                           slv_witness_files *files, slv_ledger_choice *ledger,
                                           slv_error *err);

/* For a key on a signer: whether it is a witness there, enrolled on this channel. */
SLV_MUST_CHECK slv_status slv_witness_files_check(slv_witness_files *files, const slv_trust *trust,
                                                  slv_error *err);

#endif
