/* What the proxy parses: its configuration, an envelope that it is to seal, Discovery's answer, and
 * a guard's refusal. */
#include "evidence/formats/envelope_seal.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "service/service.h"
#include "services/proxy/config.h"
#include "services/proxy/endorsing/plan.h"
#include "services/proxy/methods/guard_refusal.h"
#include "services/proxy/sealing/envelope.h"

static void configuration(slv_view bytes)
{
    SLV_AUTO(slv_proxy_config_clear) slv_proxy_config config = {0};
    if (!TAKES(slv_proxy_config_parse(bytes, "folder/proxy.yaml", &config, ERR))) {
        return;
    }
    REQUIRE(config.listener_count >= 1 && config.listener_count <= SLV_SERVICE_LISTENERS_MAX);
    REQUIRE(config.channel_count >= 1 && config.channel_count <= SLV_PROXY_CHANNELS_MAX);
    for (size_t i = 0; i < config.listener_count; i++) {
        const slv_proxy_listener_config *listener = &config.listeners[i];
        REQUIRE(slv_address_is_loopback(&listener->address) ||
                (listener->token_file && listener->tls.cert && listener->tls.key));
    }
    fuzz_reach("configuration");
}

/* A seal that is added reads back, and leaves what the creator signed as it was. */
static void check_room_for_seal(slv_view bytes, const slv_envelope *before)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    slv_seal seal = {.kind = SLV_TRANSACTION_SEAL,
                     .mode = SLV_SEAL_ROLLUP,
                     .key_id = SLV_LITERAL(SIXTEEN_BYTES)};
    slv_write_seal_message(&message, &seal);
    seal.covered = slv_writer_view(&message);
    slv_write(&sealed, bytes);
    slv_write_envelope_seal(&sealed, &seal);

    slv_envelope after;
    slv_seal found;
    MUST(slv_envelope_parse(slv_writer_view(&sealed), &after, ERR));
    MUST(slv_transaction_seal_read(&after, &found, ERR));
    REQUIRE(found.present && slv_view_equal(found.covered, seal.covered));
    REQUIRE(slv_view_equal(after.payload, before->payload) &&
            slv_view_equal(after.signature, before->signature));
    slv_submitted again;
    slv_proxy_refusal refusal;
    REQUIRE(slv_proxy_envelope_read(slv_writer_view(&sealed), &again, &refusal) != SLV_OK &&
            refusal.cause == SLV_PROXY_ALREADY_SEALED);
}

static void envelope(slv_view bytes)
{
    slv_submitted read;
    slv_proxy_refusal refusal;
    if (slv_proxy_envelope_read(bytes, &read, &refusal) != SLV_OK) {
        SLV_AUTO(slv_writer_clear) slv_writer text = {0};
        slv_write_proxy_refusal(&text, &refusal);
        REQUIRE(*refusal.why.message && fuzz_is_harmless(slv_writer_view(&text)));
        fuzz_reach(slv_proxy_cause_describe(refusal.cause).code);
        return;
    }
    check_room_for_seal(bytes, &read.envelope);
    if (!slv_proxy_envelope_is_posting(&read, &(slv_trust){.registry = "registry"})) {
        fuzz_reach(read.is_call ? "call" : "update");
        return;
    }
    REQUIRE(slv_view_is(read.envelope.header.chaincode, "registry"));
    for (slv_rwset rwset; slv_rwsets_next(&read.effects.namespaces, &rwset);) {
        REQUIRE(!slv_rwset_changes_state(&rwset) || slv_view_is(rwset.name, "registry"));
    }
    fuzz_reach("posting");
}

/* Whether two messages differ in no field but this one. */
static bool same_but(slv_view one, slv_view other, uint32_t number)
{
    SLV_AUTO(slv_writer_clear) slv_writer first = {0};
    SLV_AUTO(slv_writer_clear) slv_writer second = {0};
    MUST(slv_pb_replace(one, number, SLV_EMPTY, &first, ERR));
    MUST(slv_pb_replace(other, number, SLV_EMPTY, &second, ERR));
    return slv_view_equal(slv_writer_view(&first), slv_writer_view(&second));
}

