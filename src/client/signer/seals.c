/* Asking the signer for a seal of any kind, and checking its answer. */
#include "client/signer/seals.h"

#include <assert.h>

#include "base/encoding.h"
#include "evidence/formats/seal_match.h"

typedef struct request {
    slv_asked_seal asked;
    cJSON *body;
} request;

static void request_clear(request *r)
{
    cJSON_Delete(r->body);
}

static slv_signer_call call_of(const request *r, const char *name)
{
    static const char *const paths[][2] = {
        [SLV_REQUEST_SEAL] = {"/v1/seal/", "/v1/seal/"},
        [SLV_TRANSACTION_SEAL] = {"/v1/seal-transaction", "/v1/seal-transaction/"},
        [SLV_ENDORSEMENT_SEAL] = {"/v1/seal-endorsement", "/v1/seal-endorsement/"},
        [SLV_CONFIGURATION_SEAL] = {"/v1/seal-configuration", "/v1/seal-configuration/"},
    };
    return (slv_signer_call){"POST", paths[r->asked.kind][name ? 1 : 0], name, .body = r->body};
}

static slv_status read_mode(const char *mode, slv_asked_seal *asked, slv_error *err)
{
    if (!mode || strcmp(mode, "auto") == 0) {
        return SLV_OK;
    }
    return slv_seal_mode_parse(slv_view_text(mode), &asked->mode, err);
}

static slv_status ask_for_proposal(slv_view proposal, const char *mode, slv_writer *out, request *r,
                                   slv_error *err)
{
    r->asked = (slv_asked_seal){out, SLV_REQUEST_SEAL, .proposal = proposal};
    r->body = slv_json_pack("{s:o, s:s*}", "proposal", slv_json_base64(proposal), "mode", mode);
    return read_mode(mode, &r->asked, err);
}

static slv_status ask_for_subject(const slv_seal_subject *subject, const char *mode,
                                  slv_writer *out, request *r, slv_error *err)
{
    assert(subject->kind != SLV_REQUEST_SEAL &&
           subject->transient.len <= sizeof(r->asked.transient));
    r->asked = (slv_asked_seal){out, subject->kind, .transient_len = subject->transient.len};
    if (subject->transient.len) {
        memcpy(r->asked.transient, subject->transient.data, subject->transient.len);
    }
    const struct {
        const char *name;
        slv_view bytes;
    } fields[] = {
        {"genesis", subject->genesis},
        {"hash", SLV_VIEW_OF(subject->hash)},
        {"channel_header", subject->channel_header},
        {"signature_header", subject->signature_header},
        {"function", subject->function},
        {subject->kind == SLV_CONFIGURATION_SEAL ? "signature_header" : "endorser",
         subject->endorser},
        {"transient", subject->transient},
    };
    r->body = slv_json_pack("{s:s*}", "mode", mode);
    bool failed = !r->body || (subject->is_init && !cJSON_AddTrueToObject(r->body, "is_init"));
    for (size_t i = 0; i < SLV_COUNT(fields) && !failed; i++) {
        failed = fields[i].bytes.len &&
                 slv_json_set(r->body, fields[i].name, slv_json_base64(fields[i].bytes)) != 0;
    }
    return failed ? slv_fail_memory(err) : read_mode(mode, &r->asked, err);
}

/* A signer that cannot keep a digest for a roll-up seals inline, so that is never the wrong mode.
 */
static slv_status check_seal(const slv_asked_seal *asked, slv_view message, slv_error *err)
{
    slv_seal seal;
    slv_error why;
    const char *fault = NULL;
    if (slv_envelope_seal_parse(message, asked->kind, &seal, &why) != SLV_OK) {
        fault = why.message;
    } else if (!seal.signature.len) {
        fault = "the seal has no signature";
    } else if (asked->mode == SLV_SEAL_INLINE && seal.mode != SLV_SEAL_INLINE) {
        fault = "the seal is not inline";
    } else if (!slv_view_equal(seal.transient, SLV_VIEW(asked->transient, asked->transient_len))) {
        fault = "the seal is for other transient data";
    }
    return fault ? slv_fail(err, SLV_E_VERIFY, SLV_HINT(SLV_NOT_A_SIGNER_HINT), "%s", fault)
                 : SLV_OK;
}

slv_status slv_asked_seal_read(const slv_asked_seal *asked, const cJSON *reply, slv_error *err)
{
    bool is_request = asked->kind == SLV_REQUEST_SEAL;
    slv_view text;
    SLV_AUTO(slv_writer_clear) slv_writer answer = {.secret = asked->out->secret};
    SLV_TRY(slv_signer_need_text(reply, is_request ? "proposal" : "seal", &text, err));
    SLV_TRY_IN(slv_base64_decode(text, &answer, err), err, "the signer's %s",
               is_request ? "sealed proposal" : "seal");
    /* The caller is about to put its own signature on a sealed proposal. */
    SLV_TRY_IN(is_request
                   ? slv_seal_match(asked->proposal, slv_writer_view(&answer), asked->mode, err)
                   : check_seal(asked, slv_writer_view(&answer), err),
               err, "the signer's answer");
    slv_write(asked->out, slv_writer_view(&answer));
    return slv_writer_check(asked->out, err);
}

static slv_status call(slv_signer_client *client, const char *name, const request *r,
                       slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    SLV_TRY(slv_signer_client_call(client, call_of(r, name), &reply, err));
    return slv_asked_seal_read(&r->asked, reply, err);
}

static slv_status start(slv_signer_pending *pending, const char *name, const request *r,
                        slv_error *err)
{
    SLV_TRY(slv_signer_client_start(pending, call_of(r, name), err));
    pending->asked = r->asked;
    return SLV_OK;
}

slv_status slv_signer_client_seal(slv_signer_client *client, const char *name, slv_view proposal,
                                  const char *mode, slv_writer *sealed, slv_error *err)
{
    SLV_AUTO(request_clear) request r = {0};
    SLV_TRY(ask_for_proposal(proposal, mode, sealed, &r, err));
    return call(client, name, &r, err);
}

slv_status slv_signer_client_start_seal(slv_signer_pending *pending, const char *name,
                                        slv_view proposal, const char *mode, slv_writer *sealed,
                                        slv_error *err)
{
    SLV_AUTO(request_clear) request r = {0};
    SLV_TRY(ask_for_proposal(proposal, mode, sealed, &r, err));
    return start(pending, name, &r, err);
}

slv_status slv_signer_client_seal_subject(slv_signer_client *client, const char *name,
                                          const slv_seal_subject *subject, const char *mode,
                                          slv_writer *seal, slv_error *err)
{
    SLV_AUTO(request_clear) request r = {0};
    SLV_TRY(ask_for_subject(subject, mode, seal, &r, err));
    return call(client, name, &r, err);
}

slv_status slv_signer_client_start_seal_subject(slv_signer_pending *pending, const char *name,
                                                const slv_seal_subject *subject, const char *mode,
                                                slv_writer *seal, slv_error *err)
{
    SLV_AUTO(request_clear) request r = {0};
    SLV_TRY(ask_for_subject(subject, mode, seal, &r, err));
    return start(pending, name, &r, err);
}
