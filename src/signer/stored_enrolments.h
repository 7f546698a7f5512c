/* The enrolment of each version of a key, which says for whom it may sign, and its revocation.
 * They share a row, so whoever removes the one from the file loses the other. */
#ifndef SLV_SIGNER_STORED_ENROLMENTS_H
#define SLV_SIGNER_STORED_ENROLMENTS_H

#include "evidence/draft.h"
#include "signer/key_info.h"
#include "signer/keystore.h"

/* Start from {0}. `fields` borrows from `record`, which stays empty when there is no enrolment. */
typedef struct slv_stored_enrolment {
    slv_writer record;
    slv_enrolment fields;
    slv_writer revocation; /* the whole record; empty unless the version is revoked */
} slv_stored_enrolment;

void slv_stored_enrolment_clear(slv_stored_enrolment *enrolment);

/* Fills `fields` from `record`. It checks the form only: the signer has no trust file. */
SLV_MUST_CHECK slv_status slv_stored_enrolment_parse(slv_stored_enrolment *enrolment,
                                                     slv_error *err);

/* Stores it with the version whose public key it holds, in place of an earlier one. The newest
 * enrolled version is the one that seals, and `info` is brought up to date. SLV_E_USAGE when it is
 * for another key or another role; SLV_E_DENIED when that version is revoked. */
SLV_MUST_CHECK slv_status slv_keystore_set_enrolment(slv_keystore *store, slv_key_info *info,
                                                     const slv_stored_enrolment *enrolment,
                                                     slv_error *err);

/* Stores it, for good, with the version that it names. `draft` is that of `record`. SLV_E_USAGE
 * when that version is enrolled on another channel or in another organisation. */
SLV_MUST_CHECK slv_status slv_keystore_set_revocation(slv_keystore *store, const slv_key_info *info,
                                                      const slv_draft *draft, slv_view record,
                                                      slv_error *err);

/* The key that has a version with this id. SLV_E_NOT_FOUND, with nothing in `err`, if none has. */
SLV_MUST_CHECK slv_status slv_keystore_find_key_by_id(slv_keystore *store, slv_view key_id,
                                                      slv_key_info *info, slv_error *err);

SLV_MUST_CHECK slv_status slv_keystore_read_enrolment(slv_keystore *store, const slv_key_info *info,
                                                      int64_t version,
                                                      slv_stored_enrolment *enrolment,
                                                      slv_error *err);

/* Whether the signer was told that this version is revoked on that channel. */
SLV_MUST_CHECK slv_status slv_keystore_is_revoked_on(slv_keystore *store, const slv_key_info *info,
                                                     int64_t version, slv_view genesis,
                                                     bool *revoked, slv_error *err);

#endif
