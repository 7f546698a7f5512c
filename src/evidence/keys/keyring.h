/* The keys of one channel, learnt from the registry's records. Nothing counts because it is on the
 * ledger: a record is kept only if it chains to a root in the trust file. Threads may
 * read it together while nothing is added. */
#ifndef SLV_EVIDENCE_KEYS_KEYRING_H
#define SLV_EVIDENCE_KEYS_KEYRING_H

#include "evidence/formats/enrolment.h"
#include "evidence/formats/trust.h"
#include "evidence/rules/fault.h"

typedef struct slv_keyring slv_keyring;

/* One accepted enrolment. It lasts as long as the keyring. */
typedef struct slv_credential {
    slv_enrolment enrolment;
    const slv_key *key;
    uint64_t block;  /* where it landed */
    slv_view record; /* as it was signed; but see slv_keyring_forget_client_signatures */
    slv_view body;
} slv_credential;

/* `trust` must outlive the keyring. */
SLV_MUST_CHECK slv_status slv_keyring_new(const slv_trust *trust, slv_keyring **keyring,
                                          slv_error *err);
void slv_keyring_free(slv_keyring *keyring);
SLV_DEFINE_AUTO(slv_keyring, slv_keyring_free)

const slv_trust *slv_keyring_trust(const slv_keyring *keyring);

/* From now on a client's `record` is empty. Its signature is the larger part of what a key takes,
 * and only a receipt needs it again. */
void slv_keyring_forget_client_signatures(slv_keyring *keyring);

/* Offers one argument of a `put`, after its signer's enrolment. `valid` is that of its transaction:
 * a revocation counts either way, and so does an enrolment from version 2. What is offered twice
 * counts from the earlier block, whichever comes first.
 *
 * SLV_OK: accepted.
 * SLV_E_VERIFY: ignored, and `err` says why. Anyone can post junk, so this is no finding.
 * SLV_E_UNSUPPORTED: of a kind, version, role or algorithm that is not known here. It is ignored,
 * unless an authority signed it: see slv_keyring_unreadable_count.
 * Anything else: the keyring could not do its work. */
SLV_MUST_CHECK slv_status slv_keyring_add(slv_keyring *keyring, slv_view record, uint64_t block,
                                          bool valid, slv_error *err);

/* The same for a record that slv_keyring_add once took in that block, perhaps under other roots.
 * Its signer must still be an authority, but its signature is not checked again. */
SLV_MUST_CHECK slv_status slv_keyring_restore(slv_keyring *keyring, slv_view record, uint64_t block,
                                              slv_error *err);

/* Restores a revocation whose block is no longer on the ledger. It ends its key from `from_block`
 * at the latest, and voids no other revocation. */
SLV_MUST_CHECK slv_status slv_keyring_restore_lost(slv_keyring *keyring, slv_view record,
                                                   uint64_t block, uint64_t from_block,
                                                   slv_error *err);

/* Rises with each record that tells the keyring something new. A repeat does not. */
uint64_t slv_keyring_edition(const slv_keyring *keyring);

/* A key that has verified twice keeps 35 KB to do it faster. This takes that back from enough keys
 * to keep the process within SLV_EXPANDED_KEYS_MAX. No other thread may be using the keyring. */
#define SLV_EXPANDED_KEYS_MAX 1024
void slv_keyring_trim(slv_keyring *keyring);

/* The records by a root or an issuer that could change whose keys are good, and cannot be read
 * here: a later version of an enrolment or a revocation, or an issuer's enrolment with an unknown
 * algorithm. */
size_t slv_keyring_unreadable_count(const slv_keyring *keyring);

/* SLV_E_UNSUPPORTED while this organisation has such a record. It is void as any record of a
 * revoked issuer is. */
SLV_MUST_CHECK slv_status slv_keyring_check_understood(const slv_keyring *keyring, slv_view msp_id,
                                                       slv_error *err);

/* A key being used in some role. */
typedef struct slv_key_use {
    slv_view msp_id;
    slv_view key_id;
    slv_role role;
    const slv_creator *creator; /* for a key that seals; NULL to take any identity */
    uint64_t block;
    int64_t time_s;
    const slv_credential *bound; /* one that is known to name that creator, or NULL */
    bool binds_attributes;       /* only an enrolment from version 2 will do */
} slv_key_use;

