/* What the commands that enrol and revoke work with: trust files, a peer, an authority's key
 * wherever it lives, and perhaps a signer. */
#ifndef SLV_ENROL_JOB_H
#define SLV_ENROL_JOB_H

#include "client/signer/records.h"
#include "enrol/authority.h"

#define SLV_JOB_CHANNELS_MAX 256

/* The channel of one --trust, and the work on it. */
typedef struct slv_job_channel {
    slv_trust trust;
    slv_authority authority;
    slv_key *issuer_key; /* the public half of the version that is in use here */
    slv_record_list records;
    slv_error failure; /* its status is SLV_OK until the work here has failed */
    struct slv_job_channel *prev, *next;
} slv_job_channel;

/* Start from {0}. */
typedef struct slv_key_job {
    slv_connection connection;
    slv_orderer_settings orderers; /* for a revocation */
    slv_job_channel *channels;
    size_t channel_count;
    cJSON *left_out;           /* the name of each channel with work and no --trust, by genesis */
    slv_signer_client *signer; /* NULL unless the command was given one */
    slv_key *authority_key;    /* of --authority; only the public half with `request_path` */
    const char *issuer;        /* the authority's name on the signer, or NULL */
    const char *request_path;  /* where to leave the drafts for an offline root, or NULL */
} slv_key_job;

static inline slv_view slv_key_job_genesis(const slv_job_channel *channel)
{
    return SLV_VIEW_OF(channel->trust.genesis);
}

void slv_key_job_clear(slv_key_job *job);

/* NULL if no --trust is for that channel. */
slv_job_channel *slv_key_job_find_channel(const slv_key_job *job, slv_view genesis);

/* The highest version among its trust files. */
uint64_t slv_key_job_version(const slv_key_job *job);

/* Notes that the command's work is also due on a channel that it has no trust file for. */
SLV_MUST_CHECK slv_status slv_key_job_leave_out(slv_key_job *job, const slv_held_channel *channel,
                                                slv_error *err);

/* Signs each item of the channel's list that has no record yet. */
SLV_MUST_CHECK slv_status slv_key_job_sign(const slv_key_job *job, slv_job_channel *channel,
                                           slv_error *err);

/* Gives each channel the public half of the issuer's version that is in use there. */
SLV_MUST_CHECK slv_status slv_key_job_read_issuer(slv_key_job *job, slv_error *err);

/* The one version that is not revoked. Neither an enrolment nor a revocation can be taken back, so
 * this fails rather than choose among several. */
SLV_MUST_CHECK slv_status slv_key_job_only_version(const slv_key_job *job, const slv_held_key *held,
                                                   bool to_revoke, uint64_t *version,
                                                   slv_error *err);

typedef slv_status slv_channel_work(void *context, slv_job_channel *channel, slv_error *err);

/* Does it on each channel, and notes where it fails. The call fails only if it does everywhere. */
SLV_MUST_CHECK slv_status slv_key_job_on_each_channel(slv_key_job *job, slv_channel_work *work,
                                                      void *context, slv_error *err);

/* For when nothing was done anywhere: the failure of the first channel that has one, with those of
 * the others logged. SLV_OK if none has. */
SLV_MUST_CHECK slv_status slv_key_job_failure(const slv_key_job *job, slv_error *err);

#endif
