/* The latest seals of all signers on one keystore, in a file that they map and write without a
 * lock. Whoever stops a key learns from it which transactions may still be on their way. */
#ifndef SLV_SERVICES_SIGNER_SEALING_RECENT_SEALS_H
#define SLV_SERVICES_SIGNER_SEALING_RECENT_SEALS_H

#include "base/json.h"

#define SLV_RECENT_SEALS_KEPT   4096 /* of all keys together */
#define SLV_RECENT_SEALS_LISTED 1000
#define SLV_RECENT_SEALS_AGE_MS (INT64_C(15) * 60 * 1000) /* peers endorse no older proposal */

typedef struct slv_recent_seals slv_recent_seals;

/* Creates the file if it is not there. For NULL they are in this process's memory. */
SLV_MUST_CHECK slv_status slv_recent_seals_open(const char *path, slv_recent_seals **seals,
                                                slv_error *err);
void slv_recent_seals_close(slv_recent_seals *seals);
SLV_DEFINE_AUTO(slv_recent_seals, slv_recent_seals_close)

/* Check afterwards that the key is not stopped. Then either that check sees the stop, or a listing
 * that follows the stop sees this seal. One without a `tx_id` counts among the unlisted. */
void slv_recent_seals_add(slv_recent_seals *seals, slv_view key_id, slv_view channel,
                          slv_view tx_id, int64_t now_ms);

/* Appends the key's seals to the array `listed`, the newest first. No other seal of its is younger
 * than `unlisted_age_ms`, which is INT64_MAX if there is none. */
SLV_MUST_CHECK slv_status slv_recent_seals_list(slv_recent_seals *seals, slv_view key_id,
                                                int64_t now_ms, cJSON *listed,
                                                int64_t *unlisted_age_ms, slv_error *err);

#endif