/* Whether the key is good for that use, by the records so far. With a fault, `why` says more.
 * `credential` is NULL unless the key is enrolled in that role and to that identity. */
SLV_MUST_CHECK slv_fault slv_keyring_check(const slv_keyring *keyring, const slv_key_use *use,
                                           const slv_credential **credential, slv_error *why);

/* Of the enrolments that name the creator, one of version 2 if there is any. That says all that a
 * later check needs to know of the certificate. `credential` is from slv_keyring_check. */
const slv_credential *slv_credential_closest(const slv_credential *credential,
                                             const slv_key_use *use);

/* Which of a key's other enrolments, in its role and with its names, may stand in for one. */
typedef enum slv_stand_ins {
    SLV_STAND_INS_OF_VERSION_2,   /* those of version 2, if it is too and has their attributes */
    SLV_STAND_INS_OF_ANY_VERSION, /* and those of version 1 */
    SLV_STAND_INS_BY_NAME,        /* all, whatever their attributes */
} slv_stand_ins;

/* The first of it and its stand-ins that is good, by the records so far; or NULL. */
const slv_credential *slv_credential_first_good(const slv_credential *credential,
                                                slv_stand_ins allowed, uint64_t block,
                                                int64_t time_s);

/* A revocation can reach back, or become void. This judges a use again, by the records so far. */
SLV_MUST_CHECK slv_fault slv_keyring_recheck_among(const slv_credential *credential,
                                                   slv_stand_ins allowed, uint64_t block,
                                                   int64_t time_s, slv_error *why);
/* The same, among the enrolments that bind all that this one does. */
SLV_MUST_CHECK slv_fault slv_keyring_recheck(const slv_credential *credential, uint64_t block,
                                             int64_t time_s, slv_error *why);

/* Walks the accepted enrolments as they came: pass NULL for the first; NULL follows the last. */
const slv_credential *slv_keyring_next(const slv_keyring *keyring, const slv_credential *previous);

/* The same, over the enrolments of one key. */
const slv_credential *slv_keyring_first_of_key(const slv_keyring *keyring, slv_view msp_id,
                                               slv_view key_id);
const slv_credential *slv_credential_next_of_key(const slv_credential *previous);

/* Whether its issuer is revoked from its block or before, so that it vouches for nothing. */
bool slv_credential_is_void(const slv_credential *credential);

/* The same for any record that this key signed, and that landed in `block`. */
bool slv_keyring_voids(const slv_keyring *keyring, slv_view msp_id, slv_view signer_id,
                       uint64_t block);

bool slv_credential_is_by_root(const slv_credential *credential);

/* The enrolment that gives a key its one role in `block`, or NULL: the first by a root or, without
 * one, the first that is not void. */
const slv_credential *slv_keyring_role_of(const slv_keyring *keyring, slv_view msp_id,
                                          slv_view key_id, uint64_t block);

/* The enrolments that another keyring needs, in this order, to accept one and to judge it in
 * `block`: its issuer's first, its issuer's longest-lived if that is another, and itself. */
typedef struct slv_chain {
    const slv_credential *links[3];
    size_t count;
} slv_chain;

slv_chain slv_credential_chain(const slv_credential *credential, uint64_t block);

/* The first block in which this enrolment is no good, or SLV_NO_LAST_BLOCK. */
uint64_t slv_credential_revoked_from(const slv_credential *credential);

/* The latest of those among a key's enrolments in that role; 0 if it has none. */
uint64_t slv_keyring_enrolled_until(const slv_keyring *keyring, slv_view msp_id, slv_view key_id,
                                    slv_role role);

/* The first block from which a key is revoked in that role, enrolled or not, or SLV_NO_LAST_BLOCK.
 */
uint64_t slv_keyring_revoked_from(const slv_keyring *keyring, slv_view msp_id, slv_view key_id,
                                  slv_role role);

/* Its own expiry, or its issuer's if that is sooner, by the records up to `block`. */
int64_t slv_credential_expiry(const slv_credential *credential, uint64_t block);

/* Whether the key is good only because the issuer that revoked it was revoked in turn. */
bool slv_credential_is_revived(const slv_credential *credential);

#endif
