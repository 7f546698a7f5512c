/* POST /v1/seal/{key}, and /v1/seal-transaction, -endorsement and -configuration[/{key}] */
#include "services/signer/routes/routes.h"

#include "fabric/genesis.h"
#include "services/signer/sealing/sealing.h"

/* Two headers or an identity hold a certificate, which has a limit of its own. */
#define PART_MAX_BYTES (2 * SLV_CERTIFICATE_MAX_BYTES)

/* A job, and the decoded fields that it borrows from. */
typedef struct order {
    slv_seal_job job;
    slv_writer fields[6];
    size_t field_count;
} order;

static void order_clear(order *o)
{
    for (size_t i = 0; i < o->field_count; i++) {
        slv_writer_clear(&o->fields[i]);
    }
}

typedef enum presence {
    OPTIONAL,
    REQUIRED
} presence;

static slv_status read_bytes(slv_call *call, order *o, const char *field, presence need,
                             size_t max_bytes, slv_view *bytes, slv_error *err)
{
    slv_writer *decoded = &o->fields[o->field_count++];
    SLV_TRY(need == REQUIRED ? slv_call_require_base64(call, field, decoded, err)
                             : slv_call_get_base64(call, field, decoded, err));
    if (decoded->len > max_bytes) {
        return slv_refuse(call, SLV_INVALID_FIELD, err,
                          SLV_HINT("send that part of the message alone"),
                          "'%s' is %zu bytes; the limit is %zu", field, decoded->len, max_bytes);
    }
    *bytes = slv_writer_view(decoded);
    return SLV_OK;
}

static slv_status read_hash(slv_call *call, order *o, const char *field, presence need, size_t len,
                            slv_view *hash, slv_error *err)
{
    SLV_TRY(read_bytes(call, o, field, need, SIZE_MAX, hash, err));
    if ((hash->len || need == REQUIRED) && hash->len != len) {
        return slv_refuse(call, SLV_INVALID_FIELD, err,
                          SLV_HINT("send its bytes in base64, not in hex"),
                          "'%s' is %zu bytes, and must be %zu", field, hash->len, len);
    }
    return SLV_OK;
}

static slv_status read_request(slv_call *call, order *o, slv_error *err)
{
    slv_seal_job *job = &o->job;
    slv_view bytes;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("proposal", "mode"), err));
    SLV_TRY(read_bytes(call, o, "proposal", REQUIRED, SIZE_MAX, &bytes, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_PROPOSAL, slv_proposed_parse(bytes, &job->proposed, err)));
    job->header = job->proposed.body.proposal.header;
    job->holder = job->header.creator;
    return SLV_OK;
}

/* The id goes into the log. Only a call must have one: a configuration update has none. */
static slv_status parse_header(slv_seal_job *job, slv_error *err)
{
    slv_header *header = &job->header;
    SLV_TRY(slv_header_parse_parts(job->subject.channel_header, job->subject.signature_header,
                                   header, err));
    if (header->type == SLV_HEADER_TRANSACTION) {
        return slv_header_check_tx_id(header, err);
    }
    header->tx_id = SLV_EMPTY;
    return SLV_OK;
}

static slv_status read_hashes(slv_call *call, order *o, slv_error *err)
{
    slv_seal_subject *subject = &o->job.subject;
    slv_view hash;
    SLV_TRY(read_hash(call, o, "genesis", REQUIRED, SLV_GENESIS_BYTES, &subject->genesis, err));
    SLV_TRY(read_hash(call, o, "hash", REQUIRED, sizeof(subject->hash), &hash, err));
    memcpy(subject->hash, hash.data, sizeof(subject->hash));
    return SLV_OK;
}

static slv_status read_subject(slv_call *call, order *o, presence headers, slv_error *err)
{
    slv_seal_subject *subject = &o->job.subject;
    SLV_TRY(read_hashes(call, o, err));
    SLV_TRY(read_bytes(call, o, "channel_header", headers, PART_MAX_BYTES, &subject->channel_header,
                       err));
    SLV_TRY(read_bytes(call, o, "signature_header",
                       subject->channel_header.len ? REQUIRED : OPTIONAL, PART_MAX_BYTES,
                       &subject->signature_header, err));
    if (!subject->signature_header.len) {
        return SLV_OK;
    }
    return slv_blame(call, SLV_INVALID_PROPOSAL, parse_header(&o->job, err));
}

static slv_status read_transaction(slv_call *call, order *o, slv_error *err)
{
    slv_seal_subject *subject = &o->job.subject;
    SLV_TRY(slv_call_check_fields(call,
                                  SLV_FIELDS("genesis", "hash", "channel_header",
                                             "signature_header", "function", "is_init", "mode"),
                                  err));
    SLV_TRY(read_subject(call, o, REQUIRED, err));
    SLV_TRY(
        read_bytes(call, o, "function", OPTIONAL, SLV_FUNCTION_MAX_BYTES, &subject->function, err));
    o->job.holder = o->job.header.creator;
    return slv_call_get_flag(call, "is_init", &subject->is_init, err);
}

static slv_status read_endorsement(slv_call *call, order *o, slv_error *err)
{
    slv_seal_subject *subject = &o->job.subject;
    SLV_TRY(slv_call_check_fields(call,
                                  SLV_FIELDS("genesis", "hash", "endorser", "transient",
                                             "channel_header", "signature_header", "mode"),
                                  err));
    SLV_TRY(read_subject(call, o, OPTIONAL, err));
    SLV_TRY(read_hash(call, o, "transient", OPTIONAL, SLV_SHA384_BYTES, &subject->transient, err));
    SLV_TRY(read_bytes(call, o, "endorser", REQUIRED, PART_MAX_BYTES, &subject->endorser, err));
    return slv_blame(call, SLV_INVALID_PROPOSAL,
                     slv_creator_parse(subject->endorser, &o->job.holder, err));
}

