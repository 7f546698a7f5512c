/* An organisation's root or issuer at work: it drafts key records, and puts them on the ledger once
 * they are signed. Where its key lives is the caller's business.
 *
 * The registry takes any record, and readers ignore the bad ones in silence. So records are tried
 * out first, as a reader would see them, and one that would have no effect is refused here. */
#ifndef SLV_ENROL_AUTHORITY_H
#define SLV_ENROL_AUTHORITY_H

#include "client/ordering_service.h"
#include "client/peer_ledger.h"
#include "enrol/cached_view.h"
#include "enrol/record_list.h"

typedef struct slv_bypass slv_bypass;

/* On one channel. Start from {0}. The caller sets `signer_id`, and may change `msp_id` and
 * `new_attributes`. */
typedef struct slv_authority {
    const slv_trust *trust;
    const slv_connection *connection;
    slv_peer_ledger *peer;
    slv_bypass *bypass;   /* NULL unless it is allowed */
    slv_gateway *gateway; /* the peer's; any member of the channel can carry a record */
    slv_cached_view *keys;
    const char *msp_id;
    slv_view signer_id;
    bool new_attributes; /* it is meant to enrol keys to other attributes than they have */
} slv_authority;

/* The trust file names the channel. It and `connection` outlive the authority. The peer is dialled
 * by the first call that needs it. */
SLV_MUST_CHECK slv_status slv_authority_open(const slv_connection *connection,
                                             const slv_trust *trust, bool use_cache,
                                             slv_authority *authority, slv_error *err);
void slv_authority_clear(slv_authority *authority);

/* For a revocation: once the peer fails, the height is learnt from the channel's orderers, and
 * transactions go straight to them. `settings` outlive the authority. */
SLV_MUST_CHECK slv_status slv_authority_allow_bypass(slv_authority *authority,
                                                     const slv_orderer_settings *settings,
                                                     slv_error *err);
bool slv_authority_bypasses_peer(const slv_authority *authority);

/* The next block. SLV_E_VERIFY unless the peer serves the channel that the trust file pins. */
SLV_MUST_CHECK slv_status slv_authority_height(const slv_authority *authority, uint64_t *height,
                                               slv_error *err);

/* These add to the list, and fill in the origin. `key_name` may be NULL. An enrolment is written in
 * its own version, or in the trust file's if that is lower; version 1 leaves the attributes out. */
SLV_MUST_CHECK slv_status slv_authority_draft_enrolment(const slv_authority *authority,
                                                        slv_enrolment enrolment,
                                                        const char *key_name, slv_record_list *list,
                                                        slv_error *err);
SLV_MUST_CHECK slv_status slv_authority_draft_revocation(const slv_authority *authority,
                                                         slv_revocation revocation,
                                                         slv_record_list *list, slv_error *err);

/* Puts the next hundred records that are not committed, and returns once they are in a valid
 * transaction. */
SLV_MUST_CHECK slv_status slv_authority_post_batch(const slv_authority *authority,
                                                   slv_record_list *list, slv_error *err);

/* The same for a list with one revocation, which also counts in an invalid transaction. Short of
 * a valid one it is ordered without endorsements. After a failure, see the item's commit. */
SLV_MUST_CHECK slv_status slv_authority_post_revocation(const slv_authority *authority,
                                                        slv_record_list *list, slv_error *err);

/* Gives a block that comes after all that was sent for ordering before the call. Where gates may
 * stand, that holds only of a peer that keeps up with the orderers. */
SLV_MUST_CHECK slv_status slv_authority_catch_up(const slv_authority *authority, uint64_t *block,
                                                 slv_error *err);

/* checks.c */

/* What needs no peer: the list is of the trust file's channel, no record is about a root, and
 * each that names a root as its signer and has a signature has that root's. */
SLV_MUST_CHECK slv_status slv_authority_check_offline(const slv_authority *authority,
                                                      const slv_record_list *list, slv_error *err);

/* The same, and that each signed record which is not committed would have its effect. */
SLV_MUST_CHECK slv_status slv_authority_check_records(const slv_authority *authority,
                                                      slv_record_list *list, slv_error *err);

/* SLV_E_VERIFY if the enrolment would give a known key another role, subject or attributes, or take
 * it back to version 1. `first` is the key's first on the ledger, or NULL. */
SLV_MUST_CHECK slv_status slv_authority_check_consistent(const slv_authority *authority,
                                                         const slv_credential *first,
                                                         const slv_enrolment *enrolment,
                                                         slv_error *err);

/* Whether the list's one revocation would have an effect, before it is signed or has its first
 * block. `role` is the key's; it is 0 if the key is not enrolled, or the ledger cannot be read. For
 * `limit_ms`, see slv_cached_view_read. */
SLV_MUST_CHECK slv_status slv_authority_check_revocable(const slv_authority *authority,
                                                        const slv_record_list *list,
                                                        int64_t limit_ms, slv_role *role,
                                                        slv_error *err);

/* The same without a peer, by what the cache last saw. Keys may have been enrolled since, so an
 * unknown one passes, and so does an unknown authority that `may_be_new`. */
SLV_MUST_CHECK slv_status slv_authority_check_against_cache(const slv_authority *authority,
                                                            const slv_record_list *list,
                                                            bool may_be_new, slv_error *err);

/* SLV_E_VERIFY unless the authority could enrol a client now. */
SLV_MUST_CHECK slv_status slv_authority_check_in_force(const slv_authority *authority,
                                                       slv_error *err);

/* Whether the ledger has an enrolment of that key. For `limit_ms`, see slv_cached_view_read. */
SLV_MUST_CHECK slv_status slv_authority_knows_key(const slv_authority *authority, slv_view key_id,
                                                  int64_t limit_ms, bool *enrolled, slv_error *err);

/* Where a key already has a good enrolment to the same identity, the item takes that record and
 * counts as committed. This is what lets interrupted work go on without duplicates. */
SLV_MUST_CHECK slv_status slv_authority_adopt_standing(const slv_authority *authority,
                                                       slv_record_list *list, slv_error *err);

/* An enrolment of version 2 stands in an invalid transaction too, but readers that start from a
 * snapshot see only the registry's state. Each adopted one that is not there is to be posted again.
 * `stored` starts from {0}, and spares later calls on this channel the registry's listing. */
SLV_MUST_CHECK slv_status slv_authority_find_unstored(const slv_authority *authority,
                                                      slv_record_list *list, slv_table *stored,
                                                      slv_error *err);

/* SLV_E_VERIFY unless the ledger binds the key of this enrolment to the same role and identity. The
 * key may have expired or been revoked since. Appends the newest such record of the latest version,
 * which has the attributes and the address that hold now. */
SLV_MUST_CHECK slv_status slv_authority_check_vouched(const slv_authority *authority,
                                                      slv_view record, slv_writer *newest,
                                                      slv_error *err);

/* Logs a warning if a certificate with these DER Names seems not to be of one of its users. */
void slv_authority_warn_if_misplaced(const slv_authority *authority, slv_view subject,
                                     slv_view issuer);

#endif
