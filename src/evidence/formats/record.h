/* The frame around every signed record. docs/formats.md has the layout. */
#ifndef SLV_EVIDENCE_FORMATS_RECORD_H
#define SLV_EVIDENCE_FORMATS_RECORD_H

#include "crypto/hash.h"
#include "crypto/keys/key.h"

#define SLV_RECORD_HASH_BYTES SLV_SHA384_BYTES
#define SLV_GENESIS_BYTES     SLV_SHA256_BYTES

/* The number of a kind says whether the registry keeps it in state, so that a registry which is
 * already deployed treats a new kind correctly. */
#define SLV_RECORD_ENROLMENT      1
#define SLV_RECORD_REVOCATION     2
#define SLV_RECORD_FIRST_UNSTORED 64
#define SLV_RECORD_ROLLUP         64
#define SLV_RECORD_CHECKPOINT     65
#define SLV_RECORD_SIGNATURE      66

/* rollup.h reads both of these. */
static inline bool slv_record_proves_seals(uint64_t kind)
{
    return kind == SLV_RECORD_ROLLUP || kind == SLV_RECORD_SIGNATURE;
}

#define SLV_RECORD_MAX_BYTES        ((size_t)1 << 20)
#define SLV_STORED_RECORD_MAX_BYTES ((size_t)16 << 10)

/* Borrows from the bytes that it was parsed from. */
typedef struct slv_record {
    slv_view bytes;
    uint64_t version;
    uint64_t kind;
    slv_view body;
    slv_view signature;
    slv_view attachment; /* not signed, but bound by the body; never in a stored kind */
} slv_record;

/* Checks the frame and the size limits, whatever the kind and the version. */
SLV_MUST_CHECK slv_status slv_record_parse(slv_view bytes, slv_record *record, slv_error *err);

SLV_MUST_CHECK slv_status slv_record_hash(const slv_record *record,
                                          uint8_t hash[SLV_RECORD_HASH_BYTES], slv_error *err);

/* One version of one kind. Its signatures are made under the context "selvage NAME vVERSION". */
typedef struct slv_record_type {
    uint64_t kind;
    uint64_t version;
    const char *name;
} slv_record_type;

/* SLV_E_FORMAT for another kind, and SLV_E_UNSUPPORTED for a later version. */
SLV_MUST_CHECK slv_status slv_record_expect(const slv_record *record, const slv_record_type *type,
                                            slv_error *err);
/* Appends the frame without a signature: the bytes that the whole record will start with. */
SLV_MUST_CHECK slv_status slv_record_draft(const slv_record_type *type, const slv_writer *body,
                                           slv_writer *out, slv_error *err);
/* Appends a whole record to `out`. */
SLV_MUST_CHECK slv_status slv_record_sign(const slv_record_type *type, const slv_writer *body,
                                          const slv_key *signer, slv_writer *out, slv_error *err);
/* The same, with a signature that is at hand. */
SLV_MUST_CHECK slv_status slv_record_assemble(const slv_record_type *type, const slv_writer *body,
                                              slv_view signature, slv_writer *out, slv_error *err);
/* The record as it was signed: a whole record too. */
slv_view slv_record_without_attachment(const slv_record *record);
/* Adds to the record that `out` ends in. */
void slv_write_record_attachment(slv_writer *out, slv_view attachment);
SLV_MUST_CHECK slv_status slv_record_verify(const slv_record *record, const slv_record_type *type,
                                            const slv_key *signer, slv_error *err);

/* Fields 1 to 3 of every body: where the record holds, and who says so. */
typedef struct slv_record_origin {
    slv_view genesis;
    slv_view msp_id;
    slv_view signer_id;
} slv_record_origin;

void slv_write_record_origin(slv_writer *body, const slv_record_origin *origin);
SLV_MUST_CHECK slv_status slv_record_origin_parse(slv_view body, slv_record_origin *origin,
                                                  slv_error *err);

/* SLV_E_FORMAT unless `body` is what encoding its fields again gave. Nothing can then hide in a
 * record that some readers would see and others would skip. */
SLV_MUST_CHECK slv_status slv_record_check_canonical(slv_view body, const slv_writer *again,
                                                     slv_error *err);

#endif
