/* Block files, blocks and envelopes, and what the audit and `inspect` make of them. */
#include "audit/checkpoints/witness.h"
#include "audit/classical/classical.h"
#include "audit/statistics/key_usage.h"
#include "audit/statistics/timeline.h"
#include "audit/statistics/tx_details.h"
#include "fabric/block_file.h"
#include "fabric/block_writer.h"
#include "fabric/envelope.h"
#include "fabric/results.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "tools/inspect/block.h"
#include "tools/sandbox/orderer.h"

enum {
    ENVELOPES_MAX = 8
};

/* The ledger that an input builds step by step, and its audit. */
static struct ledger {
    slv_audit *audit;
    slv_audit_result result;
    slv_classical *classical;
    slv_key_usage key_usage;
    slv_timeline timeline;
    slv_audit_observer observers[3];
    slv_writer file;
    fuzz_copy waiting[ENVELOPES_MAX]; /* for the next block */
    uint8_t codes[ENVELOPES_MAX];
    size_t waiting_count;
} ledger;

static void check_result(const slv_audit_result *result)
{
    const slv_audit_counts *counts = &result->transactions;
    uint64_t classed = 0;
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        classed += counts->by_class[each];
        fuzz_reach(counts->by_class[each] ? slv_seal_class_name(each) : "");
    }
    REQUIRE(classed == counts->valid);
    REQUIRE(counts->valid + counts->invalid + counts->unvalidated == counts->total);
    for (const slv_finding *finding = result->findings; finding; finding = finding->next) {
        REQUIRE(*finding->kind && *finding->message);
        fuzz_reach(finding->kind);
    }
    for (const slv_notice *notice = result->notices; notice; notice = notice->next) {
        REQUIRE(*notice->message);
        fuzz_reach(notice->kind);
    }
    if (TAKES(slv_audit_conclude(result, ERR))) {
        REQUIRE(!result->findings && !counts->by_class[SLV_CLASS_PENDING] &&
                !counts->by_class[SLV_CLASS_REJECTED]);
        fuzz_reach("clean");
    }
    fuzz_reach(result->signatures.endorsers ? "endorser's signature" : "");
}

/* A block says the same in both of its encodings. */
static void check_encodings(const slv_block *block)
{
    SLV_AUTO(slv_writer_clear) slv_writer framed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer first = {0};
    SLV_AUTO(slv_writer_clear) slv_writer second = {0};
    slv_block again;
    slv_view record;
    slv_block_write(&first, block);
    MUST(slv_block_parse(slv_writer_view(&first), &again, ERR));
    slv_block_write_framed(&framed, &again);
    MUST(slv_read_delimited(&(slv_reader){slv_writer_view(&framed)}, &record, ERR));
    MUST(slv_block_parse_record(record, &again, ERR));
    slv_block_write(&second, &again);
    REQUIRE(slv_view_equal(slv_writer_view(&first), slv_writer_view(&second)));
    REQUIRE(again.number == block->number && again.envelopes.count == block->envelopes.count &&
            slv_view_equal(again.codes, block->codes));
}

static void block_file(slv_view bytes)
{
    const char *path = fuzz_file(bytes);
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    const slv_block *block;
    bool whole = true;
    MUST(slv_block_file_open(path, &file, ERR));
    while ((whole = TAKES(slv_block_file_next(file, &block, ERR))) && block) {
        check_encodings(block);
        fuzz_show(slv_describe_block_briefly(block));
    }
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    if (TAKES(slv_audit_run(&(slv_audit_input){&path, .path_count = 1}, &(slv_audit_basis){0},
                            &result, ERR))) {
        REQUIRE(whole || result.findings);
        check_result(&result);
    }
}

static void add(const slv_block *block)
{
    slv_block_write_framed(&ledger.file, block);
    MUST(slv_audit_add_blocks(ledger.audit, block, 1, ERR));
}

static void start(const slv_trust *trust)
{
    ledger.timeline.now_s = CAST_NOW_S;
    ledger.observers[0] = slv_key_usage_observer(&ledger.key_usage);
    ledger.observers[1] = slv_timeline_observer(&ledger.timeline);
    ledger.observers[0].next = &ledger.observers[1];
    ledger.observers[1].next = &ledger.observers[2];
    MUST(slv_audit_new(&(slv_audit_basis){trust, .observers = ledger.observers}, &ledger.result,
                       &ledger.audit, ERR));
}

