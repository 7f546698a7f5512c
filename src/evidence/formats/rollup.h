/* A roll-up: one signature that stands for the seals of many transactions. The key signs the Merkle
 * root of their digests. The digests themselves are the record's attachment, so that one of them
 * can be proven with a path and without the rest.
 *
 * In version 1 the signer made the seals. Version 2 names another key that did: see rollup_proof.h.
 *
 * A gate may also post the signature that it took off a seal. That is read as a roll-up of one.
 */
#ifndef SLV_EVIDENCE_FORMATS_ROLLUP_H
#define SLV_EVIDENCE_FORMATS_ROLLUP_H

#include "evidence/formats/merkle.h"
#include "evidence/formats/record.h"
#include "evidence/formats/seal.h"

#define SLV_ROLLUP_SERIES_BYTES 16
#define SLV_ROLLUP_LINK_BYTES   SLV_SHA384_BYTES
#define SLV_ROLLUP_DIGESTS_MAX  20000 /* 960,000 bytes, which a record can hold */

typedef struct slv_rollup {
    slv_record_origin origin;
    slv_view series;   /* random, so that replicas and restored backups never collide */
    uint64_t number;   /* in the series, from 1 */
    slv_view previous; /* the link of the one before; empty in the first */
    uint64_t count;
    slv_view root;
    slv_view predecessor_id; /* the key that made the seals; empty if the signer did */
    slv_view digests; /* `count` of them, end to end; empty once the attachment is taken off */
    slv_seal_kind posted_kind; /* of the seal, for a posted signature; that has no `root`, and the
                                  `number` 0, which is no place in a series */
    bool is_posted_signature;
} slv_rollup;

extern const slv_record_type slv_rollup_type;
extern const slv_record_type slv_posted_signature_type;

/* The id of the key whose seals these are. */
static inline slv_view slv_rollup_sealer_id(const slv_rollup *rollup)
{
    return rollup->predecessor_id.len ? rollup->predecessor_id : rollup->origin.signer_id;
}

/* Checks the form, and neither the signature nor the digests. It borrows from the record's bytes.
 */
SLV_MUST_CHECK slv_status slv_rollup_parse(const slv_record *record, slv_rollup *rollup,
                                           slv_error *err);

/* The signature alone, of a record that has been parsed as a roll-up. */
SLV_MUST_CHECK slv_status slv_rollup_verify(const slv_record *record, const slv_key *signer,
                                            slv_error *err);

/* SLV_E_VERIFY unless `digests` are those under the root. With `path`, also gives that of `digest`,
 * or SLV_E_NOT_FOUND if it is not among them. */
SLV_MUST_CHECK slv_status slv_rollup_check_digests(const slv_rollup *rollup, const uint8_t *digest,
                                                   slv_merkle_path *path, slv_error *err);

/* SLV_E_VERIFY unless the path leads from that digest to what was signed. */
SLV_MUST_CHECK slv_status slv_rollup_check_path(const slv_rollup *rollup,
                                                const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                                uint64_t position, slv_view path, slv_error *err);

/* Appends the record that posts the signature of a transaction or endorsement seal. `origin` names
 * the seal's key. */
SLV_MUST_CHECK slv_status slv_write_posted_signature(const slv_record_origin *origin,
                                                     slv_seal_kind kind,
                                                     const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                                     slv_view signature, slv_writer *out,
                                                     slv_error *err);

/* Appends the signed record to `out`. The signer's id, the count and the root are filled in. */
SLV_MUST_CHECK slv_status slv_rollup_sign(const slv_rollup *rollup, const slv_key *key,
                                          slv_writer *out, slv_error *err);

/* What the next in the series names as `previous`: a hash of the body, and so not of the signature.
 */
SLV_MUST_CHECK slv_status slv_rollup_link(const slv_record *record,
                                          uint8_t link[SLV_ROLLUP_LINK_BYTES], slv_error *err);

#endif
