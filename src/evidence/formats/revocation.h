/* A revocation: a key is no good from a block on. It is final. */
#ifndef SLV_EVIDENCE_FORMATS_REVOCATION_H
#define SLV_EVIDENCE_FORMATS_REVOCATION_H

#include "evidence/formats/record.h"

#define SLV_REASON_MAX_BYTES 256

typedef struct slv_revocation {
    slv_record_origin origin;
    slv_view key_id;
    uint64_t from_block; /* may lie before the block that holds the record */
    slv_view reason;     /* UTF-8, for people; may be empty */
} slv_revocation;

extern const slv_record_type slv_revocation_type;

/* Checks the form, not the signature. `revocation` borrows from the record's bytes. */
SLV_MUST_CHECK slv_status slv_revocation_parse(const slv_record *record, slv_revocation *revocation,
                                               slv_error *err);

/* Appends the record without its signature (see draft.h). `origin` names who is to sign it. */
SLV_MUST_CHECK slv_status slv_revocation_draft(const slv_revocation *revocation, slv_writer *out,
                                               slv_error *err);

/* Appends the signed record to `out`. The signer's id comes from `signer`. */
SLV_MUST_CHECK slv_status slv_revocation_sign(const slv_revocation *revocation,
                                              const slv_key *signer, slv_writer *out,
                                              slv_error *err);

#endif