/* As the first step: the ledger starts empty, and Fabric's own signatures are checked too. */
static void start_as_recorded(__attribute__((unused)) slv_view bytes)
{
    if (!ledger.audit) {
        MUST(slv_classical_new(true, NULL, &ledger.classical, ERR));
        ledger.observers[2] = slv_classical_observer(ledger.classical);
        start(cast_recorded_trust());
    }
}

static void start_unless_started(void)
{
    if (!ledger.audit) {
        start(cast_trust());
        add(cast_genesis());
    }
}

static void build_and_add(const slv_block_draft *draft)
{
    SLV_AUTO(slv_writer_clear) slv_writer storage = {0};
    slv_block block;
    if (draft->number >= ledger.result.height &&
        TAKES(slv_block_build(draft, &storage, &block, ERR))) {
        add(&block);
    }
}

/* Puts the waiting envelopes into a block, with these bytes for its signatures, or else the
 * orderer's. */
static void cut(slv_view signatures)
{
    start_unless_started();
    slv_view envelopes[ENVELOPES_MAX];
    for (size_t i = 0; i < ledger.waiting_count; i++) {
        envelopes[i] = fuzz_view(ledger.waiting[i]);
    }
    const slv_audit_result *tip = &ledger.result;
    slv_block_draft draft = {
        tip->height,
        tip->height ? SLV_VIEW_OF(tip->tip_hash) : SLV_EMPTY,
        envelopes,
        ledger.waiting_count,
        {signatures, [SLV_BLOCK_VALIDATION_CODES] = SLV_VIEW(ledger.codes, ledger.waiting_count)}};
    SLV_AUTO(slv_writer_clear) slv_writer storage = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signed_slot = {0};
    slv_block block;
    if (!signatures.len && TAKES(slv_block_build(&draft, &storage, &block, ERR))) {
        MUST(slv_block_signatures_write(&signed_slot, cast_orderer(), &block, ERR));
        draft.metadata[SLV_BLOCK_SIGNATURES] = slv_writer_view(&signed_slot);
    }
    build_and_add(&draft);
    while (ledger.waiting_count) {
        fuzz_copy_clear(&ledger.waiting[--ledger.waiting_count]);
    }
}

static void submit(slv_view envelope, slv_validation_code code)
{
    if (ledger.waiting_count < ENVELOPES_MAX) {
        ledger.codes[ledger.waiting_count] = (uint8_t)code;
        ledger.waiting[ledger.waiting_count++] = fuzz_copy_of(envelope);
    }
}

static void valid_envelope(slv_view bytes)
{
    submit(bytes, SLV_TX_VALID);
}

static void invalid_envelope(slv_view bytes)
{
    submit(bytes, SLV_TX_MVCC_READ_CONFLICT);
}

/* A Block message, whose data hash is mended. */
static void whole_block(slv_view bytes)
{
    slv_block block;
    if (!TAKES(slv_block_parse(bytes, &block, ERR))) {
        return;
    }
    slv_view envelopes[ENVELOPES_MAX];
    slv_block_draft draft = {block.number, block.previous_hash, .envelopes = envelopes};
    while (draft.envelope_count < ENVELOPES_MAX &&
           slv_block_list_next(&block.envelopes, &envelopes[draft.envelope_count])) {
        draft.envelope_count++;
    }
    for (size_t i = 0; i < SLV_BLOCK_SLOTS; i++) {
        (void)slv_block_list_next(&block.metadata, &draft.metadata[i]);
    }
    start_unless_started();
    build_and_add(&draft);
}

