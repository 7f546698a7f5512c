/* Whether a version of a key may sign on a channel, and for whom: what the signer was told, and
 * what the ledgers that it follows add to that. */
#ifndef SLV_SERVICES_SIGNER_SEALING_KEY_STANDING_H
#define SLV_SERVICES_SIGNER_SEALING_KEY_STANDING_H

#include "services/signer/sealing/ledgers.h"
#include "services/signer/store/channels.h"
#include "services/signer/store/enrolments.h"

/* The ledger can bring a version into use only if it is one of this many latest. */
#define SLV_UNTOLD_VERSIONS_MAX 16

typedef struct slv_key_sources {
    slv_keystore *store;
    slv_ledgers *ledgers; /* may be NULL */
} slv_key_sources;

/* Of several that apply, the last. */
typedef enum slv_standing_state {
    SLV_STANDING_GOOD,
    SLV_STANDING_EXPIRED, /* its enrolment has, or its issuer's */
    SLV_STANDING_VOID,    /* its issuer was revoked by the time that it enrolled it */
    SLV_STANDING_NOT_ENROLLED,
    SLV_STANDING_STOPPED,
    SLV_STANDING_REVOKED, /* on any channel, from whatever block */
} slv_standing_state;

const char *slv_standing_state_name(slv_standing_state state);

/* Start from {0}; reading into it again is fine. */
typedef struct slv_key_standing {
    int64_t version;
    int64_t as_of_s;
    uint8_t key_id[SLV_KEY_ID_BYTES];
    slv_standing_state state;
    slv_stored_enrolment enrolment; /* its `valid_until_s` is known whenever it has a record */
    bool stopped;
    bool revoked_here;
    bool is_void;
    bool on_ledger; /* the signer follows this channel, and has seen an enrolment land there */
} slv_key_standing;

void slv_key_standing_clear(slv_key_standing *standing);

/* With an empty `genesis` it is that on a channel where the version is not enrolled. */
SLV_MUST_CHECK slv_status slv_key_standing_read(slv_key_sources sources, const slv_key_info *key,
                                                int64_t version, slv_view genesis, int64_t now_s,
                                                slv_key_standing *standing, slv_error *err);

/* That of the version in use on a channel: the newest that the signer was told is enrolled there.
 * If that may not sign, it is the newest later one that the ledger shows to be good. */
SLV_MUST_CHECK slv_status slv_key_standing_find(slv_key_sources sources, const slv_key_info *key,
                                                slv_view genesis, int64_t now_s,
                                                slv_key_standing *standing, slv_error *err);

#endif
