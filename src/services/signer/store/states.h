/* Whether each version of a key may still sign. A version has a row from its first enrolment on,
 * and counts as not enrolled without one: removing a stop from the file does not undo it. */
#ifndef SLV_SERVICES_SIGNER_STORE_STATES_H
#define SLV_SERVICES_SIGNER_STORE_STATES_H

#include "services/signer/store/key_info.h"
#include "services/signer/store/keystore.h"

typedef struct slv_version_state {
    bool present;
    int64_t stopped_s; /* 0 unless it was stopped */
    bool revoked;      /* on any channel */
} slv_version_state;

static inline bool slv_version_has_ended(slv_version_state state)
{
    return state.stopped_s || state.revoked;
}

SLV_MUST_CHECK slv_status slv_keystore_read_state(slv_keystore *store, const slv_name *key,
                                                  int64_t version, slv_version_state *state,
                                                  slv_error *err);
/* Writes back a state that was read in the same transaction. */
SLV_MUST_CHECK slv_status slv_keystore_put_state(slv_keystore *store, const slv_name *key,
                                                 int64_t version, slv_version_state state,
                                                 slv_error *err);

/* For good. A version that is stopped already keeps its time. */
SLV_MUST_CHECK slv_status slv_keystore_stop_version(slv_keystore *store, const slv_name *key,
                                                    int64_t version, int64_t now_s, slv_error *err);

#endif
