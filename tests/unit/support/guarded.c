#include "support/guarded.h"

#include <selvage/seal.h>

#include "base/clock.h"
#include "evidence/formats/revocation.h"
#include "support/keys.h"

#define MSP_ID "Org1MSP"

guarded world;

int guarded_clear(__attribute__((unused)) void **state)
{
    slv_keyring_free(world.keyring);
    slv_key_free(world.root);
    slv_key_free(world.issuer);
    slv_key_free(world.key);
    world = (guarded){0};
    return 0;
}

static slv_status look_up(void *context, size_t channel, slv_view key_id, slv_key_lookup *keys,
                          slv_error *err)
{
    (void)context, (void)channel, (void)key_id, (void)err;
    *keys = (slv_key_lookup){.status = world.view, .keyring = world.keyring};
    return SLV_OK;
}

int guarded_reset(void **state)
{
    guarded_clear(state);
    world = (guarded){
        .root = test_key_generate(SLV_ML_DSA_44),
        .issuer = test_key_generate(SLV_ML_DSA_44),
        .key = test_key_generate(SLV_ML_DSA_44),
        .user = forge_make_client(MSP_ID, "user"),
        .rule = {"asset", {0, SLV_NO_LAST_BLOCK}, .algorithms = SLV_POST_QUANTUM_ALGORITHMS},
        .trust = {.channel = FORGE_CHANNEL,
                  .roots = world.roots,
                  .root_count = 1,
                  .rules = &world.rule,
                  .rule_count = 1},
        .view = {.height = 10},
        .config = {.chaincode = "asset",
                   .mode = SLV_GUARD_ENFORCE,
                   .listen.package_id = "outer:1",
                   .upstream.package_id = "inner:1",
                   .max_seal_age_ms = 60000,
                   .max_view_age_ms = 10000,
                   .channel_count = 1},
        .policy = {&world.config, &world.trust, look_up, NULL},
    };
    world.roots[0] = (slv_root){MSP_ID, world.root, {0, SLV_NO_LAST_BLOCK}};
    assert_ok(slv_keyring_new(&world.trust, &world.keyring, &test_error));
    return 0;
}

static slv_record_origin origin(void)
{
    return (slv_record_origin){.genesis = SLV_VIEW_OF(world.trust.genesis),
                               .msp_id = SLV_LITERAL(MSP_ID)};
}

slv_view guarded_enrolment(const slv_key *key, slv_role role, const slv_key *signer)
{
    slv_view name = role == SLV_ROLE_CLIENT ? world.user.name : SLV_EMPTY;
    const slv_enrolment fields = {
        origin(), slv_key_public_der(key), role, FORGE_NOW_S + SLV_DAY_S, name, name, .version = 1};
    slv_writer out = {0};
    assert_ok(slv_enrolment_sign(&fields, signer, &out, &test_error));
    return forge_keep(&out);
}

slv_view guarded_revocation(const slv_key *key, uint64_t from_block, const slv_key *signer)
{
    const slv_revocation fields = {origin(), slv_key_id(key), from_block, SLV_EMPTY};
    slv_writer out = {0};
    assert_ok(slv_revocation_sign(&fields, signer, &out, &test_error));
    return forge_keep(&out);
}

void guarded_accept(slv_view record)
{
    assert_ok(slv_keyring_add(world.keyring, record, 1, true, &test_error));
}

slv_arrival guarded_arrival(guarded_call call)
{
    const slv_request_transient transient = {SLV_LITERAL("price"), slv_view_text(call.transient)};
    const slv_request request = {.chaincode = "asset",
                                 .function = "Buy",
                                 .transient = &transient,
                                 .transient_count = call.transient != NULL};
    slv_origin when;
    slv_writer out = {0};
    assert_ok(slv_origin_now(SLV_OR(call.channel, FORGE_CHANNEL),
                             SLV_OR(call.client, &world.user)->creator, &when, &test_error));
    when.unix_ns = SLV_OR(call.time_s, FORGE_NOW_S) * 1000000000;
    assert_ok(slv_request_propose(&request, &when, &out, &test_error));
    slv_view proposed = forge_keep(&out);
    if (call.key) {
        assert_ok(slv_seal_proposal(call.key, proposed, SLV_HEDGED, &out, &test_error));
        proposed = forge_keep(&out);
    }
    slv_arrival arrival = {.channel = slv_view_text(when.channel),
                           .unix_s = FORGE_NOW_S,
                           .steady_ms = GUARDED_STEADY_MS};
    assert_ok(SLV_PB_PARSE(proposed, "", &test_error, SLV_PB_BYTES(1, "tx_id", &arrival.tx_id),
                           SLV_PB_BYTES(2, "proposal", &arrival.signed_proposal)));
    return arrival;
}