/* The writes that a receipt shows are those that a verdict counts. */
static void read_results(slv_view bytes)
{
    slv_envelope envelope;
    slv_transaction transaction;
    slv_effects effects;
    SLV_AUTO(slv_results_clear) slv_results results = {0};
    if (!TAKES(slv_envelope_parse(bytes, &envelope, ERR)) ||
        !TAKES(slv_transaction_parse(&envelope, &transaction, ERR)) ||
        !TAKES(slv_results_parse(transaction.response, &results, ERR)) ||
        !TAKES(slv_effects_parse(&transaction, &effects, ERR))) {
        return;
    }
    size_t counted = 0;
    for (slv_rwset rwset; slv_rwsets_next(&effects.namespaces, &rwset);) {
        counted += rwset.writes.count + rwset.private_writes;
    }
    const slv_state_write *write;
    for (size_t i = 0; (write = slv_results_write_at(&results, i)); i++) {
        counted -= write->kind != SLV_WRITE_METADATA && write->kind != SLV_WRITE_METADATA_DELETE;
    }
    REQUIRE(counted == 0);
}

static void inspect(slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer storage = {0};
    slv_block block;
    MUST(slv_block_build(&(slv_block_draft){.envelopes = &bytes, .envelope_count = 1}, &storage,
                         &block, ERR));
    const slv_described_channel channel = {cast_trust()->registry,
                                           .genesis = SLV_VIEW_OF(cast_trust()->genesis)};
    fuzz_show(slv_describe_block(&block, &channel));
    fuzz_show(slv_describe_transaction(&block, 0, bytes, &channel));
    read_results(bytes);
    slv_tx_details details = slv_tx_details_of(bytes);
    if (details.readable) {
        REQUIRE(slv_view_equal(details.header.tx_id, slv_envelope_tx_id(bytes)));
        fuzz_reach("described");
    }
}

/* Has the witness make a checkpoint of the blocks so far, and a receipt for the id in `bytes`. */
static void prove(slv_view bytes)
{
    const char *path = fuzz_file(slv_writer_view(&ledger.file));
    const slv_audit_input input = {&path, .path_count = 1};
    SLV_AUTO(fuzz_copy_clear) fuzz_copy tx_id = fuzz_copy_text(bytes);
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_AUTO(slv_writer_clear) slv_writer receipt = {0};
    slv_given_checkpoint given = {.name = "checkpoint"};
    if (!TAKES(slv_audit_write_checkpoint(&input, cast_trust(), &(slv_witness){.key = cast_key(3)},
                                          NULL, 0, &file, ERR))) {
        return;
    }
    MUST(slv_checkpoint_parse(slv_writer_view(&file), &given.checkpoint, ERR));
    if (TAKES(slv_audit_write_receipt(&input, cast_trust(), &given, (const char *)tx_id.data,
                                      &receipt, ERR))) {
        fuzz_reach("proven");
    }
    REQUIRE(slv_checkpoint_holds(&given));
}

static void end(void)
{
    if (ledger.waiting_count) {
        cut(SLV_EMPTY);
    }
    if (ledger.audit && TAKES(slv_audit_finish(ledger.audit, ERR))) {
        check_result(&ledger.result);
    }
    slv_audit_free(ledger.audit);
    slv_audit_result_clear(&ledger.result);
    slv_classical_free(ledger.classical);
    slv_key_usage_clear(&ledger.key_usage);
    slv_writer_clear(&ledger.file);
    ledger = (struct ledger){0};
}

static const fuzz_step steps[] = {
    {'f', block_file}, {'v', valid_envelope},    {'x', invalid_envelope},
    {'c', cut},        {'b', whole_block},       {'i', inspect},
    {'p', prove},      {'r', start_as_recorded}, {0},
};

/* E is the one envelope of each. */
#define CONFIG(data) FIELD(1, FIELD(1, FIELD(1, NUMBER(1, "1") FIELD(4, "lab"))) FIELD(2, data))
#define RECORD_IN_FILE(number, previous)                                                           \
    DELIMITED(number DELIMITED(SHA_256(USE(E))) DELIMITED(previous) "\x01" DELIMITED(              \
        USE(E)) "\x03" DELIMITED("") DELIMITED("") DELIMITED("\0"))
#define HASH_OF_BLOCK_0 SHA_256(SEQUENCE("\x02\x01\0\x04\0" DER("\x04", SHA_256(USE(E)))))
#define BLOCK_0                                                                                    \
    FIELD(1, FIELD(3, SHA_256(USE(E))))                                                            \
    FIELD(2, FIELD(1, USE(E))) FIELD(3, FIELD(1, "") FIELD(1, "") FIELD(1, "\0"))

