#include "evidence/formats/draft.h"

#include "base/encoding.h"
#include "base/pb.h"

static slv_status read_enrolment(const slv_record *record, slv_draft *draft, slv_error *err)
{
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_enrolment_parse(record, &draft->enrolment, err));
    SLV_TRY(slv_hash_once(SLV_SHA384, draft->enrolment.public_key, hash, err));
    memcpy(draft->key_id, hash, sizeof draft->key_id);
    draft->type = &slv_enrolment_type;
    draft->origin = draft->enrolment.origin;
    return SLV_OK;
}

static slv_status read_revocation(const slv_record *record, slv_draft *draft, slv_error *err)
{
    SLV_TRY(slv_revocation_parse(record, &draft->revocation, err));
    memcpy(draft->key_id, draft->revocation.key_id.data, sizeof draft->key_id);
    draft->type = &slv_revocation_type;
    draft->origin = draft->revocation.origin;
    return SLV_OK;
}

static slv_status read_body(const slv_record *record, slv_draft *draft, slv_error *err)
{
    /* The body is the last field before the signature. */
    size_t len = (size_t)(record->body.data - record->bytes.data) + record->body.len;
    *draft = (slv_draft){.bytes = slv_view_head(record->bytes, len)};
    return record->kind == SLV_RECORD_REVOCATION ? read_revocation(record, draft, err)
                                                 : read_enrolment(record, draft, err);
}

slv_status slv_draft_of_record(slv_view record, slv_draft *draft, slv_error *err)
{
    slv_record frame;
    SLV_TRY(slv_record_parse(record, &frame, err));
    return read_body(&frame, draft, err);
}

slv_status slv_draft_parse(slv_view bytes, slv_draft *draft, slv_error *err)
{
    slv_record frame = {.bytes = bytes};
    SLV_TRY(SLV_PB_PARSE(bytes, "draft", err, SLV_PB_NUMBER(1, "version", &frame.version),
                         SLV_PB_NUMBER(2, "kind", &frame.kind),
                         SLV_PB_BYTES(3, "body", &frame.body)));
    if (!frame.body.len || bytes.len > SLV_STORED_RECORD_MAX_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed draft: it needs a body, and is at most %zu bytes",
                        SLV_STORED_RECORD_MAX_BYTES);
    }
    SLV_TRY(read_body(&frame, draft, err));
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    SLV_TRY(slv_draft_enrols(draft) ? slv_enrolment_draft(&draft->enrolment, &again, err)
                                    : slv_revocation_draft(&draft->revocation, &again, err));
    return slv_record_check_canonical(bytes, &again, err);
}

slv_status slv_draft_sign(const slv_draft *draft, const slv_key *signer, slv_writer *record,
                          slv_error *err)
{
    if (!slv_view_equal(draft->origin.signer_id, slv_key_id(signer))) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("sign with the key that it was prepared for"),
                        "the %s is for key %s to sign, not for key %s", draft->type->name,
                        slv_hex(draft->origin.signer_id).text, slv_hex(slv_key_id(signer)).text);
    }
    return slv_draft_enrols(draft) ? slv_enrolment_sign(&draft->enrolment, signer, record, err)
                                   : slv_revocation_sign(&draft->revocation, signer, record, err);
}
