/* Fills the registry, since a guard lists all of it after each change. */
#include <stdio.h>

#include "base/clock.h"
#include "bench/guard/driver.h"
#include "client/trust_file.h"
#include "evidence/enrolment.h"
#include "evidence/registry.h"

#define BATCH 100 /* as `selvage enrol` puts them */

static slv_status enrol_one(const bench_client *root, const slv_trust *trust, slv_arena *arena,
                            slv_view *record, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &key, err));
    const char *msp_id = slv_identity_msp_id(slv_gateway_identity(root->gateway));
    const slv_enrolment enrolment = {
        .origin = {.genesis = SLV_VIEW_OF(trust->genesis), .msp_id = slv_view_text(msp_id)},
        .public_key = slv_key_public_der(key),
        .role = SLV_ROLE_WITNESS, /* which needs no certificate */
        .expires_s = slv_clock_unix_s() + SLV_DAY_S};
    SLV_TRY(slv_enrolment_sign(&enrolment, root->key, &bytes, err));
    return slv_arena_copy(arena, slv_writer_view(&bytes), record, err);
}

static slv_status put_batch(const bench_client *root, const slv_trust *trust, size_t count,
                            slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    slv_view records[BATCH];
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(enrol_one(root, trust, &arena, &records[i], err));
    }
    const slv_request put = {trust->registry, SLV_REGISTRY_PUT, .args = records,
                             .arg_count = count};
    return slv_gateway_invoke(root->gateway, &put, &outcome, err);
}

slv_status bench_crowd(const bench_client *client, size_t count, char **args, slv_error *err)
{
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_TRY(slv_trust_file_read(args[0], &trust, err));
    for (size_t done = 0; done < count; done += BATCH) {
        SLV_TRY(put_batch(client, &trust, count - done < BATCH ? count - done : BATCH, err));
    }
    (void)puts("{}");
    return SLV_OK;
}