static slv_status parse_administrator(slv_view signature_header, slv_creator *holder,
                                      slv_error *err)
{
    slv_view creator;
    SLV_TRY(SLV_PB_PARSE(signature_header, "SignatureHeader", err,
                         SLV_PB_BYTES(1, "creator", &creator)));
    return slv_creator_parse(creator, holder, err);
}

static slv_status read_configuration(slv_call *call, order *o, slv_error *err)
{
    slv_view *header = &o->job.subject.endorser;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("genesis", "hash", "signature_header"), err));
    SLV_TRY(read_hashes(call, o, err));
    SLV_TRY(read_bytes(call, o, "signature_header", REQUIRED, PART_MAX_BYTES, header, err));
    return slv_blame(call, SLV_INVALID_PROPOSAL, parse_administrator(*header, &o->job.holder, err));
}

static slv_status read_setting(slv_call *call, slv_seal_job *job, slv_error *err)
{
    slv_view name = SLV_EMPTY;
    SLV_TRY(slv_call_get_text(call, "mode", &name, err));
    job->has_setting = name.len > 0;
    if (!job->has_setting) {
        return SLV_OK;
    }
    SLV_TRY(slv_blame(call, SLV_INVALID_FIELD, slv_seal_setting_parse(name, &job->setting, err)));
    return slv_signer_check_setting(call, job->setting, err);
}

static cJSON *reply_with(const slv_call *call, const slv_seal_job *job, const slv_made_seal *made,
                         slv_fallback fallback)
{
    cJSON *bytes = slv_json_base64(slv_writer_view(&made->bytes));
    const char *mode = slv_seal_mode_name(made->choice.lane ? SLV_SEAL_ROLLUP : SLV_SEAL_INLINE);
    const char *why = slv_fallback_name(SLV_OR(fallback, made->choice.fallback));
    if (job->subject.kind == SLV_REQUEST_SEAL) {
        return slv_json_pack("{s:o, s:o, s:s, s:s*}", "proposal", bytes, "tx_id",
                             slv_json_text(job->proposed.tx_id), "mode", mode, "fallback", why);
    }
    return slv_json_pack("{s:o, s:s, s:s, s:I, s:s, s:s*}", "seal", bytes, "key", call->name.text,
                         "algorithm", slv_algorithm_name(made->algorithm), "enrolment_version",
                         (int64_t)made->enrolment_version, "mode", mode, "fallback", why);
}

/* With a `fallback` the seal is inline, whatever was asked for. */
static slv_status seal(slv_call *call, slv_fallback fallback, slv_error *err)
{
    static slv_status (*const readers[])(slv_call *, order *, slv_error *) = {
        [SLV_REQUEST_SEAL] = read_request,
        [SLV_TRANSACTION_SEAL] = read_transaction,
        [SLV_ENDORSEMENT_SEAL] = read_endorsement,
        [SLV_CONFIGURATION_SEAL] = read_configuration,
    };
    SLV_AUTO(order_clear)
    order o = {.job = {.subject.kind = call->seal_kind,
                       .has_setting = true,
                       .setting = SLV_SETTING_INLINE}};
    /* Always hedged, with a fresh salt: no caller gets to choose either. */
    o.job.how = (slv_sealing){.mode = SLV_SEAL_INLINE, .signing = SLV_HEDGED};
    const bool is_inline = fallback || call->seal_kind == SLV_CONFIGURATION_SEAL;
    SLV_TRY(is_inline ? SLV_OK : read_setting(call, &o.job, err));
    SLV_TRY(readers[call->seal_kind](call, &o, err));

    SLV_AUTO(slv_made_seal_clear) slv_made_seal made = {0};
    SLV_TRY(slv_signer_seal(call, &o.job, &made, err));
    call->wait.lane = made.choice.lane;
    memcpy(call->wait.digest, made.digest, sizeof(made.digest));
    return slv_call_reply(call, reply_with(call, &o.job, &made, fallback), err);
}

static slv_status after_digest_stored(slv_call *call, slv_error *err)
{
    if (call->wait.outcome.status == SLV_OK) {
        return SLV_OK;
    }
    cJSON_Delete(SLV_TAKE(call->reply));
    return seal(call, SLV_FALLBACK_JOURNAL_UNAVAILABLE, err);
}

static slv_status route_seal(slv_call *call, slv_seal_kind kind, slv_error *err)
{
    call->seal_kind = kind;
    SLV_TRY(seal(call, SLV_NO_FALLBACK, err));
    if (call->wait.lane) {
        call->continuation = (slv_continuation){slv_rollups_add_digest, after_digest_stored};
    }
    return SLV_OK;
}

slv_status slv_route_seal(slv_call *call, slv_error *err)
{
    return route_seal(call, SLV_REQUEST_SEAL, err);
}

slv_status slv_route_seal_transaction(slv_call *call, slv_error *err)
{
    return route_seal(call, SLV_TRANSACTION_SEAL, err);
}

slv_status slv_route_seal_endorsement(slv_call *call, slv_error *err)
{
    return route_seal(call, SLV_ENDORSEMENT_SEAL, err);
}

slv_status slv_route_seal_configuration(slv_call *call, slv_error *err)
{
    return route_seal(call, SLV_CONFIGURATION_SEAL, err);
}
