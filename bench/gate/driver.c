/* Plays the Gateway before a gate. Each transaction has a seal and two sealed endorsements, made
 * with key files before the clock starts, and goes in a stream of its own.
 *
 *   JOB FOLDER MODE COUNT GATE    the folder has what bench/gate/report.py has put there
 *
 *   compare   one straight to the orderer and one through the gate, in turn; prints the times
 *   flood     many at once through the gate
 *   revoke    revokes the client key with the number COUNT; prints the time to its first refusal */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "client/peer/gateway.h"
#include "client/peer/link.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"
#include "evidence/formats/envelope_seal.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/revocation.h"
#include "fabric/broadcast.h"
#include "net/grpc/unary.h"

enum {
    PAYLOAD_BYTES = 256,
    IN_FLIGHT = 64,
    SIGNERS = 3, /* the client, and then the endorsers */
    TIMEOUT_MS = 30000,
};

typedef struct stage {
    slv_trust trust;
    slv_seal_mode mode;
    slv_gateway *signers[SIGNERS]; /* the first is also the way to the orderer */
    slv_key *keys[SIGNERS];
    slv_key *root;
    slv_peer_link *gate;

    slv_writer *envelopes;
    size_t count, sent, answered;
    bool done;
    slv_error failure;
} stage;

static void stage_clear(stage *s)
{
    slv_peer_link_free(s->gate);
    for (size_t i = 0; i < SIGNERS; i++) {
        slv_gateway_free(s->signers[i]);
        slv_key_free(s->keys[i]);
    }
    for (size_t i = 0; i < s->count; i++) {
        slv_writer_clear(&s->envelopes[i]);
    }
    free(s->envelopes);
    slv_key_free(s->root);
    slv_trust_clear(&s->trust);
}

static slv_loop *loop_of(const stage *s)
{
    return slv_grpc_channel_loop(slv_gateway_grpc(s->signers[0]));
}

static slv_status stage_init(stage *s, uint64_t client_key, const char *gate, slv_error *err)
{
    SLV_TRY(slv_trust_file_read("trust.yaml", &s->trust, err));
    SLV_TRY(slv_key_file_read("root.key", SLV_EMPTY, &s->root, err));
    for (size_t i = 0; i < SIGNERS; i++) {
        char path[64];
        SLV_AUTO(slv_connection_clear) slv_connection profile = {0};
        (void)snprintf(path, sizeof path, "signer%zu.yaml", i);
        SLV_TRY(slv_connection_read_profile(path, &profile, err));
        SLV_TRY(slv_gateway_open(&profile, &s->signers[i], err));
        (void)snprintf(path, sizeof path, "signer%zu-%" PRIu64 ".key", i, i ? 0 : client_key);
        SLV_TRY(slv_key_file_read(path, SLV_EMPTY, &s->keys[i], err));
    }
    return slv_peer_link_new(loop_of(s), &(slv_connection){.peer = gate}, SLV_EMPTY, &s->gate, err);
}

static slv_status add_seal(const stage *s, size_t signer, const slv_seal_subject *subject,
                           slv_writer *fields, slv_error *err)
{
    const slv_sealing how = {s->keys[signer], s->mode, .signing = SLV_HEDGED};
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_AUTO(slv_writer_clear) slv_writer seal = {0};
    SLV_TRY(slv_envelope_seal_make(subject, &how, &seal, digest, err));
    slv_pb_write_nested(fields, signer ? SLV_FIELD_ENDORSEMENT_SEAL : SLV_FIELD_TRANSACTION_SEAL,
                        &seal);
    return SLV_OK;
}

/* A ChaincodeAction that writes one key of `asset`. */
static void write_action(slv_writer *action, slv_view key, slv_view value)
{
    SLV_AUTO(slv_writer_clear) slv_writer writes = {0};
    slv_pb_write_bytes(&writes, 1, key);
    slv_pb_write_bytes(&writes, 3, value);
    slv_pb_wrap(&writes, 3);
    slv_pb_write_bytes(action, 1, SLV_LITERAL("asset"));
    slv_pb_write_nested(action, 2, &writes);
    slv_pb_wrap(action, 2);
    slv_pb_wrap(action, 1);
}

