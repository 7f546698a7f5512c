/* Which version of a key signs a lane's roll-ups: the one that made the seals, or once that is
 * revoked a later one. The answers are those of the keystore and of the view as it stands. */
#ifndef SLV_SERVICES_SIGNER_ROLLUPS_PROVER_H
#define SLV_SERVICES_SIGNER_ROLLUPS_PROVER_H

#include "services/signer/rollups/internal.h"

/* Start from {0}. */
typedef struct slv_prover {
    slv_key_info key;
    int64_t version;
    slv_key_lease lease;
} slv_prover;

/* SLV_E_DENIED while the lane's version is revoked and no other can take its place. */
SLV_MUST_CHECK slv_status slv_prover_find(const slv_lane *lane, slv_prover *prover, slv_error *err);
void slv_prover_clear(slv_prover *prover);

/* Whether a revocation overtook what that version posted in `block`, so that it proves nothing. */
SLV_MUST_CHECK slv_status slv_prover_was_late(const slv_lane *lane, slv_view key_id, uint64_t block,
                                              bool *late, slv_error *err);

/* Signs these digests, at this place in a series, into the empty `out`, and logs that. */
SLV_MUST_CHECK slv_status slv_prover_sign(const slv_prover *prover, const slv_lane *lane,
                                          slv_rollup rollup, slv_writer *out,
                                          uint8_t link[SLV_ROLLUP_LINK_BYTES], slv_error *err);

/* Writes what to post for a stored roll-up into the empty `out`: the very record if that is still
 * good, or else its digests signed anew. Nothing, unless it is `intact`. */
SLV_MUST_CHECK slv_status slv_prover_adopt(const slv_prover *prover, const slv_lane *lane,
                                           slv_view stored, slv_view tag, slv_writer *out,
                                           bool *intact, slv_error *err);

/* Turns the lane's digests that are due into stored roll-ups. */
SLV_MUST_CHECK slv_status slv_lane_cut(slv_lane *lane, const slv_prover *prover, slv_error *err);

#endif
