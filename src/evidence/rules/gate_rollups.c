#include "evidence/rules/gate_rollups.h"

#include "evidence/rules/gate_records.h"
#include "evidence/rules/rollup_proof.h"

static bool is_to_strip(const slv_seal *seal)
{
    return seal->present && seal->mode == SLV_SEAL_ROLLUP && seal->signature.len;
}

static bool holds_seal_to_strip(const slv_pb_field *field, slv_seal *seal)
{
    const bool is_creators = field->number == SLV_FIELD_TRANSACTION_SEAL;
    return (is_creators || field->number == SLV_FIELD_ENDORSEMENT_SEAL) &&
           slv_envelope_seal_parse(field->bytes,
                                   is_creators ? SLV_TRANSACTION_SEAL : SLV_ENDORSEMENT_SEAL, seal,
                                   NULL) == SLV_OK &&
           is_to_strip(seal);
}

bool slv_gate_has_rollup_signatures(const slv_submitted *read)
{
    slv_pb_field field;
    slv_seal seal;
    slv_reader in = slv_reader_of(read->envelope.bytes);
    while (!slv_reader_done(&in) && slv_pb_read_field(&in, &field, NULL) == SLV_OK) {
        if (holds_seal_to_strip(&field, &seal)) {
            return true;
        }
    }
    return false;
}

slv_status slv_gate_strip(const slv_submitted *read, slv_writer *envelope, slv_error *err)
{
    for (slv_reader in = slv_reader_of(read->envelope.bytes); !slv_reader_done(&in);) {
        slv_pb_field field;
        slv_seal seal;
        SLV_TRY(slv_pb_read_field(&in, &field, err));
        if (holds_seal_to_strip(&field, &seal)) {
            slv_write_envelope_seal(envelope, &seal);
        } else {
            slv_write(envelope, field.raw);
        }
    }
    return slv_writer_check(envelope, err);
}

static slv_status list_signature(slv_view genesis, slv_view msp_id, const slv_seal *seal,
                                 const uint8_t *digest, slv_writer *records, slv_error *err)
{
    const slv_record_origin origin = {genesis, msp_id, seal->key_id};
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_TRY(slv_write_posted_signature(&origin, seal->kind, digest, seal->signature, &record, err));
    slv_write_delimited(records, slv_writer_view(&record));
    return slv_writer_check(records, err);
}

static slv_status list_verified(const slv_header *header, slv_view genesis,
                                const slv_gate_decision *admitted, slv_writer *records,
                                slv_error *err)
{
    const slv_verdict *verdict = &admitted->verdict;
    if (verdict->seal.kind == SLV_TRANSACTION_SEAL && is_to_strip(&verdict->seal)) {
        SLV_TRY(list_signature(genesis, header->creator.msp_id, &verdict->seal, verdict->digest,
                               records, err));
    }
    for (size_t i = 0; i < admitted->others.count; i++) {
        const slv_judged_endorsement *other = &admitted->others.each[i];
        slv_seal seal;
        if (other->credential &&
            slv_endorsement_seal_read(&other->endorsed, &seal, NULL) == SLV_OK &&
            is_to_strip(&seal)) {
            SLV_TRY(list_signature(genesis, other->endorsed.endorser.msp_id, &seal, other->digest,
                                   records, err));
        }
    }
    return SLV_OK;
}

/* No key is enrolled in an organisation without a root, so nothing could prove its seals. */
static slv_status list_all(const slv_submitted *read, const slv_trust *trust, slv_writer *records,
                           slv_error *err)
{
    const slv_view genesis = SLV_VIEW_OF(trust->genesis);
    const slv_view creators_msp = read->envelope.header.creator.msp_id;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    slv_seal seal;
    slv_endorsements rest;
    SLV_TRY(slv_transaction_seal_read(&read->envelope, &seal, err));
    if (is_to_strip(&seal) && slv_trust_find_msp(trust, creators_msp)) {
        SLV_TRY(slv_creator_seal_digest(&read->envelope, genesis, &seal, digest, err));
        SLV_TRY(list_signature(genesis, creators_msp, &seal, digest, records, err));
    }
    if (!read->is_call ||
        slv_endorsements_open(&read->envelope, &read->transaction, &rest, NULL) != SLV_OK) {
        return SLV_OK;
    }
    for (slv_endorsed next; slv_endorsements_next(&rest, &next);) {
        SLV_TRY(slv_endorsement_seal_read(&next, &seal, err));
        if (is_to_strip(&seal) && slv_trust_find_msp(trust, next.endorser.msp_id)) {
            SLV_TRY(slv_endorsement_seal_digest(&next, genesis, &seal, digest, err));
            SLV_TRY(list_signature(genesis, next.endorser.msp_id, &seal, digest, records, err));
        }
    }
    return SLV_OK;
}

slv_status slv_gate_list_signatures(const slv_submitted *read, const slv_trust *trust,
                                    const slv_gate_decision *admitted, slv_writer *records,
                                    slv_error *err)
{
    return admitted ? list_verified(&read->envelope.header, SLV_VIEW_OF(trust->genesis), admitted,
                                    records, err)
                    : list_all(read, trust, records, err);
}

/* Whether a successor may prove a seal rests on that seal's block and time, which are not kept. So
 * its word is taken only once the seal's own signature can prove nothing any more. */
static bool succeeds(const slv_rollup *rollup, const slv_keyring *keyring, uint64_t block,
                     int64_t now_s)
{
    const slv_credential *sealer =
        slv_keyring_first_of_key(keyring, rollup->origin.msp_id, rollup->predecessor_id);
    const slv_rollup_case subject = {sealer, block, now_s, rollup->origin.signer_id, block};
    return sealer && slv_rollup_is_late(sealer, block, NULL) &&
           slv_rollup_find_successor(&subject, keyring);
}

bool slv_gate_record_proves(const slv_record *record, const slv_keyring *keyring, uint64_t block,
                            int64_t now_s, slv_rollup *rollup)
{
    const slv_key *signer;
    if (!slv_record_proves_seals(record->kind) ||
        !slv_proof_counts_if_invalid(slv_keyring_trust(keyring), record->kind, block) ||
        slv_gate_check_rollup(record, keyring, block, rollup, &signer, NULL) != SLV_OK) {
        return false;
    }
    return !rollup->predecessor_id.len || succeeds(rollup, keyring, block, now_s);
}