static slv_status endorse(const stage *s, size_t signer, slv_view response, slv_writer *endorsed,
                          slv_writer *seals, slv_error *err)
{
    const slv_identity *identity = slv_gateway_identity(s->signers[signer]);
    const slv_view endorser = slv_identity_creator(identity);
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    slv_write(&message, response);
    slv_write(&message, endorser);
    SLV_TRY(slv_identity_sign(identity, slv_writer_view(&message), &signature, err));
    slv_writer_truncate(&message, 0);
    slv_pb_write_bytes(&message, 1, endorser);
    slv_pb_write_nested(&message, 2, &signature);
    slv_pb_write_nested(endorsed, 2, &message);
    slv_seal_subject subject;
    SLV_TRY(
        slv_endorsement_subject(response, endorser, SLV_VIEW_OF(s->trust.genesis), &subject, err));
    return add_seal(s, signer, &subject, seals, err);
}

static slv_status write_payload(const stage *s, slv_writer *payload, slv_writer *seals,
                                slv_error *err)
{
    char id[24];
    uint8_t data[PAYLOAD_BYTES];
    memset(data, 'x', sizeof data);
    (void)snprintf(id, sizeof id, "%" PRId64, slv_clock_steady_ns());
    const slv_view args[] = {slv_view_text(id), SLV_LITERAL("buyer"), SLV_VIEW_OF(data)};
    const slv_request request = {"asset", "CreateAsset", args, .arg_count = SLV_COUNT(args)};
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    SLV_AUTO(slv_writer_clear) slv_writer endorsed = {0};
    slv_proposed proposed;
    SLV_TRY(slv_gateway_propose(s->signers[0], &request, &bytes, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&bytes), &proposed, err));
    write_action(&action, args[0], args[2]);
    SLV_TRY(slv_request_write_response(&proposed.body.proposal, &action, &response, err));
    slv_pb_write_nested(&endorsed, 1, &response);
    for (size_t i = 1; i < SIGNERS; i++) {
        SLV_TRY(endorse(s, i, slv_writer_view(&response), &endorsed, seals, err));
    }
    return slv_request_write_payload(&proposed.body.proposal, &endorsed, payload, err);
}

static slv_status write_envelope(const stage *s, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_AUTO(slv_writer_clear) slv_writer seals = {0};
    slv_envelope envelope;
    slv_seal_subject subject;
    SLV_TRY(write_payload(s, &payload, &seals, err));
    SLV_TRY(slv_identity_sign(slv_gateway_identity(s->signers[0]), slv_writer_view(&payload),
                              &signature, err));
    slv_pb_write_nested(out, 1, &payload);
    slv_pb_write_nested(out, 2, &signature);
    SLV_TRY(slv_envelope_parse(slv_writer_view(out), &envelope, err));
    SLV_TRY(slv_transaction_subject(&envelope, SLV_VIEW_OF(s->trust.genesis), &subject, err));
    SLV_TRY(add_seal(s, 0, &subject, &seals, err));
    slv_write(out, slv_writer_view(&seals));
    return slv_writer_check(out, err);
}

static slv_status prepare(stage *s, size_t count, slv_error *err)
{
    if (!(s->envelopes = calloc(count, sizeof *s->envelopes))) {
        return slv_fail_memory(err);
    }
    s->count = count;
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(write_envelope(s, &s->envelopes[i], err));
    }
    return SLV_OK;
}

static void on_reply(const slv_grpc_result *result, slv_view reply, void *user)
{
    stage *s = user;
    uint64_t status;
    slv_view text;
    if (slv_grpc_result_check(result, &s->failure) == SLV_OK &&
        SLV_PB_PARSE(reply, "BroadcastResponse", &s->failure, SLV_PB_NUMBER(1, "status", &status),
                     SLV_PB_BYTES(2, "info", &text)) == SLV_OK &&
        status != SLV_FABRIC_SUCCESS) {
        slv_error_set(&s->failure, SLV_E_REJECTED, SLV_NO_HINT, "%.*s", SLV_SHOW(text));
    }
    s->answered++;
    s->done = true;
}

