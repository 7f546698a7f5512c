/* The signer's client, for those who enrol and revoke its keys. */
#ifndef SLV_SIGNER_CLIENT_RECORDS_H
#define SLV_SIGNER_CLIENT_RECORDS_H

#include "base/arena.h"
#include "evidence/draft.h"
#include "signer/client.h"
#include "signer/name.h"

#define SLV_ISSUE_BATCH_MAX 100

/* A key as the signer described it. Start from {0}; reading into it again is fine. */
typedef struct slv_held_key {
    slv_role role; /* 0 for none */
    int64_t latest_version;
    int64_t sealing_version; /* the one in use, of an issuer too */
    bool imported;
    json_t *reply;
} slv_held_key;

void slv_held_key_clear(slv_held_key *held);

SLV_MUST_CHECK slv_status slv_signer_client_read_key(slv_signer_client *client, const char *name,
                                                     slv_held_key *held, slv_error *err);
/* Adds a version, and describes the key as it is then. */
SLV_MUST_CHECK slv_status slv_signer_client_add_version(slv_signer_client *client, const char *name,
                                                        slv_held_key *held, slv_error *err);

/* Both are false for a version that is not there. */
bool slv_held_key_is_enrolled(const slv_held_key *held, int64_t version);
bool slv_held_key_is_revoked(const slv_held_key *held, int64_t version);

/* The caller frees `key`. */
SLV_MUST_CHECK slv_status slv_held_key_public(const slv_held_key *held, int64_t version,
                                              slv_key **key, slv_error *err);
/* Of a version that is enrolled. `enrolment` borrows from `record`. */
SLV_MUST_CHECK slv_status slv_held_key_enrolment(const slv_held_key *held, int64_t version,
                                                 slv_writer *record, slv_enrolment *enrolment,
                                                 slv_error *err);

/* Gives the name of the key that has stopped signing. SLV_E_NOT_FOUND if the signer has none. */
SLV_MUST_CHECK slv_status slv_signer_client_store_revocation(slv_signer_client *client,
                                                             slv_view record, slv_name *name,
                                                             slv_error *err);

/* Has an issuer sign up to SLV_ISSUE_BATCH_MAX drafts. The records are copied into `arena`. */
SLV_MUST_CHECK slv_status slv_signer_client_issue(slv_signer_client *client, const char *issuer,
                                                  const slv_view *drafts, size_t count,
                                                  slv_arena *arena, slv_view *records,
                                                  slv_error *err);

#endif
