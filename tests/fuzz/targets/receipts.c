/* Receipts and checkpoints, and the Merkle paths in them. */
#include "evidence/formats/checkpoint.h"
#include "evidence/rules/receipt_check.h"
#include "evidence/rules/witness.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "tools/inspect/file.h"

static void inspect(slv_view bytes)
{
    const slv_described_channel channel = {.registry = "selvage-registry"};
    slv_described_file file = {0};
    if (TAKES(slv_describe_file(fuzz_file(bytes), &channel, &file, ERR))) {
        fuzz_show(file.content);
        fuzz_reach(file.kind);
    }
}

static bool proves(slv_view bytes, const slv_trust *trust, slv_receipt *receipt)
{
    SLV_AUTO(slv_proven_clear) slv_proven proven = {0};
    if (!TAKES(slv_receipt_parse(bytes, receipt, ERR)) ||
        !TAKES(slv_receipt_verify(receipt, trust, &proven, ERR))) {
        return false;
    }
    REQUIRE(slv_algorithm_is_post_quantum(slv_key_algorithm(proven.verdict.key)));
    REQUIRE(receipt->block < receipt->signed_statement.statement.height);
    return true;
}

static void check_receipt(slv_view bytes, const slv_trust *trust)
{
    slv_receipt receipt, other;
    if (!proves(bytes, trust, &receipt)) {
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    slv_write_receipt(&again, &receipt);
    MUST(slv_receipt_parse(slv_writer_view(&again), &other, ERR));
    REQUIRE(slv_view_equal(other.envelope, receipt.envelope) && other.block == receipt.block &&
            other.index == receipt.index && other.record_count == receipt.record_count);

    const slv_view parts[] = {receipt.envelope, receipt.signed_statement.record.bytes,
                              receipt.records[0].record};
    slv_view part = parts[receipt.signed_statement.record.signature.data[0] % SLV_COUNT(parts)];
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(bytes, part);
    REQUIRE(!proves(fuzz_view(changed), trust, &other));
    fuzz_reach(receipt.version == 2 ? "proven in version 2" : "proven");
}

static bool testifies(slv_view bytes, const slv_trust *trust, slv_checkpoint *checkpoint)
{
    return TAKES(slv_checkpoint_parse(bytes, checkpoint, ERR)) &&
           TAKES(slv_signed_statement_verify(&checkpoint->signed_statement, trust, NULL, ERR));
}

static void check_checkpoint(slv_view bytes, const slv_trust *trust)
{
    slv_checkpoint checkpoint, other;
    if (!testifies(bytes, trust, &checkpoint)) {
        return;
    }
    slv_view part = checkpoint.signed_statement.record.bytes;
    slv_noted_revocation noted;
    for (slv_view item; slv_pb_list_next(&checkpoint.revocations, &item);) {
        part = TAKES(slv_noted_revocation_parse(item, &noted, ERR)) ? item : part;
    }
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(bytes, part);
    REQUIRE(!testifies(fuzz_view(changed), trust, &other));
    fuzz_reach("witnessed");
}

static void document(slv_view bytes)
{
    check_receipt(bytes, cast_trust());
    check_checkpoint(bytes, cast_trust());
}

static void recorded_document(slv_view bytes)
{
    check_receipt(bytes, cast_recorded_trust());
    check_checkpoint(bytes, cast_recorded_trust());
}

/* Each byte is a leaf, and the first also chooses the one to prove. */
static void tree(slv_view bytes)
{
    slv_view leaves = slv_view_head(bytes, 70);
    if (!leaves.len) {
        return;
    }
    const uint8_t *wanted = &leaves.data[leaves.data[0] % leaves.len];
    slv_merkle built = {0};
    slv_merkle_node root;
    slv_merkle_path path;
    MUST(slv_merkle_add_all(&built, leaves, 1, wanted, ERR));
    MUST(slv_merkle_root(&built, &root, &path, ERR));
    for (size_t index = path.index; index <= path.index + 1; index++) {
        bool good =
            TAKES(slv_merkle_check(SLV_VIEW(wanted, 1), index, leaves.len,
                                   SLV_MERKLE_PATH_VIEW(&path), SLV_VIEW_OF(root.bytes), ERR));
        REQUIRE(good ? leaves.data[index] == *wanted : index != path.index);
    }
    slv_view siblings = SLV_MERKLE_PATH_VIEW(&path);
    slv_view top = SLV_VIEW_OF(root.bytes);
    const uint8_t other = (uint8_t)(*wanted + 1);
    REQUIRE(
        !TAKES(slv_merkle_check(SLV_VIEW(&other, 1), path.index, leaves.len, siblings, top, ERR)));
    if (siblings.len) {
        SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(siblings, siblings);
        REQUIRE(!TAKES(slv_merkle_check(SLV_VIEW(wanted, 1), path.index, leaves.len,
                                        fuzz_view(changed), top, ERR)));
    }
    fuzz_reach("path");
}

static const fuzz_step steps[] = {
    {'d', document}, {'r', recorded_document}, {'i', inspect}, {'t', tree}, {0},
};

#define U64(low_byte) "\0\0\0\0\0\0\0" low_byte
#define NEVER         "18446744073709551615"
/* Of the record whose body is B, in block 1 and never revoked. */
#define STANDING LEAF(SHA_384(USE(B)) U64("\x01") REPEAT(8, "\xff"))
#define VOUCHED(record, inclusion)                                                                 \
    FIELD(8, FIELD(1, record) NUMBER(2, "1") NUMBER(3, NEVER) FIELD(4, inclusion))

/* Its one transaction is E, in block 2, and its revocations are V. */
#define SIGNED_STATEMENT(version, standings, root, chain)                                          \
    NUMBER(1, version)                                                                             \
    FIELD(2,                                                                                       \
          RECORD("65", "checkpoint", WITNESS,                                                      \
                 NUMBER(4, "5") FIELD(5, THIRTY_TWO_BYTES) NUMBER(6, CAST_NOW) NUMBER(7, "1")      \
                     FIELD(8, LEAF(SHA_384(USE(E)) U64("\x02") U64("\x01"))) NUMBER(9, standings)  \
                         FIELD(10, root) FIELD(11, SHA_384(USE(V))) FIELD(12, KEY_ID(ROOT))))      \
    chain
#define BY_ROOT   FIELD(3, ENROLMENT(ROOT, AS_WITNESS))
#define BY_ISSUER FIELD(3, ENROLMENT(ROOT, AS_ISSUER)) FIELD(3, ENROLMENT(ISSUER, AS_WITNESS))

#define SEALED_WRITE(seal)                                                                         \
    CREATOR("user")                                                                                \
    ASSET_CALL("nonce")                                                                            \
    seal KEEP(E, ASSET_WRITE) KEEP(K, ENROLMENT(ROOT, AS_CLIENT(CLIENT))) KEEP(L, STANDING)
#define RECEIPT(version, standings, root)                                                          \
    "selvage receipt\n" SIGNED_STATEMENT(version, standings, root, BY_ROOT) FIELD(4, USE(E))       \
        NUMBER(5, "2")
#define INLINE_RECEIPT                                                                             \
    SEALED_WRITE(SEAL_INLINE(CLIENT)) RECEIPT("1", "1", USE(L)) VOUCHED(USE(K), "")
#define ROLLUP_RECEIPT                                                                             \
    SEALED_WRITE(SEAL_FOR_ROLLUP)                                                                  \
    KEEP(O, ROLLUP("1", ""))                                                                       \
    KEEP(M, STANDING)                                                                              \
    RECEIPT("1", "2", NODE(USE(L), USE(M)))                                                        \
    VOUCHED(USE(K), FIELD(2, USE(M))) VOUCHED(USE(O), NUMBER(1, "1") FIELD(2, USE(L))) FIELD(9, "")
#define THREE_VOUCHED                                                                              \
    VOUCHED(USE(K), FIELD(2, USE(M) USE(W)))                                                       \
    VOUCHED(USE(Q), NUMBER(1, "1") FIELD(2, USE(L) USE(W)))                                        \
    VOUCHED(USE(O), NUMBER(1, "2") FIELD(2, NODE(USE(L), USE(M))))
#define SUCCESSORS_RECEIPT                                                                         \
    SEALED_WRITE(SEAL_FOR_ROLLUP)                                                                  \
    KEEP(Q, ENROLMENT(ROOT, AS_CLIENT(KEY_65)))                                                    \
    KEEP(M, STANDING)                                                                              \
    KEEP(O, SUCCESSORS_ROLLUP(KEY_65))                                                             \
    KEEP(W, STANDING)                                                                              \
    RECEIPT("2", "3", NODE(NODE(USE(L), USE(M)), USE(W)))                                          \
    THREE_VOUCHED FIELD(9, "")
#define STANDING_2 LEAF(SHA_384(U64("\x02") USE(B)) U64("\x01") REPEAT(8, "\xff"))
#define ENDORSED_RECEIPT                                                                           \
    CREATOR("user")                                                                                \
    DEAL("nonce")                                                                                  \
    ENDORSED_BY(SIGNED_LATER, ISSUER, "peer")                                                      \
    KEEP(O, ROLLUP_BY(ISSUER, "1", ""))                                                            \
    KEEP(W, STANDING)                                                                              \
    KEEP(E, SEALED_CALL(SIGNED_NOW, CLIENT))                                                       \
    KEEP(K, ENROLMENT_2(ROOT, AS_CLIENT(CLIENT)))                                                  \
    KEEP(L, STANDING_2)                                                                            \
    KEEP(Q, ENROLMENT_2(ROOT, AS_ENDORSER(ISSUER, "peer")))                                        \
    KEEP(M, STANDING_2)                                                                            \
    RECEIPT("2", "3", NODE(NODE(USE(L), USE(M)), USE(W))) THREE_VOUCHED FIELD(10, "")
#define CHECKPOINT                                                                                 \
    KEEP(V, FIELD(1, FIELD(1, SHA_384("")) NUMBER(2, "3") FIELD(3, "Org1MSP")                      \
                         FIELD(4, KEY_ID(CLIENT)) NUMBER(5, "2")))                                 \
    "selvage checkpoint\n" SIGNED_STATEMENT("1", "1", SHA_384(""), BY_ISSUER) FIELD(4, USE(V))

static const fuzz_seed seeds[] = {
    SEED("proven", STEP("d") INLINE_RECEIPT),
    SEED("proven", STEP("d") ROLLUP_RECEIPT),
    SEED("proven in version 2", STEP("d") SUCCESSORS_RECEIPT),
    SEED("proven in version 2", STEP("d") ENDORSED_RECEIPT),
    SEED("receipt", STEP("i") ENDORSED_RECEIPT),
    SEED("receipt", STEP("i") SUCCESSORS_RECEIPT),
    SEED("witnessed", STEP("d") CHECKPOINT),
    SEED("receipt", STEP("i") ROLLUP_RECEIPT),
    SEED("checkpoint", STEP("i") CHECKPOINT),
    SEED("record", STEP("i") REVOCATION(ROOT, CLIENT, "1")),
    SEED("request", STEP("i") "{\"selvage_request\":1,\"items\":[{\"draft\":\"" BASE64(
                        DRAFT("1", ROOT, AS_ISSUER)) "\"}]}"),
    SEED("proposal", STEP("i") CREATOR("user") ASSET_CALL("nonce") PROPOSED("")),
    SEED("envelope", STEP("i") CREATOR("user") ASSET_CALL("nonce") ASSET_WRITE),
    SEED("path", STEP("t") SIXTEEN_BYTES "xyz"),
    {0},
};

static void offer_recorded(const char *name, const char *reaches, fuzz_seed_visitor *visit)
{
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_AUTO(slv_writer_clear) slv_writer stencil = {0};
    cast_read_recorded(name, &file);
    size_t first_line = strcspn(slv_writer_text(&file), "\n") + 1;
    slv_write_text(&stencil, STEP("r"));
    slv_write(&stencil, slv_view_head(slv_writer_view(&file), first_line));
    stencil_write_protobuf(&stencil, slv_view_skip(slv_writer_view(&file), first_line));
    visit(&(fuzz_seed){reaches, slv_writer_view(&stencil)});
}

static void recorded_seeds(fuzz_seed_visitor *visit)
{
    offer_recorded("rollup.receipt", "proven", visit);
    offer_recorded("checkpoint", "witnessed", visit);
}

const fuzz_target fuzz_receipts = {
    .name = "receipts", .steps = steps, .seeds = seeds, .recorded_seeds = recorded_seeds};
