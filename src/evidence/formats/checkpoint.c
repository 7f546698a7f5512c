#include "evidence/formats/checkpoint.h"

#include "evidence/formats/document.h"
#include "evidence/rules/witness.h"

static const slv_document_type checkpoint_type = {"checkpoint", 1};

slv_status slv_noted_revocation_parse(slv_view item, slv_noted_revocation *noted, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(
        item, "revocation in a checkpoint", err, SLV_PB_BYTES(1, "body_hash", &noted->body_hash),
        SLV_PB_NUMBER(2, "block", &noted->block), SLV_PB_BYTES(3, "msp_id", &noted->msp_id),
        SLV_PB_BYTES(4, "key_id", &noted->key_id),
        SLV_PB_NUMBER(5, "from_block", &noted->from_block)));
    if (noted->body_hash.len != SLV_SHA384_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed revocation in a checkpoint: it has no hash");
    }
    return SLV_OK;
}

void slv_write_noted_revocation(slv_writer *list, const slv_noted_revocation *noted)
{
    SLV_AUTO(slv_writer_clear) slv_writer item = {0};
    slv_pb_write_bytes(&item, 1, noted->body_hash);
    slv_pb_write_number(&item, 2, noted->block);
    slv_pb_write_bytes(&item, 3, noted->msp_id);
    slv_pb_write_bytes(&item, 4, noted->key_id);
    slv_pb_write_number(&item, 5, noted->from_block);
    slv_pb_write_nested(list, 1, &item);
}

slv_status slv_checkpoint_parse(slv_view file, slv_checkpoint *checkpoint, slv_error *err)
{
    slv_view message;
    slv_view list;
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_document_open(file, &checkpoint_type, &message, err));
    SLV_TRY(slv_signed_statement_parse(message, &checkpoint->signed_statement, err));
    SLV_TRY(SLV_PB_PARSE(message, "checkpoint", err, SLV_PB_BYTES(4, "revocations", &list)));
    SLV_TRY(slv_hash_once(SLV_SHA384, list, hash, err));
    if (!slv_view_equal(SLV_VIEW_OF(hash),
                        checkpoint->signed_statement.statement.revocations_hash)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("get the file from its witness again"),
                        "its revocations are not the ones that were signed");
    }
    return SLV_PB_PARSE(list, "checkpoint", err,
                        SLV_PB_LIST(1, "revocations", &checkpoint->revocations));
}

slv_status slv_checkpoint_sign(const slv_statement *statement, const slv_trust *trust,
                               slv_view revocations, slv_statement_signer witness,
                               const slv_view *chain, size_t chain_count, slv_writer *out,
                               slv_error *err)
{
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, revocations, hash, err));
    SLV_AUTO(slv_writer_clear) slv_writer root_ids = {0};
    for (size_t i = 0; i < trust->root_count; i++) {
        slv_write(&root_ids, slv_key_id(trust->roots[i].key));
    }
    SLV_TRY(slv_writer_check(&root_ids, err));
    SLV_AUTO(slv_writer_clear) slv_writer scopes = {0};
    SLV_TRY(slv_witness_write_scopes(&scopes, trust, statement->height, err));
    slv_statement filled = *statement;
    filled.scopes = slv_writer_view(&scopes);
    filled.root_ids = slv_writer_view(&root_ids);
    filled.revocations_hash = SLV_VIEW_OF(hash);
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_TRY(witness.sign(witness.context, &filled, &record, err));

    slv_write_document_start(out, &checkpoint_type);
    slv_pb_write_nested(out, 2, &record);
    /* The chain counts as landed in one block, so the issuer's longest-lived enrolment is enough.
     * An earlier one would cost 5 KB in each receipt, and may be by a root that has been replaced.
     */
    for (size_t i = chain_count > 2 ? chain_count - 2 : 0; i < chain_count; i++) {
        slv_pb_write_item(out, 3, chain[i]);
    }
    slv_pb_write_bytes(out, 4, revocations);
    return slv_writer_check(out, err);
}
