#include "client/sealer.h"

#include "base/secret.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/rollup.h"

void slv_sealer_clear(slv_sealer *sealer)
{
    slv_key_freep(&sealer->key);
    slv_trust_clear(&sealer->trust);
    slv_writer_clear(&sealer->unproven);
}

static const char *mode_name(const slv_sealer *sealer)
{
    return sealer->mode ? slv_seal_mode_name(sealer->mode) : NULL;
}

static slv_sealing sealing_of(const slv_sealer *sealer)
{
    return (slv_sealing){sealer->key, SLV_OR(sealer->mode, SLV_SEAL_INLINE), .signing = SLV_HEDGED};
}

static slv_status keep_digest(slv_sealer *sealer, const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                              slv_error *err)
{
    if (!slv_sealer_owes_rollups(sealer)) {
        return SLV_OK;
    }
    pthread_mutex_lock(&sealer->lock);
    slv_write(&sealer->unproven, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES));
    slv_status status = slv_writer_check(&sealer->unproven, err);
    pthread_mutex_unlock(&sealer->lock);
    return status;
}

static slv_status replace(slv_writer *old, slv_writer *made, slv_error *err)
{
    SLV_TRY(slv_writer_check(made, err));
    slv_writer_clear(old);
    *old = *made;
    *made = (slv_writer){0};
    return SLV_OK;
}

slv_status slv_sealer_seal_request(slv_sealer *sealer, slv_signer_client *signer,
                                   slv_writer *proposed, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    if (sealer->key) {
        slv_proposed parsed;
        uint8_t digest[SLV_SEAL_DIGEST_BYTES];
        const slv_sealing how = sealing_of(sealer);
        SLV_TRY(slv_proposed_parse(slv_writer_view(proposed), &parsed, err));
        SLV_TRY(slv_seal_apply(&parsed, &how, &sealed, digest, err));
        SLV_TRY(keep_digest(sealer, digest, err));
    } else {
        SLV_TRY(slv_signer_client_seal(signer, sealer->key_name, slv_writer_view(proposed),
                                       mode_name(sealer), &sealed, err));
    }
    return replace(proposed, &sealed, err);
}

/* A gateway.SubmitRequest. */
typedef struct submit_request {
    slv_view tx_id;
    slv_view channel;
    slv_view envelope;
} submit_request;

static slv_status parse_submission(slv_view bytes, submit_request *request, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "SubmitRequest", err,
                        SLV_PB_BYTES(1, "transaction_id", &request->tx_id),
                        SLV_PB_BYTES(2, "channel_id", &request->channel),
                        SLV_PB_BYTES(3, "prepared_transaction", &request->envelope));
}

static slv_status subject_of(const slv_sealer *sealer, slv_view submission,
                             slv_seal_subject *subject, slv_error *err)
{
    submit_request request;
    slv_envelope envelope;
    SLV_TRY(parse_submission(submission, &request, err));
    SLV_TRY(slv_envelope_parse(request.envelope, &envelope, err));
    return slv_transaction_subject(&envelope, SLV_VIEW_OF(sealer->genesis), subject, err);
}

slv_status slv_sealer_add_seal(const slv_sealer *sealer, slv_writer *submission, slv_view seal,
                               slv_error *err)
{
    submit_request request;
    slv_seal parsed;
    SLV_TRY(parse_submission(slv_writer_view(submission), &request, err));
    SLV_TRY(slv_envelope_seal_parse(seal, SLV_TRANSACTION_SEAL, &parsed, err));
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    slv_write(&envelope, request.envelope);
    slv_write_envelope_seal_for(&envelope, &parsed, &sealer->trust, sealer->height);

    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    slv_pb_write_bytes(&sealed, 1, request.tx_id);
    slv_pb_write_bytes(&sealed, 2, request.channel);
    slv_pb_write_nested(&sealed, 3, &envelope);
    return replace(submission, &sealed, err);
}

slv_status slv_sealer_seal_transaction(slv_sealer *sealer, slv_signer_client *signer,
                                       slv_writer *submission, slv_error *err)
{
    slv_seal_subject subject;
    SLV_AUTO(slv_writer_clear) slv_writer seal = {0};
    SLV_TRY(subject_of(sealer, slv_writer_view(submission), &subject, err));
    if (sealer->key) {
        uint8_t digest[SLV_SEAL_DIGEST_BYTES];
        const slv_sealing how = sealing_of(sealer);
        SLV_TRY(slv_envelope_seal_make(&subject, &how, &seal, digest, err));
        SLV_TRY(keep_digest(sealer, digest, err));
    } else {
        SLV_TRY(slv_signer_client_seal_subject(signer, sealer->key_name, &subject,
                                               mode_name(sealer), &seal, err));
    }
    return slv_sealer_add_seal(sealer, submission, slv_writer_view(&seal), err);
}

