/* The public calls of <selvage/seal.h>. */
#include <selvage/seal.h>

#include "evidence/rules/verdict.h"
#include "fabric/transaction.h"

slv_status slv_seal_proposal(const slv_key *key, slv_view proposed, slv_signing signing,
                             slv_writer *sealed, slv_error *err)
{
    slv_proposed parsed;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    const slv_sealing how = {.key = key, .mode = SLV_SEAL_INLINE, .signing = signing};
    SLV_TRY(slv_proposed_parse(proposed, &parsed, err));
    return slv_seal_apply(&parsed, &how, sealed, digest, err);
}

/* An envelope keeps a proposal's header and input, and none of the rest. */
static slv_status unwrap_envelope(slv_view bytes, slv_proposal *proposal, slv_error *err)
{
    slv_envelope envelope;
    slv_transaction transaction;
    SLV_TRY(slv_envelope_parse(bytes, &envelope, err));
    SLV_TRY(slv_transaction_parse(&envelope, &transaction, err));
    *proposal = (slv_proposal){.header = envelope.header, .payload = transaction.proposal};
    return SLV_OK;
}

static slv_status unwrap(slv_carrier carrier, slv_view bytes, slv_proposal *proposal,
                         slv_error *err)
{
    slv_proposed proposed;
    switch (carrier) {
    case SLV_IN_PROPOSED_TRANSACTION:
        SLV_TRY(slv_proposed_parse(bytes, &proposed, err));
        break;
    case SLV_IN_SIGNED_PROPOSAL:
        SLV_TRY(slv_signed_proposal_parse(bytes, &proposed.body, err));
        break;
    case SLV_IN_ENVELOPE:
        return unwrap_envelope(bytes, proposal, err);
    default:
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "unknown carrier %d", (int)carrier);
    }
    *proposal = proposed.body.proposal;
    return SLV_OK;
}

slv_status slv_seal_key_id(slv_carrier carrier, slv_view bytes, uint8_t key_id[SLV_KEY_ID_BYTES],
                           slv_error *err)
{
    slv_proposal proposal;
    slv_seal seal;
    SLV_TRY(unwrap(carrier, bytes, &proposal, err));
    SLV_TRY(slv_seal_read(proposal.payload.input, &seal, err));
    if (!seal.present) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "the transaction has no seal");
    }
    memcpy(key_id, seal.key_id.data, SLV_KEY_ID_BYTES);
    return SLV_OK;
}

static slv_status check_under(const slv_key *key, const slv_case *subject, const char *wanted,
                              slv_error *err)
{
    slv_verdict verdict;
    SLV_TRY(slv_judge(subject, &(slv_key_source){.keys = &key, .key_count = 1}, &verdict, err));
    switch (verdict.outcome) {
    case SLV_OUTCOME_VERIFIED:
    case SLV_OUTCOME_CLASSICAL:
        return SLV_OK;
    case SLV_OUTCOME_UNSEALED:
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the transaction has no %s", wanted);
    case SLV_OUTCOME_PENDING:
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("`selvage audit` reads the whole ledger"),
                        "the seal is in roll-up mode, so its signature is not in the envelope");
    case SLV_OUTCOME_REJECTED:
        break;
    }
    return slv_fail(err, SLV_E_VERIFY, verdict.why.hint, "%s", verdict.why.message);
}

slv_status slv_seal_check(const slv_key *key, slv_carrier carrier, slv_view bytes, slv_error *err)
{
    slv_proposal proposal;
    SLV_TRY(unwrap(carrier, bytes, &proposal, err));
    const slv_case subject = {.header = &proposal.header,
                              .input = proposal.payload.input,
                              .proposal = carrier == SLV_IN_ENVELOPE ? NULL : &proposal};
    return check_under(key, &subject, "seal", err);
}

static slv_status check_genesis(slv_view genesis, slv_error *err)
{
    if (genesis.len != SLV_GENESIS_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give the hash's bytes, and not its hex digits"),
                        "the genesis is %zu bytes, and must be %d", genesis.len, SLV_GENESIS_BYTES);
    }
    return SLV_OK;
}

static slv_status check_sealable(const slv_envelope *envelope, slv_error *err)
{
    if (!envelope->signature.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("sign it first, and seal it last"),
                        "the envelope has no ECDSA signature");
    }
    if (slv_envelope_has_seal_fields(envelope)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the envelope already has a seal's field");
    }
    return slv_envelope_check_encoding(envelope->bytes, err);
}

slv_status slv_seal_transaction(const slv_key *key, slv_view genesis, slv_view envelope,
                                slv_signing signing, slv_writer *sealed, slv_error *err)
{
    slv_envelope parsed;
    slv_seal_subject subject;
    SLV_TRY(check_genesis(genesis, err));
    SLV_TRY(slv_envelope_parse(envelope, &parsed, err));
    SLV_TRY(check_sealable(&parsed, err));
    SLV_TRY(slv_transaction_subject(&parsed, genesis, &subject, err));

    const slv_sealing how = {.key = key, .mode = SLV_SEAL_INLINE, .signing = signing};
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_AUTO(slv_writer_clear) slv_writer seal = {0};
    SLV_TRY(slv_envelope_seal_make(&subject, &how, &seal, digest, err));
    slv_write(sealed, envelope);
    slv_pb_write_nested(sealed, SLV_FIELD_TRANSACTION_SEAL, &seal);
    return slv_writer_check(sealed, err);
}

slv_status slv_seal_transaction_key_id(slv_view envelope, uint8_t key_id[SLV_KEY_ID_BYTES],
                                       slv_error *err)
{
    slv_envelope parsed;
    slv_seal seal;
    SLV_TRY(slv_envelope_parse(envelope, &parsed, err));
    SLV_TRY(slv_transaction_seal_read(&parsed, &seal, err));
    if (!seal.present) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "the transaction has no transaction seal");
    }
    memcpy(key_id, seal.key_id.data, SLV_KEY_ID_BYTES);
    return SLV_OK;
}

slv_status slv_seal_transaction_check(const slv_key *key, slv_view genesis, slv_view envelope,
                                      slv_error *err)
{
    slv_envelope parsed;
    SLV_TRY(check_genesis(genesis, err));
    SLV_TRY(slv_envelope_parse(envelope, &parsed, err));
    const slv_case subject = {.header = &parsed.header,
                              .envelope = &parsed,
                              .genesis = genesis,
                              .requirement = {.level = SLV_SEAL_TRANSACTIONS}};
    return check_under(key, &subject, "transaction seal", err);
}
