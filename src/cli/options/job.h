/* The options of the commands that enrol, revoke and rotate. */
#ifndef SLV_CLI_OPTIONS_JOB_H
#define SLV_CLI_OPTIONS_JOB_H

#include "cli/args.h"
#include "enrol/job.h"

extern const slv_option slv_authority_options[];    /* --authority and --issuer */
extern const slv_option slv_subject_options[];      /* which key */
extern const slv_option slv_organisation_options[]; /* --msp-id and --prepare */
extern const slv_option slv_expires_option[];
extern const slv_option slv_new_attributes_option[];
extern const slv_option slv_orderer_options[];

SLV_MUST_CHECK slv_status slv_args_open_job(const slv_args *args, slv_key_job *job, slv_error *err);
/* For records that are signed already: it has no authority's key. */
SLV_MUST_CHECK slv_status slv_args_open_posting_job(const slv_args *args, bool needs_signer,
                                                    slv_key_job *job, slv_error *err);

/* The key that --key, with --key-version, or --public names. `role` stays as it is unless the key
 * is on the signer. The caller frees `key`. */
SLV_MUST_CHECK slv_status slv_args_read_subject(const slv_args *args, const slv_key_job *job,
                                                bool to_revoke, slv_key **key, slv_role *role,
                                                slv_error *err);

SLV_MUST_CHECK slv_status slv_args_expiry(const slv_args *args, int64_t *expires_s, slv_error *err);

/* Lets the job post to the orderers if its peer fails. */
SLV_MUST_CHECK slv_status slv_args_allow_bypass(const slv_args *args, slv_key_job *job,
                                                slv_error *err);

#endif
