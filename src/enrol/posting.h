/* Taking a channel's list to the ledger, and telling the signer of the enrolments in it. */
#ifndef SLV_ENROL_POSTING_H
#define SLV_ENROL_POSTING_H

#include "enrol/job.h"

/* Signs what is not signed, checks that it will have its effect, and posts it. It tells the signer
 * nothing. */
SLV_MUST_CHECK slv_status slv_post_records(const slv_key_job *job, slv_job_channel *channel,
                                           slv_error *err);

/* Checks and posts enrolments, and tells the signer of those that name a key on it. A renewal notes
 * the key's other channels as left out. */
SLV_MUST_CHECK slv_status slv_post_enrolments(slv_key_job *job, slv_job_channel *channel,
                                              slv_error *err);

/* Posts the enrolments on each channel, and fails only if no channel took them. With a
 * `request_path` it only writes the request. */
SLV_MUST_CHECK slv_status slv_enrol_listed(slv_key_job *job, slv_error *err);

/* Writes the list of the job's one channel for an offline root. */
SLV_MUST_CHECK slv_status slv_write_root_request(const slv_key_job *job, slv_error *err);

#endif
