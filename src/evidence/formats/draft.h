/* A draft is an enrolment or a revocation that lacks only its signature: the record's own first
 * bytes. It is what goes to an issuer on the signer, or to a root on another machine. */
#ifndef SLV_EVIDENCE_FORMATS_DRAFT_H
#define SLV_EVIDENCE_FORMATS_DRAFT_H

#include "evidence/formats/enrolment.h"
#include "evidence/formats/revocation.h"

/* Borrows from the bytes that it was parsed from. */
typedef struct slv_draft {
    slv_view bytes;
    const slv_record_type *type;
    slv_record_origin origin;
    uint8_t key_id[SLV_KEY_ID_BYTES]; /* of the key that it is about */
    slv_enrolment enrolment;          /* one of these two, as `type` says */
    slv_revocation revocation;
} slv_draft;

/* Takes the canonical form only, so the fields are all that a signature would cover. */
SLV_MUST_CHECK slv_status slv_draft_parse(slv_view bytes, slv_draft *draft, slv_error *err);

/* The draft within a whole record. The signature is not checked. */
SLV_MUST_CHECK slv_status slv_draft_of_record(slv_view record, slv_draft *draft, slv_error *err);

static inline bool slv_draft_enrols(const slv_draft *draft)
{
    return draft->type == &slv_enrolment_type;
}

/* Appends the whole record. SLV_E_USAGE unless the draft names `signer` as its signer. */
SLV_MUST_CHECK slv_status slv_draft_sign(const slv_draft *draft, const slv_key *signer,
                                         slv_writer *record, slv_error *err);

#endif
