/* What the signer was told about each version of a key on each channel: the enrolment, which says
 * for whom it may sign there, and the revocation. */
#ifndef SLV_SERVICES_SIGNER_STORE_ENROLMENTS_H
#define SLV_SERVICES_SIGNER_STORE_ENROLMENTS_H

#include "client/key_store.h"
#include "evidence/formats/draft.h"
#include "services/signer/store/key_info.h"
#include "services/signer/store/keystore.h"

/* Start from {0}. `fields` borrows from `record`, which stays empty when there is no enrolment. */
typedef struct slv_stored_enrolment {
    slv_writer record;
    slv_enrolment fields;
    int64_t valid_until_s; /* its expiry or, if sooner, its issuer's; 0 if that was not told */
    slv_writer revocation; /* the whole record; empty unless the version is revoked there */
} slv_stored_enrolment;

void slv_stored_enrolment_clear(slv_stored_enrolment *enrolment);

/* Fills `fields` from `record`. It checks the form only, and not who signed it. */
SLV_MUST_CHECK slv_status slv_stored_enrolment_parse(slv_stored_enrolment *enrolment,
                                                     slv_error *err);

/* Stores it with the version whose public key it holds, in place of an earlier one for the same
 * channel, and brings `info` up to date. `channel` is that channel's name, or empty. SLV_E_USAGE
 * when it is for another key or another role; SLV_E_DENIED when that version is stopped or revoked;
 * SLV_E_LIMIT for one channel too many. */
SLV_MUST_CHECK slv_status slv_keystore_set_enrolment(slv_keystore *store, slv_key_info *info,
                                                     const slv_stored_enrolment *enrolment,
                                                     slv_view channel, slv_error *err);

/* Stores it for good, and the version signs on no channel any more. `draft` is that of `record`.
 * SLV_E_USAGE when that version is enrolled in another organisation. */
SLV_MUST_CHECK slv_status slv_keystore_set_revocation(slv_keystore *store, const slv_key_info *info,
                                                      int64_t version, const slv_draft *draft,
                                                      slv_view record, slv_error *err);

SLV_MUST_CHECK slv_status slv_keystore_read_enrolment(slv_keystore *store, const slv_name *key,
                                                      int64_t version, slv_view genesis,
                                                      slv_stored_enrolment *enrolment,
                                                      slv_error *err);
/* Writes the one row, within a transaction. */
SLV_MUST_CHECK slv_status slv_keystore_put_enrolment(slv_keystore *store, const slv_name *key,
                                                     int64_t version, slv_view genesis,
                                                     const slv_stored_enrolment *enrolment,
                                                     slv_error *err);

/* Gives the key of the next enrolment on that channel. No tag is checked: the name is only a
 * suggestion, to be read as one that a caller gave. */
SLV_MUST_CHECK slv_status slv_keystore_next_of_holder(slv_keystore *store, slv_view genesis,
                                                      slv_holder_cursor *cursor, slv_name *key,
                                                      slv_error *err);

/* Appends the genesis hash of each channel on which the version is enrolled or revoked. */
SLV_MUST_CHECK slv_status slv_keystore_list_geneses(slv_keystore *store, const slv_name *key,
                                                    int64_t version, slv_writer *geneses,
                                                    slv_error *err);

/* Whether the signer was told that this version is revoked on that channel. */
SLV_MUST_CHECK slv_status slv_keystore_is_revoked_on(slv_keystore *store, const slv_key_info *info,
                                                     int64_t version, slv_view genesis,
                                                     bool *revoked, slv_error *err);

#endif
