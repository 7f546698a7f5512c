#include "evidence/formats/revocation.h"

#include "base/pb.h"
#include "base/text.h"

const slv_record_type slv_revocation_type = {SLV_RECORD_REVOCATION, 1, "revocation"};

static void write_body(slv_writer *body, const slv_revocation *revocation)
{
    slv_write_record_origin(body, &revocation->origin);
    slv_pb_write_bytes(body, 4, revocation->key_id);
    slv_pb_write_number(body, 5, revocation->from_block);
    slv_pb_write_bytes(body, 6, revocation->reason);
}

static slv_status check_fields(const slv_revocation *revocation, slv_error *err)
{
    if (revocation->key_id.len != SLV_KEY_ID_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a key id is %d bytes, not %zu",
                        SLV_KEY_ID_BYTES, revocation->key_id.len);
    }
    if (revocation->reason.len > SLV_REASON_MAX_BYTES || !slv_is_utf8(revocation->reason)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "a revocation's reason is at most %d bytes of UTF-8", SLV_REASON_MAX_BYTES);
    }
    return SLV_OK;
}

slv_status slv_revocation_parse(const slv_record *record, slv_revocation *revocation,
                                slv_error *err)
{
    SLV_TRY(slv_record_expect(record, &slv_revocation_type, err));
    SLV_TRY(slv_record_origin_parse(record->body, &revocation->origin, err));
    SLV_TRY(SLV_PB_PARSE(record->body, "revocation", err,
                         SLV_PB_BYTES(4, "key_id", &revocation->key_id),
                         SLV_PB_NUMBER(5, "from_block", &revocation->from_block),
                         SLV_PB_BYTES(6, "reason", &revocation->reason)));
    SLV_TRY(check_fields(revocation, err));

    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    write_body(&again, revocation);
    return slv_record_check_canonical(record->body, &again, err);
}

slv_status slv_revocation_draft(const slv_revocation *revocation, slv_writer *out, slv_error *err)
{
    SLV_TRY(check_fields(revocation, err));
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, revocation);
    return slv_record_draft(&slv_revocation_type, &body, out, err);
}

slv_status slv_revocation_sign(const slv_revocation *revocation, const slv_key *signer,
                               slv_writer *out, slv_error *err)
{
    SLV_TRY(check_fields(revocation, err));
    slv_revocation filled = *revocation;
    filled.origin.signer_id = slv_key_id(signer);
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, &filled);
    return slv_record_sign(&slv_revocation_type, &body, signer, out, err);
}
