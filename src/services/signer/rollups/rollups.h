/* The signer's side of roll-ups: it keeps each digest until the ledger has it. Any thread may call
 * these, and only starting and stopping wait for the disk or a peer. */
#ifndef SLV_SERVICES_SIGNER_ROLLUPS_ROLLUPS_H
#define SLV_SERVICES_SIGNER_ROLLUPS_ROLLUPS_H

#include "client/peer/connection.h"
#include "evidence/formats/seal.h"
#include "evidence/formats/trust.h"
#include "services/signer/log/signing_log.h"
#include "services/signer/sealing/ledgers.h"
#include "services/signer/store/key_cache.h"

#define SLV_ROLLUPS_COUNT       1000
#define SLV_ROLLUPS_INTERVAL_MS 60000
#define SLV_ROLLUPS_BACKLOG     1000000
#define SLV_ROLLUPS_STOP_MS     15000
#define SLV_ROLLUPS_DRAIN_MS    10000 /* the longest that one drain waits */

/* Each 0 picks its default. */
typedef struct slv_rollups_config {
    const char *journal;
    const slv_trust *trusts; /* one for each channel; they outlive the roll-ups */
    size_t trust_count;
    const slv_connection *connection; /* its own channel is ignored */
    uint64_t count;
    int64_t interval_ms;
    uint64_t backlog; /* seals that may wait, on each channel */
    int64_t stop_ms;  /* for the last drain */
} slv_rollups_config;

/* They outlive the roll-ups. `log` may be NULL. */
typedef struct slv_rollups_keys {
    slv_keystore *store;
    slv_key_cache *cache;
    slv_signing_log *log;
    slv_ledgers *ledgers; /* with a view for each trust file */
} slv_rollups_keys;

typedef struct slv_rollup_service slv_rollup_service;
typedef struct slv_lane slv_lane;

/* What an earlier run left in the journal is posted at once. */
SLV_MUST_CHECK slv_status slv_rollups_start(const slv_rollups_config *config, slv_rollups_keys keys,
                                            slv_rollup_service **rollups, slv_error *err);
/* For a signer that will post none: SLV_E_USAGE if seals wait in a journal that nobody has open. */
SLV_MUST_CHECK slv_status slv_rollups_check_none_wait(const char *journal, slv_error *err);
/* Drains, and logs what is left. No wait may be under way. */
void slv_rollups_stop(slv_rollup_service *rollups);

/* Why a seal that was to be rolled up is inline. */
typedef enum slv_fallback {
    SLV_NO_FALLBACK,
    SLV_FALLBACK_BACKLOG_FULL,
    SLV_FALLBACK_JOURNAL_UNAVAILABLE,
    SLV_FALLBACK_UNKNOWN_CHANNEL,
    SLV_FALLBACK_OTHER_GENESIS,
    SLV_FALLBACK_COUNT,
} slv_fallback;

const char *slv_fallback_name(slv_fallback fallback);

typedef struct slv_mode_request {
    slv_seal_setting setting; /* rollup or auto */
    const slv_key_info *key;  /* its sealing version seals */
    slv_view channel;
    slv_record_origin origin; /* no genesis for a key without an enrolment */
    slv_view cert_issuer;     /* of that enrolment */
} slv_mode_request;

typedef struct slv_seal_choice {
    slv_lane *lane; /* NULL for an inline seal */
    slv_fallback fallback;
} slv_seal_choice;

/* Call it once for each seal: `auto` goes by these calls. */
SLV_MUST_CHECK slv_status slv_rollups_choose(slv_rollup_service *rollups,
                                             const slv_mode_request *request,
                                             slv_seal_choice *choice, slv_error *err);

/* One caller's wait. It stays where it is until `done` is called, which may be on any thread and at
 * once. `done` must be brief, and must not call back into the roll-ups. */
typedef struct slv_rollups_wait {
    void (*done)(void *context);
    void *context;
    slv_lane *lane;                        /* for a digest */
    uint8_t digest[SLV_SEAL_DIGEST_BYTES]; /* likewise */
    slv_name key;                          /* for a drain; empty for all keys */

    uint64_t lost;     /* after a drain: the seals of those keys that can never be proven */
    slv_error outcome; /* its status is SLV_OK after a success */
    uint64_t block; /* after a drain: the last with a roll-up of those keys from this run, or 0 */

    int64_t stamp;
    struct slv_rollups_wait *prev;
    struct slv_rollups_wait *next;
} slv_rollups_wait;

/* Waits until the digest is on the disk. After a failure its seal must not leave the signer, and
 * the fallback has been counted. */
void slv_rollups_add_digest(slv_rollup_service *rollups, slv_rollups_wait *wait);

/* Posts now, and waits until none is left of the seals made before the call. */
void slv_rollups_drain(slv_rollup_service *rollups, slv_rollups_wait *wait);

typedef struct slv_rollups_stats {
    uint64_t backlog_seals;
    uint64_t stranded_seals; /* of those: their version is revoked, and has no successor */
    int64_t backlog_age_s;
    uint64_t posted;
    uint64_t failures;
    uint64_t abandoned_seals; /* in this run or an earlier one */
    uint64_t fallbacks[SLV_FALLBACK_COUNT];
} slv_rollups_stats;

slv_rollups_stats slv_rollups_count(slv_rollup_service *rollups);

#endif
