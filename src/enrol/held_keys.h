/* What `enrol`, `revoke` and `rotate` ask of the signer, and tell it, about the keys it holds. */
#ifndef SLV_ENROL_HELD_KEYS_H
#define SLV_ENROL_HELD_KEYS_H

#include "enrol/job.h"

/* Whether the version signs no more, on any channel. */
bool slv_held_key_has_ended(const slv_held_key *held, int64_t version);

/* Whether the version has an enrolment there that has neither run out nor been revoked. */
bool slv_held_key_counts_on(const slv_held_key *held, int64_t version, slv_view genesis);

/* The version with this id, or 0. */
SLV_MUST_CHECK slv_status slv_held_key_find_version(const slv_held_key *held, slv_view key_id,
                                                    int64_t *version, slv_error *err);

typedef slv_status slv_held_key_visitor(void *context, const char *name, const slv_held_key *held,
                                        slv_error *err);

/* Reads each key that the token may, with a progress line that says `doing`. */
SLV_MUST_CHECK slv_status slv_visit_held_keys(slv_signer_client *signer, const char *doing,
                                              slv_held_key_visitor *visit, void *context,
                                              slv_error *err);

/* Tells the signer of an enrolment that has landed, and of the expiry that holds. */
SLV_MUST_CHECK slv_status slv_tell_enrolment(const slv_key_job *job, const slv_job_channel *channel,
                                             const slv_record_item *item, slv_error *err);

/* After an issuer's renewal or revocation: tells the signer until when each key that the issuer
 * enrolled there is good now. A signer without a peer has no other way to know. */
SLV_MUST_CHECK slv_status slv_tell_issued_keys(const slv_key_job *job,
                                               const slv_job_channel *channel, slv_view issuer_id,
                                               slv_error *err);

/* Has the signer post the key's roll-ups, and warns of any that are lost. `block` is the last with
 * one of them, on any channel. */
SLV_MUST_CHECK slv_status slv_drain_key(const slv_key_job *job, const char *name, uint64_t *block,
                                        slv_error *err);

/* The names in a request are not signed, and it may have been prepared with another signer. */
SLV_MUST_CHECK slv_status slv_held_key_check_name(const slv_key_job *job,
                                                  const slv_record_item *item, slv_error *err);

#endif