#define PUT(nonce, records) CALL(nonce, "selvage-registry", FIELD(1, "put") records) ENVELOPE("")
#define ENROLLED(more)                                                                             \
    CREATOR("user") STEP("v") PUT("1", FIELD(1, ENROLMENT(ROOT, AS_CLIENT(CLIENT))) more) STEP("c")
#define WITNESSED FIELD(1, ENROLMENT(ROOT, AS_WITNESS))
#define ROLLED_UP(nonce, number, previous)                                                         \
    STEP("v")                                                                                      \
    ASSET_CALL(nonce)                                                                              \
    SEAL_FOR_ROLLUP ASSET_WRITE KEEP(U, USE(T)) STEP("v")                                          \
        PUT(nonce nonce, FIELD(1, ROLLUP(number, previous) FIELD(5, USE(D)))) STEP("c")
/* A call with every seal, of which the endorser's is rolled up. U is its id. */
#define ENDORSED_DEAL(more)                                                                        \
    CREATOR("user")                                                                                \
    STEP("v")                                                                                      \
    PUT("1", FIELD(1, ENROLMENT_2(ROOT, AS_CLIENT(CLIENT)))                                        \
                 FIELD(1, ENROLMENT_2(ROOT, AS_ENDORSER(ISSUER, "peer"))) more)                    \
    STEP("c")                                                                                      \
    STEP("v")                                                                                      \
    DEAL("2")                                                                                      \
    ENDORSED_BY(SIGNED_LATER, ISSUER, "peer")                                                      \
    KEEP(O, ROLLUP_BY(ISSUER, "1", "") FIELD(5, USE(D)))                                           \
    SEALED_CALL(SIGNED_NOW, CLIENT) KEEP(U, USE(T)) STEP("v") PUT("3", FIELD(1, USE(O))) STEP("c")
#define HASHED_KEY FIELD(1, SHA_256("key"))
#define EVERY_EFFECT                                                                               \
    WRITES("asset",                                                                                \
           FIELD(2, FIELD(1, FIELD(1, "\0a\0b\0") FIELD(2, NUMBER(1, "1")))                        \
                        FIELD(2, FIELD(1, "a") FIELD(2, "z") FIELD(4, FIELD(1, FIELD(1, "k"))))    \
                            FIELD(3, FIELD(1, "key") NUMBER(2, "1"))                               \
                                FIELD(4, FIELD(1, "key") FIELD(2, FIELD(1, "name"))))              \
               FIELD(3, FIELD(1, "private") FIELD(2, FIELD(1, HASHED_KEY) FIELD(2, HASHED_KEY)     \
                                                         FIELD(3, HASHED_KEY))))                   \
    FIELD(2, FIELD(1, "asset") FIELD(3, "Event") FIELD(4, "\x1b"))                                 \
    FIELD(3, NUMBER(1, "200") FIELD(3, "done"))

#define ENTRY(field, key, value) FIELD(field, FIELD(1, key) FIELD(2, value))
#define ORGANISATION(type, more)                                                                   \
    ENTRY(2, "Org", ENTRY(3, "MSP", FIELD(2, NUMBER(1, type) FIELD(2, more))))
#define A_DATE     DER("\x17", "260101000000Z")
#define ONE_SERIAL SEQUENCE(SEQUENCE("\x02\x01\x01" A_DATE))
#define CRL_BODY   SEQUENCE(ECDSA_WITH_SHA_256 NAME("ca") A_DATE ONE_SERIAL)
#define CRL        PEM("X509 CRL", SEQUENCE(CRL_BODY ECDSA_WITH_SHA_256 DER("\x03", "\0")))
#define MEMBERS                                                                                    \
    FIELD(1, FIELD(2, ENTRY(2, "Application", ORGANISATION("1", FIELD(1, "IdemixMSP"))) ENTRY(     \
                          2, "Orderer",                                                            \
                          ORGANISATION("0", FIELD(1, "Org1MSP") FIELD(2, USE(A)) FIELD(3, USE(A))  \
                                                FIELD(5, CRL) FIELD(8, FIELD(1, "SHA2")))          \
                              ENTRY(3, "Orderers",                                                 \
                                    FIELD(2, FIELD(1, NUMBER(1, "1") FIELD(4, "Org1MSP")           \
                                                          FIELD(5, USE(A))))))))
