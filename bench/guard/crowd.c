/* Fills a channel with keys that have sealed, and with junk; and revokes a key there. */
#include <stdio.h>

#include "base/clock.h"
#include "base/secret.h"
#include "bench/guard/driver.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"
#include "evidence/formats/enrolment.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/revocation.h"
#include "fabric/certificate.h"

#define BATCH 100 /* as `selvage enrol` puts them */

typedef struct authority {
    slv_gateway *gateway;
    slv_trust trust;
    slv_key *root;
    slv_record_origin origin;
} authority;

static void authority_clear(authority *a)
{
    slv_key_free(a->root);
    slv_trust_clear(&a->trust);
}

/* `args` are the trust file and the root's key. */
static slv_status authority_open(const bench_client *client, char **args, authority *a,
                                 slv_error *err)
{
    a->gateway = client->gateway;
    SLV_TRY(slv_trust_file_read(args[0], &a->trust, err));
    a->origin = (slv_record_origin){
        .genesis = SLV_VIEW_OF(a->trust.genesis),
        .msp_id = slv_view_text(slv_identity_msp_id(slv_gateway_identity(a->gateway)))};
    return slv_key_file_read(args[1], SLV_EMPTY, &a->root, err);
}

static slv_status put(const authority *a, const slv_view *records, size_t count, slv_error *err)
{
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    const slv_request request = {a->trust.registry, SLV_REGISTRY_PUT, .args = records,
                                 .arg_count = count};
    return slv_gateway_invoke(a->gateway, &request, &outcome, err);
}

typedef struct batch {
    slv_key *keys[BATCH];
    size_t count;
} batch;

static void batch_clear(batch *b)
{
    while (b->count) {
        slv_key_free(b->keys[--b->count]);
    }
}

static slv_status enrol_batch(const authority *a, size_t count, batch *b, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_certificate_clear) slv_certificate user = {0};
    slv_view pem = slv_identity_certificate_pem(slv_gateway_identity(a->gateway));
    SLV_TRY(slv_certificate_parse(pem, &user, err));
    slv_view records[BATCH];
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &b->keys[i], err));
        b->count++;
        const slv_enrolment enrolment = {a->origin,       slv_key_public_der(b->keys[i]),
                                         SLV_ROLE_CLIENT, slv_clock_unix_s() + SLV_DAY_S,
                                         user.subject,    user.issuer,
                                         .version = 1};
        SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
        SLV_TRY(slv_enrolment_sign(&enrolment, a->root, &bytes, err));
        SLV_TRY(slv_arena_copy(&arena, slv_writer_view(&bytes), &records[i], err));
    }
    return count ? put(a, records, count, err) : SLV_OK;
}

/* A batch seals while the next is enrolled, by when every peer has its block. */
slv_status bench_crowd(const bench_client *client, size_t count, char **args, slv_error *err)
{
    SLV_AUTO(authority_clear) authority a = {0};
    SLV_AUTO(batch_clear) batch enrolled = {0};
    SLV_TRY(authority_open(client, args, &a, err));
    for (size_t left = count; left || enrolled.count;) {
        SLV_AUTO(batch_clear) batch ready = enrolled;
        enrolled.count = 0;
        SLV_TRY(enrol_batch(&a, left < BATCH ? left : BATCH, &enrolled, err));
        left -= enrolled.count;
        if (!enrolled.count) {
            slv_sleep_ms(1000);
        }
        SLV_TRY(bench_commit(client->gateway, ready.keys, ready.count, 2 * ready.count, err));
    }
    (void)puts("{}");
    return SLV_OK;
}

/* Each names the root as its signer and is well formed, so only a verification shows it false. */
slv_status bench_junk(const bench_client *client, size_t count, char **args, slv_error *err)
{
    SLV_AUTO(authority_clear) authority a = {0};
    SLV_AUTO(slv_writer_clear) slv_writer model = {0};
    SLV_TRY(authority_open(client, args, &a, err));
    const slv_revocation revocation = {a.origin, slv_key_id(client->key), .from_block = 1};
    SLV_TRY(slv_revocation_sign(&revocation, a.root, &model, err));
    uint8_t *key_id = memmem(model.data, model.len, revocation.key_id.data, SLV_KEY_ID_BYTES);
    for (size_t left = count; left;) {
        SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
        slv_view records[BATCH];
        size_t made = 0;
        for (; made < BATCH && left; made++, left--) {
            SLV_TRY(slv_random(key_id, SLV_KEY_ID_BYTES, err));
            SLV_TRY(slv_arena_copy(&arena, slv_writer_view(&model), &records[made], err));
        }
        SLV_TRY(put(&a, records, made, err));
    }
    (void)puts("{}");
    return SLV_OK;
}

slv_status bench_revoke(const bench_client *client, size_t count, char **args, slv_error *err)
{
    SLV_AUTO(authority_clear) authority a = {0};
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_TRY(authority_open(client, args, &a, err));
    slv_revocation revocation = {a.origin, .key_id = slv_key_id(client->key)};
    SLV_TRY(slv_gateway_height(a.gateway, &revocation.from_block, err));
    SLV_TRY(slv_revocation_sign(&revocation, a.root, &record, err));
    const slv_view signed_record = slv_writer_view(&record);
    SLV_TRY(put(&a, &signed_record, 1, err));
    int64_t committed_ns = slv_clock_steady_ns();
    SLV_TRY(bench_await_refusal(client, count, err));
    (void)printf("{\"delay_ns\": %lld}\n", (long long)(slv_clock_steady_ns() - committed_ns));
    return SLV_OK;
}