slv_status slv_sealer_start_transaction(const slv_sealer *sealer, slv_signer_pending *pending,
                                        slv_view submission, slv_writer *seal, slv_error *err)
{
    slv_seal_subject subject;
    SLV_TRY(subject_of(sealer, submission, &subject, err));
    return slv_signer_client_start_seal_subject(pending, sealer->key_name, &subject,
                                                mode_name(sealer), seal, err);
}

size_t slv_sealer_unproven_count(slv_sealer *sealer)
{
    pthread_mutex_lock(&sealer->lock);
    size_t count = sealer->unproven.len / SLV_SEAL_DIGEST_BYTES;
    pthread_mutex_unlock(&sealer->lock);
    return count;
}

/* Each is a series of its own, so that one which is lost or repeated leaves no gap or conflict. */
static slv_status post_rollup(const slv_sealer *sealer, slv_gateway *gateway, slv_view digests,
                              slv_error *err)
{
    slv_creator creator;
    uint8_t series[SLV_ROLLUP_SERIES_BYTES];
    SLV_TRY(slv_creator_parse(slv_identity_creator(slv_gateway_identity(gateway)), &creator, err));
    SLV_TRY(slv_random(series, sizeof series, err));
    const slv_rollup rollup = {
        .origin = {.genesis = SLV_VIEW_OF(sealer->genesis), .msp_id = creator.msp_id},
        .series = SLV_VIEW_OF(series),
        .number = 1,
        .digests = digests};
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_TRY(slv_rollup_sign(&rollup, sealer->key, &record, err));

    const slv_view argument = slv_writer_view(&record);
    const slv_request put = {.chaincode = sealer->trust.registry,
                             .function = SLV_REGISTRY_PUT,
                             .args = &argument,
                             .arg_count = 1};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    return slv_gateway_invoke(gateway, &put, &outcome, err);
}

slv_status slv_sealer_post_rollups(slv_sealer *sealer, slv_gateway *gateway, slv_error *err)
{
    slv_writer *unproven = &sealer->unproven;
    for (size_t left = slv_sealer_unproven_count(sealer); left;) {
        size_t count = left < SLV_SEALER_ROLLUP_DIGESTS ? left : SLV_SEALER_ROLLUP_DIGESTS;
        size_t len = count * SLV_SEAL_DIGEST_BYTES;
        SLV_AUTO(slv_writer_clear) slv_writer batch = {0};
        pthread_mutex_lock(&sealer->lock);
        slv_write(&batch, slv_view_head(slv_writer_view(unproven), len));
        pthread_mutex_unlock(&sealer->lock);
        SLV_TRY(slv_writer_check(&batch, err));
        SLV_TRY_IN(post_rollup(sealer, gateway, slv_writer_view(&batch), err), err,
                   "cannot post a roll-up");

        pthread_mutex_lock(&sealer->lock);
        memmove(unproven->data, unproven->data + len, unproven->len - len);
        slv_writer_truncate(unproven, unproven->len - len);
        pthread_mutex_unlock(&sealer->lock);
        left -= count;
    }
    return SLV_OK;
}

slv_status slv_sealer_invoke(slv_sealer *sealer, slv_signer_client *signer, slv_gateway *gateway,
                             const slv_request *request, slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    SLV_TRY(slv_gateway_propose(gateway, request, &proposed, err));
    if (sealer->seals_requests) {
        SLV_TRY(slv_sealer_seal_request(sealer, signer, &proposed, err));
    }
    SLV_TRY(slv_gateway_endorse(gateway, slv_writer_view(&proposed), &submission, outcome, err));
    if (sealer->seals_transactions) {
        SLV_TRY(slv_sealer_seal_transaction(sealer, signer, &submission, err));
    }
    slv_status status = slv_sealer_post_rollups(sealer, gateway, err);
    if (status != SLV_OK) {
        slv_error_hint(err,
                       "the transaction itself was not sent: try again, or pass --mode inline");
        return status;
    }
    SLV_TRY(slv_gateway_submit(gateway, slv_writer_view(&submission), outcome, err));
    return slv_gateway_await_commit(gateway, outcome, err);
}