/* Sends the next `count`, and returns once each is taken. */
static slv_status broadcast(stage *s, slv_grpc_channel *to, size_t count, slv_error *err)
{
    for (const size_t end = s->sent + count; s->answered < end && s->failure.status == SLV_OK;) {
        while (s->sent < end && s->sent - s->answered < IN_FLIGHT) {
            const slv_grpc_request request = {SLV_BROADCAST_PATH,
                                              slv_writer_view(&s->envelopes[s->sent++ % s->count]),
                                              .timeout_ms = TIMEOUT_MS};
            SLV_TRY(slv_grpc_unary(to, &request, on_reply, s, NULL, err));
        }
        s->done = false;
        SLV_TRY(slv_loop_run_until(loop_of(s), &s->done, err));
    }
    *err = s->failure;
    return s->failure.status;
}

/* A line for each pair. Each side goes first in every other one. */
static slv_status compare(stage *s, size_t pairs, slv_error *err)
{
    slv_grpc_channel *sides[] = {slv_gateway_grpc(s->signers[0]), s->gate->channel};
    SLV_TRY(prepare(s, 2 * pairs, err));
    for (size_t i = 0; i < pairs; i++) {
        int64_t took_ns[2];
        for (size_t turn = i; turn < i + 2; turn++) {
            const int64_t began_ns = slv_clock_steady_ns();
            SLV_TRY(broadcast(s, sides[turn % 2], 1, err));
            took_ns[turn % 2] = slv_clock_steady_ns() - began_ns;
        }
        (void)printf("%" PRId64 " %" PRId64 "\n", took_ns[0], took_ns[1]);
    }
    return SLV_OK;
}

static slv_status time_revocation(stage *s, slv_error *err)
{
    const slv_revocation revocation = {
        {.genesis = SLV_VIEW_OF(s->trust.genesis), .msp_id = SLV_LITERAL("Org1MSP")},
        slv_key_id(s->keys[0]),
        .from_block = UINT32_MAX};
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(prepare(s, 1, err));
    SLV_TRY(broadcast(s, s->gate->channel, 1, err));
    SLV_TRY(slv_revocation_sign(&revocation, s->root, &record, err));
    const slv_view argument = slv_writer_view(&record);
    const slv_request put = {s->trust.registry, SLV_REGISTRY_PUT, &argument, .arg_count = 1};
    SLV_TRY(slv_gateway_order_unendorsed(s->signers[0], &put, &outcome, err));

    const int64_t began_ns = slv_clock_steady_ns();
    while (broadcast(s, s->gate->channel, 1, err) == SLV_OK) {
        if (slv_clock_steady_ns() - began_ns > TIMEOUT_MS * SLV_NS_PER_MS) {
            return slv_fail(err, SLV_E_TIMEOUT, SLV_NO_HINT, "the gate takes a revoked key");
        }
    }
    (void)printf("%" PRId64 "\n", slv_clock_steady_ns() - began_ns);
    return strstr(err->message, "code=revoked_key") ? SLV_OK : SLV_E_REJECTED;
}

static slv_status run(int argc, char **argv, slv_error *err)
{
    if (argc != 6 || chdir(argv[2]) != 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "this program is for `make bench-gate`");
    }
    const bool revokes = strcmp(argv[1], "revoke") == 0;
    SLV_AUTO(stage_clear) stage s = {0};
    uint64_t count;
    SLV_TRY(slv_seal_mode_parse(slv_view_text(argv[3]), &s.mode, err));
    SLV_TRY(slv_u64_parse(slv_view_text(argv[4]), &count, err));
    SLV_TRY(stage_init(&s, revokes ? count : 0, argv[5], err));
    if (revokes) {
        return time_revocation(&s, err);
    }
    if (strcmp(argv[1], "compare") == 0) {
        return compare(&s, count, err);
    }
    SLV_TRY(prepare(&s, count, err));
    return broadcast(&s, s.gate->channel, count, err);
}

int main(int argc, char **argv)
{
    slv_error err;
    if (run(argc, argv, &err) != SLV_OK) {
        (void)fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