static void answer(slv_view bytes)
{
    const slv_grpc_result result = {SLV_GRPC_ABORTED, SLV_LITERAL("failed"), .details = bytes};
    SLV_AUTO(slv_proxy_explained_clear) slv_proxy_explained explained = {0};
    if (slv_proxy_explain_result(&result, &explained)) {
        REQUIRE(explained.result.code == result.code &&
                slv_view_starts_with(explained.result.message, result.message));
        REQUIRE(same_but(bytes, explained.result.details, 2));
        fuzz_reach("status");
    }
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    if (slv_proxy_explain_response(bytes, &response)) {
        REQUIRE(response.len > bytes.len && same_but(bytes, slv_writer_view(&response), 4));
        fuzz_reach("response");
    }
}

/* Whatever Discovery says, a choice has no peer that failed, and failures come to an end. */
static void discovered(slv_view bytes)
{
    SLV_AUTO(slv_plan_clear) slv_plan plan = {0};
    if (!TAKES(slv_plan_read(&plan, bytes, ERR))) {
        return;
    }
    for (size_t round = 0; slv_plan_choose(&plan, SLV_EMPTY); round++) {
        REQUIRE(round < plan.found.peer_count);
        for (size_t i = 0; i < plan.found.peer_count; i++) {
            if (plan.peers[i].is_chosen) {
                REQUIRE(plan.peers[i].progress == SLV_PEER_IDLE);
                plan.peers[i].progress = SLV_PEER_FAILED;
            }
        }
        fuzz_reach("layout");
    }
}

static const fuzz_step steps[] = {
    {'c', configuration}, {'e', envelope}, {'a', answer}, {'d', discovered}, {0}};

#define A_GROUP FIELD(1, "G") FIELD(2, FIELD(1, FIELD(3, FIELD(1, "Org1MSP") FIELD(2, "pem"))))

#define GUARD_SAYS "selvage guard refused (code=missing_seal, retry=no): no seal"
#define A_WRITE    CREATOR("user") ASSET_CALL("1") ASSET_WRITE

static const fuzz_seed seeds[] = {
    SEED("configuration",
         STEP("c") "version: 1\nlisteners:\n  - listen: localhost:1\n    peer: [a:2, 'unix:s']\n"
                   "  - {listen: ':3', token_file: t, tls_cert: c, tls_key: k, tls_client_ca: a,\n"
                   "     orderer: {address: 'o:4', tls_ca: a, tls_server_name: o,\n"
                   "               tls_client_cert: c, tls_client_key: k}}\n"
                   "channels: {trust: trust.yaml, profile: ../user.yaml}\n"
                   "signers:\n  - {url: 'https://s', token_file: t, tls_ca: a}\n"
                   "mode: auto\nstate: keys.db\noperations: localhost:5\n"
                   "signer_timeout: 2s\nrequest_timeout: 1m\n"),
    SEED("call", STEP("e") A_WRITE),
    SEED("already_sealed", STEP("e") A_WRITE FIELD(1002, "seal")),
    SEED("malformed_request",
         STEP("e") CREATOR("user") ASSET_CALL("1") ENVELOPE(WRITES("a$b", PUT_STATE))),
    SEED("posting",
         STEP("e") CREATOR("user") CALL("1", "registry", FIELD(1, "put") FIELD(1, "record"))
             ENVELOPE(WRITES("registry", PUT_STATE))),
    SEED("update", STEP("e") CREATOR("user") ASSET_CALL("1") KEEP(H, NUMBER(1, "2") FIELD(4, "lab"))
                       FIELD(1, HEADER FIELD(2, FIELD(1, FIELD(1, "lab")))) FIELD(2, "signature")),
    SEED("layout",
         STEP("d") FIELD(1, FIELD(3, FIELD(1, FIELD(2, A_GROUP) FIELD(
                                                  3, FIELD(1, FIELD(1, "G") NUMBER(2, "1"))))))),
    SEED("status",
         STEP("a") NUMBER(1, "10") FIELD(2, "failed") FIELD(3, FIELD(2, FIELD(3, GUARD_SAYS)))),
    SEED("response", STEP("a") FIELD(4, NUMBER(1, "500") FIELD(2, GUARD_SAYS)) FIELD(5, "payload")),
    {0},
};

const fuzz_target fuzz_proxy = {.name = "proxy", .steps = steps, .seeds = seeds};
