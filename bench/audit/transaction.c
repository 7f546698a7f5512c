#include "bench/audit/transaction.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/secret.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/seal.h"
#include "fabric/request.h"
#include "fabric/transaction.h"

#define PAYLOAD_BYTES 256
#define STATUS_OK     200

static const uint8_t ecdsa_filler[71] = {0};

/* A call of a chaincode, and the one key that it reads and then writes, if any. */
typedef struct call {
    const bench_user *client;
    slv_request request;
    slv_seal_mode mode;
    slv_view key;
    slv_view value;
} call;

/* Adds field `number` to `out`: a message of two byte strings, either of which may be empty. */
static void write_pair(slv_writer *out, uint32_t number, slv_view first, slv_view second)
{
    SLV_AUTO(slv_writer_clear) slv_writer pair = {0};
    slv_pb_write_bytes(&pair, 1, first);
    slv_pb_write_bytes(&pair, 2, second);
    slv_pb_write_nested(out, number, &pair);
}

/* The same, where the second is a message whose failure must not be lost. */
static void write_around(slv_writer *out, uint32_t number, slv_view first, const slv_writer *second)
{
    out->failed |= second->failed;
    write_pair(out, number, first, slv_writer_view(second));
}

/* TxReadWriteSet. A peer reads the chaincode's definition in every transaction. */
static void write_results(slv_writer *out, const call *c)
{
    SLV_AUTO(slv_writer_clear) slv_writer definition = {0};
    write_pair(&definition, 1, SLV_LITERAL("namespaces/fields/" BENCH_CHAINCODE "/Sequence"),
               SLV_LITERAL("\x08\x01"));
    write_around(out, 2, SLV_LITERAL("_lifecycle"), &definition);
    if (c->key.len) {
        SLV_AUTO(slv_writer_clear) slv_writer write = {0};
        SLV_AUTO(slv_writer_clear) slv_writer keys = {0};
        slv_pb_write_bytes(&write, 1, c->key);
        slv_pb_write_bytes(&write, 3, c->value);
        write_pair(&keys, 1, c->key, SLV_EMPTY);
        slv_pb_write_nested(&keys, 3, &write);
        write_around(out, 2, slv_view_text(c->request.chaincode), &keys);
    }
}

static void write_chaincode_action(slv_writer *out, const call *c)
{
    SLV_AUTO(slv_writer_clear) slv_writer results = {0};
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    write_results(&results, c);
    slv_pb_write_number(&response, 1, STATUS_OK);
    slv_pb_write_nested(out, 1, &results);
    slv_pb_write_nested(out, 3, &response);
    write_pair(out, 4, SLV_EMPTY, slv_view_text(c->request.chaincode));
}

/* ChaincodeActionPayload. */
static slv_status write_endorsed(slv_writer *out, const bench_consortium *consortium, const call *c,
                                 const slv_header *header, const slv_writer *input, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer asked = {0};
    slv_pb_write_nested(&asked, 1, input);
    const slv_transaction proposal = {.proposal_bytes = slv_writer_view(&asked)};
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_transaction_hash_proposal(header, &proposal, hash, err));

    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    SLV_AUTO(slv_writer_clear) slv_writer endorsed = {0};
    write_chaincode_action(&action, c);
    write_around(&endorsed, 1, SLV_VIEW_OF(hash), &action);
    for (size_t org = 0; org < SLV_CHANNEL_MEMBERS; org++) {
        write_pair(&endorsed, 2, slv_identity_creator(consortium->peers[org]),
                   SLV_VIEW_OF(ecdsa_filler));
    }
    slv_pb_write_nested(out, 1, &asked);
    slv_pb_write_nested(out, 2, &endorsed);
    return SLV_OK;
}

/* Not slv_seal_apply: in roll-up mode that also signs for the guard, which no block shows. */
static slv_status add_seal(slv_writer *input, const call *c, const slv_header *header,
                           uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer seal = {0};
    slv_write_seal_message(&seal,
                           &(slv_seal){.mode = c->mode, .key_id = slv_key_id(c->client->key)});
    slv_pb_write_nested(input, SLV_FIELD_SEAL, &seal);
    SLV_TRY(slv_seal_digest(header, slv_writer_view(input), digest, err));
    if (c->mode == SLV_SEAL_INLINE) {
        SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
        SLV_TRY(slv_key_sign(c->client->key, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES),
                             SLV_SEAL_CONTEXT, SLV_DETERMINISTIC, &signature, err));
        slv_pb_write_nested(input, SLV_FIELD_SIGNATURE, &signature);
    }
    return SLV_OK;
}

static slv_status write_call(const bench_consortium *consortium, const call *c,
                             slv_writer *envelope, uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                             slv_error *err)
{
    slv_origin origin;
    slv_proposed proposed;
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    SLV_TRY(
        slv_origin_now(SLV_CHANNEL_NAME, slv_identity_creator(c->client->identity), &origin, err));
    SLV_TRY(slv_request_propose(&c->request, &origin, &bytes, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&bytes), &proposed, err));
    const slv_proposal *proposal = &proposed.body.proposal;

    SLV_AUTO(slv_writer_clear) slv_writer input = {0};
    slv_write(&input, proposal->payload.input);
    if (c->mode != BENCH_UNSEALED) {
        SLV_TRY(add_seal(&input, c, &proposal->header, digest, err));
    }
    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    SLV_AUTO(slv_writer_clear) slv_writer transaction = {0};
    SLV_TRY(write_endorsed(&action, consortium, c, &proposal->header, &input, err));
    write_around(&transaction, 1, proposal->header.signature_header, &action);
    write_around(envelope, 1, proposal->header_bytes, &transaction);
    slv_pb_write_bytes(envelope, 2, SLV_VIEW_OF(ecdsa_filler));
    return slv_writer_check(envelope, err);
}

slv_status bench_write_asset(const bench_consortium *consortium, uint64_t number,
                             slv_seal_mode mode, slv_writer *envelope,
                             uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    char id[32];
    uint8_t payload[PAYLOAD_BYTES];
    (void)snprintf(id, sizeof id, "asset-%010" PRIu64, number);
    SLV_TRY(slv_random(payload, sizeof payload, err));
    const slv_view args[] = {slv_view_text(id), SLV_VIEW_OF(payload)};
    const call create = {
        .client = &consortium->clients[number % BENCH_CLIENTS],
        .request = {BENCH_CHAINCODE, "CreateAsset", .args = args, .arg_count = SLV_COUNT(args)},
        .mode = mode,
        .key = args[0],
        .value = args[1],
    };
    return write_call(consortium, &create, envelope, digest, err);
}

slv_status bench_write_posting(const bench_consortium *consortium, slv_view record,
                               slv_writer *envelope, slv_error *err)
{
    const call put = {
        .client = &consortium->clients[0],
        .request = {SLV_REGISTRY_DEFAULT_NAME, SLV_REGISTRY_PUT, .args = &record, .arg_count = 1},
        .mode = BENCH_UNSEALED,
    };
    return write_call(consortium, &put, envelope, NULL, err);
}
