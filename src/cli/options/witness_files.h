/* The files of whoever signs checkpoints: a key with its enrolment beside it, unless the key is on
 * a signer, and the last checkpoint. */
#ifndef SLV_CLI_OPTIONS_WITNESS_FILES_H
#define SLV_CLI_OPTIONS_WITNESS_FILES_H

#include "audit/checkpoints/witness.h"
#include "cli/options/ledger.h"
#include "cli/options/signer_witness.h"

/* Start from {0}. */
typedef struct slv_witness_files {
    slv_witness witness; /* borrows from the others */
    slv_key *key;
    slv_writer enrolment;
    slv_signer_witness on_signer;
} slv_witness_files;

void slv_witness_files_clear(slv_witness_files *files);

SLV_MUST_CHECK slv_status slv_witness_enrolment_path(const char *key_path, slv_writer *path,
                                                     slv_error *err);

/* Reads --witness or --witness-key. A checkpoint that is at `out` is evidence, and may be replaced
 * only by one that says all that it said: so it joins those that `ledger` must agree with. */
SLV_MUST_CHECK slv_status slv_args_witness(const slv_args *args, const char *out,
                                           slv_witness_files *files, slv_ledger_choice *ledger,
                                           slv_error *err);

#endif
