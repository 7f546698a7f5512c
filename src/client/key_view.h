/* One channel's keys, as its blocks give them. Threads of the view's own follow a peer, and keep
 * the records that count in a store. Any thread may ask about a key, and never waits for the peer.
 */
#ifndef SLV_CLIENT_KEY_VIEW_H
#define SLV_CLIENT_KEY_VIEW_H

#include "client/intake.h"
#include "client/peer/connection.h"
#include "client/stored_keyring.h"
#include "evidence/keys/keyring.h"

#define SLV_KEY_VIEW_POLL_MS 2000

/* What the pointers lead to outlives the view. */
typedef struct slv_key_view_config {
    const slv_trust *trust;
    const slv_connection *connection; /* its own channel is ignored */
    int64_t poll_interval_ms;         /* between two questions for the peer's height; 0: default */
    bool quiet; /* for a command, which gets its errors by awaiting the view */
    /* The connection's peer is an orderer. Its blocks have no validation codes, so every record
     * counts as if valid, and only a view of that kind may share the store. It never seeds. */
    bool follows_orderer;
    slv_record_watcher watcher; /* sees each record, on the view's threads */
} slv_key_view_config;

typedef struct slv_key_view slv_key_view;

/* Reads the identity and the TLS files, and starts nothing. */
SLV_MUST_CHECK slv_status slv_key_view_new(const slv_key_view_config *config, slv_key_view **view,
                                           slv_error *err);
/* Goes on from the position in `store`, which outlives the view. It does not wait for the peer. */
SLV_MUST_CHECK slv_status slv_key_view_start(slv_key_view *view, slv_key_store *store,
                                             slv_error *err);
void slv_key_view_free(slv_key_view *view);
SLV_DEFINE_AUTO(slv_key_view, slv_key_view_free)

/* The one in force. It takes no lock. */
const slv_trust *slv_key_view_trust(const slv_key_view *view);
/* Puts another version of the trust file in force, which outlives the view too, and has the same
 * channel, genesis and registry. For other roots the blocks are read again, and meanwhile the view
 * serves under the roots that both versions have. */
SLV_MUST_CHECK slv_status slv_key_view_set_trust(slv_key_view *view, const slv_trust *trust,
                                                 slv_error *err);

typedef struct slv_key_view_status {
    uint64_t height; /* the next block */
    /* Since the peer reported a height that the view has reached. INT64_MAX before the first. */
    int64_t age_ms;
    /* False while the blocks are read again for new roots, whose keys are unknown until then. */
    bool has_all_roots;
    bool failing; /* the last attempt to follow the peer failed, and no block has come since */
} slv_key_view_status;

slv_key_view_status slv_key_view_read_status(slv_key_view *view);

/* Returns once the view has every root's records, up to a height that the peer reported after this
 * call began. Fails as soon as the peer does, and with SLV_E_TIMEOUT after `timeout_ms` unless that
 * is 0. */
SLV_MUST_CHECK slv_status slv_key_view_await(slv_key_view *view, int64_t timeout_ms,
                                             slv_error *err);
/* The same in two steps that never wait, for an event loop. The first gives the second its time. */
int64_t slv_key_view_ask(slv_key_view *view);
SLV_MUST_CHECK slv_status slv_key_view_poll(slv_key_view *view, int64_t asked_ns, bool *reached,
                                            slv_error *err);

/* A brief hold on the view, during which the other askers wait. Start from {0}. */
typedef struct slv_key_lookup {
    slv_key_view *view;
    slv_key_view_status status;
    const slv_keyring
        *keyring; /* has the issuers, the endorsers and the key that was asked for, at least */
} slv_key_lookup;

/* `key_id` may be empty. A stale view answers too, with what it has: see `status`. Fails only if
 * the store cannot be read. */
SLV_MUST_CHECK slv_status slv_key_view_lookup(slv_key_view *view, slv_view key_id,
                                              slv_key_lookup *lookup, slv_error *err);
/* Has the lookup's keyring take in another key. After a failure it has no keyring. */
SLV_MUST_CHECK slv_status slv_key_lookup_add(slv_key_lookup *lookup, slv_view key_id,
                                             slv_error *err);
void slv_key_lookup_end(slv_key_lookup *lookup);

/* What a lookup has, for work that is too long to hold the view for. Start from {0}, and do not
 * move it. Clear it before the view is freed. */
typedef struct slv_key_snapshot {
    slv_key_view_status status;
    slv_trust trust; /* with its own list of the roots that served */
    slv_stored_keyring keys;
} slv_key_snapshot;

/* `key_ids` are end to end. */
SLV_MUST_CHECK slv_status slv_key_view_snapshot(slv_key_view *view, slv_view key_ids,
                                                slv_key_snapshot *snapshot, slv_error *err);
void slv_key_snapshot_clear(slv_key_snapshot *snapshot);

/* Makes a keyring with the issuers and these keys, for the caller to add to and free before the
 * view. */
SLV_MUST_CHECK slv_status slv_key_view_copy(slv_key_view *view, const slv_view *key_ids,
                                            size_t count, slv_keyring **keyring, slv_error *err);

/* As slv_key_store_next_of_holder. */
SLV_MUST_CHECK slv_status slv_key_view_next_of_holder(slv_key_view *view, slv_holder_cursor *cursor,
                                                      uint8_t key_id[SLV_KEY_ID_BYTES],
                                                      slv_error *err);

/* The transaction that brought an enrolment of the view's; empty if that is not known. */
SLV_MUST_CHECK slv_status slv_key_view_tx_id(slv_key_view *view, const slv_credential *credential,
                                             char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err);

/* What the profile's organisation has approved for a chaincode. `certain` is false while older
 * blocks are still being read. */
SLV_MUST_CHECK slv_status slv_key_view_packages(slv_key_view *view, const char *chaincode,
                                                slv_approved_packages *packages, bool *certain,
                                                slv_error *err);

#endif