#define ORDERERS_SIGNATURES                                                                        \
    FIELD(1, FIELD(1, ""))                                                                         \
    FIELD(2, FIELD(1, USE(S)) FIELD(2, "signature"))                                               \
    FIELD(2, FIELD(3, NUMBER(1, "1")) FIELD(2, "signature"))

#define CONFIGURED KEEP(A, PEM("CERTIFICATE", CERTIFICATE(NAME("ca")))) KEEP(E, CONFIG(MEMBERS))

static const fuzz_seed seeds[] = {
    SEED("missing_orderer_signature",
         CONFIGURED STEP("f") RECORD_IN_FILE("\0", "") RECORD_IN_FILE("\x01", HASH_OF_BLOCK_0)),
    SEED("torn_tail", KEEP(E, CONFIG("")) STEP("f") RECORD_IN_FILE("\0", "")
                          CUT(72, RECORD_IN_FILE("\x01", HASH_OF_BLOCK_0))),
    SEED("clean", CONFIGURED STEP("f") BLOCK_0),
    SEED("described",
         CREATOR("user") ASSET_CALL("2") SEAL_FOR_ROLLUP STEP("i") ENVELOPE(EVERY_EFFECT)),
    SEED("described", CREATOR("user") STEP("i") PUT("1", FIELD(1, REVOCATION(ROOT, CLIENT, "1")))),
    SEED("missing_seal", CREATOR("user") ASSET_CALL("2") STEP("v") ENVELOPE(EVERY_EFFECT)),
    SEED("duplicate_tx_id", CREATOR("batch") ASSET_CALL("2") KEEP(E, ASSET_WRITE) STEP("v") USE(E)
                                STEP("x") USE(E) STEP("v") USE(E)),
    SEED("revoked_key", ENROLLED("") STEP("v") ASSET_CALL("2") SEAL_INLINE(CLIENT) ASSET_WRITE STEP(
                            "c") STEP("x") PUT("3", FIELD(1, REVOCATION(ROOT, CLIENT, "2")))),
    SEED("verified", ENROLLED("") ROLLED_UP("2", "1", "") KEEP(L, SHA_384(USE(B)))
                         ROLLED_UP("3", "2", FIELD(6, USE(L)))),
    SEED("proven", ENROLLED(WITNESSED) ROLLED_UP("2", "1", "") STEP("p") USE(U)),
    SEED("proven", ENDORSED_DEAL(WITNESSED) STEP("p") USE(U)),
    SEED("revoked_key",
         ENDORSED_DEAL("") STEP("x") PUT("4", FIELD(1, REVOCATION(ROOT, ISSUER, "2")))),
    SEED("described", CREATOR("user") DEAL("2") ENDORSED_BY(SIGNED_LATER, ISSUER, "peer") STEP("i")
                          SEALED_CALL(SIGNED_LATER, CLIENT)),
    SEED("untrusted_orderer", KEEP(A, PEM("CERTIFICATE", CERTIFICATE(NAME("ca")))) STEP("r")
                                  STEP("v") CONFIG(MEMBERS) STEP("c") CREATOR("user") STEP("v")
                                      ASSET_CALL("2") ASSET_WRITE STEP("c") ORDERERS_SIGNATURES),
    {0},
};

/* Fabric's own blocks, from 0 to the first with endorsements. */
static void recorded_seeds(fuzz_seed_visitor *visit)
{
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer stencil = {0};
    const slv_block *block;
    MUST(slv_block_file_open(CAST_RECORDED "ledger/blockfile_000000", &file, ERR));
    slv_write_text(&stencil, STEP("r"));
    do {
        SLV_AUTO(slv_writer_clear) slv_writer message = {0};
        MUST(slv_block_file_next(file, &block, ERR));
        REQUIRE(block);
        slv_block_write(&message, block);
        slv_write_text(&stencil, STEP("b"));
        stencil_write_protobuf(&stencil, slv_writer_view(&message));
    } while (slv_block_is_config(block));
    visit(&(fuzz_seed){"endorser's signature", slv_writer_view(&stencil)});
}

const fuzz_target fuzz_blocks = {"blocks", steps, seeds, recorded_seeds, end};
