/* The inside of a keyring: this folder fills it, and the rules read it. */
#ifndef SLV_EVIDENCE_KEYS_KEYRING_ENTRY_H
#define SLV_EVIDENCE_KEYS_KEYRING_ENTRY_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "evidence/keys/keyring.h"

typedef struct slv_key_entry slv_key_entry;

/* An accepted enrolment. A pointer to its `credential` is a pointer to the whole. */
typedef struct slv_kept_enrolment {
    slv_credential credential;
    const slv_key_entry *entry;
    const slv_key_entry *issuer; /* NULL when a root signed it */
    struct slv_kept_enrolment *next_of_key;
    struct slv_kept_enrolment *next_on_ledger;
} slv_kept_enrolment;

/* An accepted revocation. */
typedef struct slv_kept_revocation {
    uint64_t from_block;
    uint64_t block;              /* where it landed */
    const slv_key_entry *issuer; /* NULL when a root signed it */
    struct slv_kept_revocation *next_of_key;
    bool lost; /* its block is no longer on the ledger */
} slv_kept_revocation;

/* Keys are known by organisation and id together: one cannot speak for another's keys. */
typedef struct slv_key_name {
    const char *msp_id; /* the trust file's own string, so that the pointer identifies it */
    uint8_t id[SLV_KEY_ID_BYTES];
} slv_key_name;

struct slv_key_entry {
    slv_key_name name;
    slv_key *key; /* NULL until it is enrolled; a revocation may come first */
    slv_kept_enrolment *enrolments;
    slv_kept_revocation *revocations;
    UT_hash_handle hh;
};

struct slv_keyring {
    const slv_trust *trust;
    slv_key_entry *entries;
    slv_kept_enrolment *first_enrolment;
    slv_kept_enrolment **ledger_end;
    struct slv_unreadable_record *unreadable_records;
    size_t unreadable_count;
    uint64_t edition;
    bool forgets_client_signatures;
    slv_key_entry *next_to_trim;
    slv_arena arena;
};

slv_key_entry *slv_keyring_entry(const slv_keyring *keyring, slv_view msp_id, slv_view key_id);

/* The first block from which a root has revoked the key, or SLV_NO_LAST_BLOCK. */
uint64_t slv_key_entry_revoked_by_root(const slv_key_entry *entry);

/* The latest expiry among the key's enrolments as an issuer up to `block`; 0 if it has none. */
int64_t slv_key_entry_issues_until(const slv_key_entry *entry, uint64_t block);

/* As slv_keyring_role_of. */
const slv_kept_enrolment *slv_key_entry_role(const slv_key_entry *entry, uint64_t block);

/* Revoking an issuer voids what it signed in that block or later. NULL stands for a root. */
bool slv_issuer_is_void_in(const slv_key_entry *issuer, uint64_t landed_in);

#endif
