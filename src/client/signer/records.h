/* The signer's client, for those who enrol and revoke its keys, or have them sign records. */
#ifndef SLV_CLIENT_SIGNER_RECORDS_H
#define SLV_CLIENT_SIGNER_RECORDS_H

#include "base/arena.h"
#include "client/signer/client.h"
#include "client/signer/name.h"
#include "evidence/formats/draft.h"
#include "evidence/formats/statement.h"

#define SLV_ISSUE_BATCH_MAX 100

/* A key as the signer described it. Start from {0}; reading into it again is fine. */
typedef struct slv_held_key {
    slv_role role; /* 0 for none */
    int64_t latest_version;
    int64_t sealing_version; /* the one in use, of an issuer too */
    bool imported;
    cJSON *reply;
} slv_held_key;

void slv_held_key_clear(slv_held_key *held);

SLV_MUST_CHECK slv_status slv_signer_client_read_key(slv_signer_client *client, const char *name,
                                                     slv_held_key *held, slv_error *err);
/* Adds a version, and describes the key as it is then. */
SLV_MUST_CHECK slv_status slv_signer_client_add_version(slv_signer_client *client, const char *name,
                                                        slv_held_key *held, slv_error *err);

/* The state of a version that is enrolled on that channel, in the signer's word, such as "good". */
const char *slv_held_key_state_on(const slv_held_key *held, int64_t version, slv_view genesis);

/* On any channel. All three are false for a version that is not there. */
bool slv_held_key_is_enrolled(const slv_held_key *held, int64_t version);
bool slv_held_key_is_revoked(const slv_held_key *held, int64_t version);
bool slv_held_key_is_stopped(const slv_held_key *held, int64_t version);

/* A channel on which some version of the key is enrolled. */
typedef struct slv_held_channel {
    uint8_t genesis[SLV_GENESIS_BYTES];
    const char *name;        /* NULL if the signer does not know it; borrowed from the key */
    int64_t sealing_version; /* the one in use there */
} slv_held_channel;

size_t slv_held_key_channel_count(const slv_held_key *held);
SLV_MUST_CHECK slv_status slv_held_key_channel(const slv_held_key *held, size_t index,
                                               slv_held_channel *channel, slv_error *err);

/* The version in use on a channel, or 0 if none is enrolled there. */
int64_t slv_held_key_version_on(const slv_held_key *held, slv_view genesis);
bool slv_held_key_is_enrolled_on(const slv_held_key *held, int64_t version, slv_view genesis);
bool slv_held_key_is_revoked_on(const slv_held_key *held, int64_t version, slv_view genesis);

/* The caller frees `key`. */
SLV_MUST_CHECK slv_status slv_held_key_public(const slv_held_key *held, int64_t version,
                                              slv_key **key, slv_error *err);
/* Of a version that is enrolled, on any of its channels. `enrolment` borrows from `record`. */
SLV_MUST_CHECK slv_status slv_held_key_enrolment(const slv_held_key *held, int64_t version,
                                                 slv_writer *record, slv_enrolment *enrolment,
                                                 slv_error *err);

/* The same, of a version that is enrolled on that channel. */
SLV_MUST_CHECK slv_status slv_held_key_enrolment_on(const slv_held_key *held, int64_t version,
                                                    slv_view genesis, slv_writer *record,
                                                    slv_enrolment *enrolment, slv_error *err);

/* An enrolment that has landed, with what its record does not say. */
typedef struct slv_landed_enrolment {
    slv_view record;
    const char *channel;   /* the name that goes with the record's genesis */
    int64_t valid_until_s; /* its expiry or, if that is sooner, its issuer's */
} slv_landed_enrolment;

/* From then on that version is the one in use on that channel, unless a later one is enrolled. */
SLV_MUST_CHECK slv_status slv_signer_client_enrol(slv_signer_client *client, const char *name,
                                                  const slv_landed_enrolment *enrolment,
                                                  slv_error *err);

/* A version that signs no more, and the seals of its that may still be on their way to a block.
 * Each age is that at the moment of the answer, and INT64_MAX where there is no such seal. They
 * cover all signers that share the keystore. Start from {0}. */
typedef struct slv_stopped_key {
    slv_name name;
    int64_t version;
    size_t seal_count;       /* listed, the newest first */
    int64_t unlisted_age_ms; /* each seal that is not listed is at least this old */
    cJSON *reply;
} slv_stopped_key;

typedef struct slv_recent_seal {
    const char *channel; /* both are borrowed from the stopped key */
    const char *tx_id;
    int64_t age_ms;
} slv_recent_seal;

void slv_stopped_key_clear(slv_stopped_key *stopped);
slv_recent_seal slv_stopped_key_seal(const slv_stopped_key *stopped, size_t index);

/* Stops the version with this id for good, on every channel; only its roll-ups are still signed.
 * It can be repeated. SLV_E_NOT_FOUND if the signer has no such version. */
SLV_MUST_CHECK slv_status slv_signer_client_stop(slv_signer_client *client, slv_view key_id,
                                                 slv_stopped_key *stopped, slv_error *err);

/* Gives the name of the key that has stopped signing. SLV_E_NOT_FOUND if the signer has none. */
SLV_MUST_CHECK slv_status slv_signer_client_store_revocation(slv_signer_client *client,
                                                             slv_view record, slv_name *name,
                                                             slv_error *err);

/* Has an issuer sign up to SLV_ISSUE_BATCH_MAX drafts. The records are copied into `arena`. */
SLV_MUST_CHECK slv_status slv_signer_client_issue(slv_signer_client *client, const char *issuer,
                                                  const slv_view *drafts, size_t count,
                                                  slv_arena *arena, slv_view *records,
                                                  slv_error *err);

/* Has a witness sign a statement, and appends the record. SLV_E_VERIFY if the answer holds another
 * statement. Its signature is the caller's to check. */
SLV_MUST_CHECK slv_status slv_signer_client_sign_statement(slv_signer_client *client,
                                                           const char *witness,
                                                           const slv_statement *statement,
                                                           slv_writer *record, slv_error *err);

#endif
