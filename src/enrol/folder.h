/* Makes and enrols a key for each user in a folder of certificates. */
#ifndef SLV_ENROL_FOLDER_H
#define SLV_ENROL_FOLDER_H

#include "enrol/job.h"

typedef struct slv_folder_plan {
    const char *folder;
    const char *prefix; /* of each key's name */
    slv_algorithm algorithm;
    int64_t expires_s;
    bool renew; /* enrol again the keys that are enrolled */
} slv_folder_plan;

typedef struct slv_folder_counts {
    size_t enrolled; /* these two count a key once for each channel */
    size_t standing; /* enrolled before this run */
    size_t revoked;
    size_t passed_over; /* files without a user's certificate */
} slv_folder_counts;

/* Adds to `counts`. Otherwise as slv_enrol_listed, but it writes no request that would be empty. */
SLV_MUST_CHECK slv_status slv_enrol_folder(slv_key_job *job, const slv_folder_plan *plan,
                                           slv_folder_counts *counts, slv_error *err);

#endif
