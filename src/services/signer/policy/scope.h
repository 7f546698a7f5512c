/* The part of a policy that holds its seals to some "channels", "chaincodes" and "functions".
 * A list that is absent allows all; one that is there denies what it does not name. */
#ifndef SLV_SERVICES_SIGNER_POLICY_SCOPE_H
#define SLV_SERVICES_SIGNER_POLICY_SCOPE_H

#include "base/json.h"
#include "evidence/formats/envelope_seal.h"

#define SLV_SCOPE_ENTRIES_MAX     1000
#define SLV_SCOPE_ENTRY_MAX_BYTES 256

/* SLV_E_USAGE for a list that is malformed. `count` gets the number of lists. */
SLV_MUST_CHECK slv_status slv_scope_check(const cJSON *policy, size_t *count, slv_error *err);

/* For a policy that passed the check. SLV_E_DENIED says what is outside it; SLV_E_FORMAT means that
 * the function, where it matters, cannot be read. */
SLV_MUST_CHECK slv_status slv_scope_admit(const cJSON *policy, const slv_proposal *proposal,
                                          slv_error *err);
/* `header` is that of the subject. */
SLV_MUST_CHECK slv_status slv_scope_admit_transaction(const cJSON *policy, const slv_header *header,
                                                      const slv_seal_subject *subject,
                                                      slv_error *err);
/* `channel` is empty if its name is not known. */
SLV_MUST_CHECK slv_status slv_scope_admit_endorsement(const cJSON *policy, slv_view channel,
                                                      slv_error *err);
SLV_MUST_CHECK slv_status slv_scope_admit_configuration(const cJSON *policy, slv_view channel,
                                                        slv_error *err);

#endif
