/* What `enrol`, `revoke` and `rotate` did, in words or in JSON. */
#ifndef SLV_REPORT_ENROLMENT_H
#define SLV_REPORT_ENROLMENT_H

#include "enrol/folder.h"
#include "enrol/revocation.h"

/* Says all that signing the list would mean, and ends with its fingerprint. */
SLV_MUST_CHECK slv_status slv_report_drafts(const slv_record_list *list, slv_error *err);

/* Of the request that the job has written. */
SLV_MUST_CHECK slv_status slv_report_request(bool json, const slv_key_job *job, slv_error *err);

/* Whose the key is, as members of a JSON object. NULL means that memory ran out. */
cJSON *slv_enrolment_terms_json(const slv_enrolment *enrolment);

/* Each of these ends a command: it prints what was done, or the request that was written. Then it
 * fails, for exit code 3, if a channel failed or was left out. */
SLV_MUST_CHECK slv_status slv_report_enrolled(bool json, const slv_key_job *job, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_folder(bool json, const slv_key_job *job,
                                            const slv_folder_counts *counts, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_revoked(bool json, const slv_key_job *job,
                                             const slv_revoked *revoked, slv_error *err);
SLV_MUST_CHECK slv_status slv_report_rotated(bool json, const slv_key_job *job, const char *name,
                                             const slv_held_key *held, slv_error *err);

/* How they end. It fails, for exit code 3, if a channel failed or was left out, or with `trouble`,
 * unless that is NULL or its status is SLV_OK. `undone` goes before the channels' names, such as
 * "the key is not revoked". With --json it prints `result` and releases it. */
SLV_MUST_CHECK slv_status slv_report_conclude(bool json, const slv_key_job *job, const char *undone,
                                              const slv_error *trouble, cJSON *result,
                                              slv_error *err);

#endif
