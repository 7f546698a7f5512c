/* Matches seals in roll-up mode with the roll-ups that prove them. Either may come first. */
#ifndef SLV_AUDIT_CHECKS_ROLLUPS_H
#define SLV_AUDIT_CHECKS_ROLLUPS_H

#include "audit/checks/tx_index.h"
#include "evidence/formats/rollup.h"

typedef struct slv_rollups {
    const slv_trust *trust;
    const slv_keyring *keyring;
    slv_audit_result *result;
    slv_tx_index *index;
    const slv_table *endorsers; /* of slv_endorser_entry */
    slv_table landed;           /* in ledger order */
    slv_table digests;  /* every digest of a seal or a roll-up, with the roll-ups that have it */
    slv_table stranded; /* where each was first seen in an invalid transaction */
    /* How far reviews have come: in `landed`, for each of its two checks, and in the index. */
    size_t in_series;
    size_t in_time;
    size_t settled;
    uint64_t forged; /* roll-ups that the key which they name did not sign */
    /* What reviews have added to the result's counts of the same names. */
    uint64_t exempt_writes;
    uint64_t unlisted_msp_writes;
} slv_rollups;

/* Set the first five members before, and zero the rest. `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_rollups_init(slv_rollups *rollups, const char *beside,
                                           slv_error *err);
void slv_rollups_clear(slv_rollups *rollups);

/* Takes a roll-up from a valid transaction. The statuses are those of slv_keyring_add. One that is
 * forged is a notice, and SLV_E_VERIFY too. */
SLV_MUST_CHECK slv_status slv_rollups_add(slv_rollups *rollups, const slv_record *record,
                                          slv_audit_place place, slv_error *err);

/* The same from an invalid transaction. It proves nothing, but shows when it had been signed. */
SLV_MUST_CHECK slv_status slv_rollups_add_stranded(slv_rollups *rollups, const slv_record *record,
                                                   uint64_t block, slv_error *err);

/* Takes a pending seal, and gives the number by which its entry is to know the digest. */
SLV_MUST_CHECK slv_status slv_rollups_await(slv_rollups *rollups,
                                            const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                            uint32_t *number, slv_error *err);

/* Changes the class of a seal in roll-up mode. While it is unchecked, its write counts as excused.
 */
void slv_rollups_reclassify(slv_rollups *rollups, slv_tx_entry *entry, slv_seal_class next);

/* Once the seals of revoked keys are rejected: gives each pending seal its class, and finds gaps,
 * roll-ups that came too late and seals that are overdue. It goes on from the review before. */
void slv_rollups_review(slv_rollups *rollups);
/* After a revocation, which may reach back: the next review starts from the beginning. */
void slv_rollups_reopen(slv_rollups *rollups);

void slv_rollups_note_pending(const slv_rollups *rollups);

#endif
