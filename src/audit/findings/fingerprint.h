/* A name for a finding that no other finding can have, so that acknowledging one covers no other.
 *
 * Its kind, block and transaction id are not enough. The id covers none of a transaction's content,
 * it can come twice in a block, and nobody signs which of the two is valid. */
#ifndef SLV_AUDIT_FINDINGS_FINGERPRINT_H
#define SLV_AUDIT_FINDINGS_FINGERPRINT_H

#include "base/table.h"
#include "evidence/formats/acknowledgement.h"
#include "fabric/block.h"

/* {0} gives no fingerprints. */
typedef struct slv_fingerprints {
    slv_table blocks; /* a digest of each intact one */
    slv_table given;  /* how many findings have had the same block, kind, id and subject */
} slv_fingerprints;

/* `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_fingerprints_init(slv_fingerprints *all, const char *beside,
                                                slv_error *err);
void slv_fingerprints_clear(slv_fingerprints *all);

/* Before its findings, and only if its data has the hash in its header. */
SLV_MUST_CHECK slv_status slv_fingerprints_add_block(slv_fingerprints *all, const slv_block *block,
                                                     slv_error *err);

/* For an audit that is stored and resumed. The digest is empty for a block that was not added. */
slv_view slv_fingerprints_block_digest(const slv_fingerprints *all, uint64_t block);
SLV_MUST_CHECK slv_status slv_fingerprints_restore_block(slv_fingerprints *all, uint64_t block,
                                                         slv_view digest, slv_error *err);

/* SLV_E_NOT_FOUND when it can have none. Asked again with the same arguments, it gives another. */
SLV_MUST_CHECK slv_status slv_fingerprints_next(slv_fingerprints *all, const char *kind,
                                                uint64_t block, slv_view tx_id, slv_view subject,
                                                uint8_t fingerprint[SLV_FINDING_FINGERPRINT_BYTES]);

#endif
