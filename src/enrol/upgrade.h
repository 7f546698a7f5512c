/* Gives an enrolment of version 2 to each good key of an organisation that has none. */
#ifndef SLV_ENROL_UPGRADE_H
#define SLV_ENROL_UPGRADE_H

#include "enrol/holders.h"
#include "enrol/job.h"

typedef enum slv_upgrade_obstacle {
    SLV_NO_OBSTACLE,
    SLV_NO_CERTIFICATE,
    SLV_RIVAL_CERTIFICATES, /* they differ in their attributes */
    SLV_NEEDS_ROOT,         /* the key is an issuer, and so is the authority */
    SLV_OTHER_ENROLMENT,    /* one of the key's contradicts the new one */
    SLV_REQUEST_FULL,
} slv_upgrade_obstacle;

/* One key on one channel. */
typedef struct slv_key_upgrade {
    const slv_job_channel *channel;
    uint8_t key_id[SLV_KEY_ID_BYTES];
    const char *key_name;    /* on the signer, or NULL */
    slv_enrolment enrolment; /* the new one or, with an obstacle, the old; without its public key */
    slv_upgrade_obstacle obstacle;
    const char *why; /* the obstacle in words */
    struct slv_key_upgrade *prev, *next;
} slv_key_upgrade;

/* Start from {0}. */
typedef struct slv_upgrade_result {
    slv_key_upgrade *moved; /* or to be moved, in a dry run or a request */
    slv_key_upgrade *left;
    size_t moved_count;
    size_t left_count;
    size_t standing_count; /* had version 2 before */
    slv_arena arena;
} slv_upgrade_result;

void slv_upgrade_result_clear(slv_upgrade_result *result);

/* Attributes come from `holders` alone. With a `request_path` it writes a request, unless that
 * would be empty. A dry run signs, writes and tells nothing. Fails only if every channel does. */
SLV_MUST_CHECK slv_status slv_upgrade_keys(slv_key_job *job, const slv_holders *holders,
                                           bool dry_run, slv_upgrade_result *result,
                                           slv_error *err);

#endif
