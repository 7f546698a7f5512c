/* The stream between a peer and a chaincode: through the guard's filter, and into the shim with the
 * registry behind it. */
#include "services/registry/chaincode.h"

#include "base/pb.h"
#include "base/text.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "net/grpc/client.h"
#include "service/shim/internal.h"
#include "services/guard/filter.h"
#include "services/guard/message.h"

enum {
    STEADY_MS = 1000000,
    MAX_AGE_MS = 60000,
};

static slv_keyring *keyring;
static slv_key_view_status view = {.height = 5};
static slv_package_ids package_ids;
static slv_guard_config config = {.chaincode = "asset",
                                  .listen.package_id = "outer",
                                  .upstream.package_id = "inner",
                                  .max_seal_age_ms = MAX_AGE_MS,
                                  .max_view_age_ms = MAX_AGE_MS,
                                  .channel_count = 1};

static slv_status look_up(void *context, size_t channel, slv_view key_id, slv_key_lookup *keys,
                          slv_error *err)
{
    (void)context, (void)channel, (void)key_id, (void)err;
    *keys = (slv_key_lookup){.status = view, .keyring = keyring};
    return SLV_OK;
}

static slv_guard_policy policy = {&config, .look_up = look_up};

static struct guarding {
    slv_filter filter;
    bool ended;
    slv_view incoming;
    size_t sent;        /* because of that one */
    size_t unreported;  /* transactions */
    slv_writer writers; /* the name of each transaction that the policy lets write */
} guard;

static void write_name(slv_writer *out, slv_view channel, slv_view tx_id)
{
    slv_write_text(out, "\xff\xfe");
    slv_write_delimited(out, channel);
    slv_write_delimited(out, tx_id);
}

/* As a peer would read it: with a lenient decoder, and its own idea of what writes. */
static void check_may_pass(slv_view bytes)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    Fabric__ChaincodeMessage *message = NULL;
    if (!TAKES(SLV_PROTO_UNPACK(fabric__chaincode_message, bytes, &arena, &message, ERR))) {
        return;
    }
    Fabric__ChaincodeMessage__Type type = message->type;
    if (type == SLV_CC(PUT_STATE) || type == SLV_CC(DEL_STATE) ||
        type == SLV_CC(PUT_STATE_METADATA) || type == SLV_CC(PURGE_PRIVATE_DATA) ||
        type == SLV_CC(WRITE_BATCH_STATE) ||
        (type == SLV_CC(COMPLETED) && message->chaincode_event)) {
        write_name(&name, slv_proto_view(message->channel_id), slv_proto_view(message->tx_id));
        REQUIRE(slv_view_contains(slv_writer_view(&guard.writers), slv_writer_view(&name)));
        fuzz_reach("written");
    }
}

/* A guard that only observes changes nothing but the package id. */
static void to_chaincode(__attribute__((unused)) void *user, slv_view bytes)
{
    slv_cc_message message;
    MUST(slv_cc_message_parse(bytes, &message, ERR));
    guard.sent++;
    REQUIRE(config.mode == SLV_GUARD_ENFORCE || guard.ended || message.type == SLV_CC(REGISTER) ||
            slv_view_equal(bytes, guard.incoming));
}

static void to_peer(void *user, slv_view bytes)
{
    to_chaincode(user, bytes);
    if (config.mode == SLV_GUARD_ENFORCE) {
        check_may_pass(bytes);
    }
}

static void report(__attribute__((unused)) void *user, const slv_filter_report *made)
{
    REQUIRE(guard.unreported-- > 0);
    if (made->refusal != SLV_CAUSE_NONE) {
        REQUIRE(made->reason.len && fuzz_is_harmless(made->reason));
        fuzz_reach(slv_guard_cause_name(made->refusal));
    }
    REQUIRE(!made->failed || made->refusal != SLV_CAUSE_NONE);
}

/* As the first step, its letters choose: to observe, a stale view, and to pass other channels. */
static void start_guard(slv_view letters)
{
    if (!keyring) {
        policy.trusts = cast_trust();
        MUST(slv_keyring_new(policy.trusts, &keyring, ERR));
        cast_enrol(keyring);
        slv_package_ids_add(&package_ids, slv_view_text(config.listen.package_id));
    }
    if (!guard.filter.policy) {
        guard.filter = (slv_filter){.policy = &policy,
                                    .output = {to_peer, to_chaincode, report, NULL},
                                    .package_ids = &package_ids};
        config.mode =
            slv_view_contains(letters, SLV_LITERAL("o")) ? SLV_GUARD_OBSERVE : SLV_GUARD_ENFORCE;
        view.age_ms = slv_view_contains(letters, SLV_LITERAL("s")) ? STEADY_MS : 0;
        config.pass_other_channels = slv_view_contains(letters, SLV_LITERAL("p"));
    }
}

static bool begin_message(slv_view bytes)
{
    start_guard(SLV_EMPTY);
    guard.incoming = bytes;
    guard.sent = 0;
    return !guard.ended;
}

static void end_message(bool good)
{
    guard.ended = !good;
    REQUIRE(good && config.mode == SLV_GUARD_OBSERVE ? guard.sent == 1 : guard.sent <= good);
}

static void from_peer(slv_view bytes)
{
    slv_cc_message message;
    if (!begin_message(bytes)) {
        return;
    }
    if (TAKES(slv_cc_message_parse(bytes, &message, ERR)) &&
        (message.type == SLV_CC(TRANSACTION) || message.type == SLV_CC(INIT))) {
        slv_decision decision;
        slv_guard_decide(
            &policy,
            &(slv_arrival){message.channel, message.tx_id, message.proposal, CAST_NOW_S, STEADY_MS},
            &decision);
        if (decision.admission == SLV_ADMIT_SEALED || decision.admission == SLV_ADMIT_EXCUSED) {
            write_name(&guard.writers, message.channel, message.tx_id);
        }
        guard.unreported++;
    }
    end_message(TAKES(slv_filter_from_peer(&guard.filter, bytes, CAST_NOW_S, STEADY_MS, ERR)));
}

static void from_chaincode(slv_view bytes)
{
    if (begin_message(bytes)) {
        end_message(TAKES(slv_filter_from_chaincode(&guard.filter, bytes, ERR)));
    }
}

/* The shim has one worker, and a peer on a Unix socket in the fuzzer's own folder. */
static slv_loop *loop;
static slv_shim *shim;
static slv_grpc_server *server;
static slv_grpc_channel *channel;
static slv_grpc_stream *stream;
static bool greeted; /* on that stream */

static void from_shim(__attribute__((unused)) slv_grpc_stream *from, slv_view bytes,
                      __attribute__((unused)) void *user)
{
    slv_cc_message message;
    uint64_t status;
    slv_view text;
    MUST(slv_cc_message_parse(bytes, &message, ERR));
    greeted = true;
    if (message.type == SLV_CC(COMPLETED)) {
        MUST(SLV_PB_PARSE(message.payload, "Response", ERR, SLV_PB_NUMBER(1, "status", &status),
                          SLV_PB_BYTES(2, "message", &text)));
        REQUIRE(status == (text.len ? 500 : 200) && fuzz_is_harmless(text));
        fuzz_reach(text.len ? "failed" : "completed");
    }
}

static void on_closed(const slv_grpc_result *result, __attribute__((unused)) void *user)
{
    REQUIRE(result->code != SLV_GRPC_OK && result->message.len);
    stream = NULL;
}

/* Until the worker is idle or waits for the peer, so that an input always runs the same way. */
static void settle(void)
{
    for (slv_loop_poll(loop); shim->live && !shim->live->asking; slv_loop_poll(loop)) {
        REQUIRE(event_base_loop(slv_loop_base(loop), EVLOOP_ONCE) == 0);
    }
}

static void start_shim(void)
{
    slv_shim_config settings = {.package_id = "inner",
                                .chaincode = slv_registry_chaincode,
                                .workers = 1,
                                .max_transactions = 3};
    slv_grpc_server_config listening = {.address.is_unix = true, .methods = slv_shim_methods};
    const char *path = fuzz_path("server");
    memcpy(listening.address.host, path, strlen(path) + 1);
    MUST(slv_loop_new(&loop, ERR));
    MUST(slv_shim_new(loop, &settings, &shim, ERR));
    listening.user = shim;
    MUST(slv_grpc_server_new(loop, &listening, &server, ERR));
    MUST(slv_grpc_channel_new(loop, &(slv_grpc_channel_config){.address = listening.address},
                              &channel, ERR));
}

static void to_shim(slv_view bytes)
{
    static const slv_grpc_events events = {.message = from_shim, .closed = on_closed};
    if (!shim) {
        start_shim();
    }
    if (!stream) {
        MUST(slv_grpc_call(channel, SLV_CHAINCODE_CONNECT, 0, &stream, ERR));
        slv_grpc_watch(stream, &events, NULL);
        greeted = false;
        MUST(slv_loop_run_until(loop, &greeted, ERR));
    }
    slv_grpc_send(stream, bytes);
    settle();
}

static void end(void)
{
    static const slv_error gone = {SLV_E_UNAVAILABLE, .message = "the chaincode has gone"};
    guard.ended = true;
    slv_filter_abort(&guard.filter, &gone);
    REQUIRE(guard.unreported == 0);
    slv_writer_clear(&guard.writers);
    guard = (struct guarding){0};
    if (stream) {
        slv_grpc_cancel(SLV_TAKE(stream));
        settle();
    }
    REQUIRE(!shim || !shim->live);
}

static const fuzz_step steps[] = {
    {'g', start_guard}, {'p', from_peer}, {'c', from_chaincode}, {'s', to_shim}, {0},
};

/* Of the transaction T. The types are those of fabric/proto/chaincode.proto. */
#define MESSAGE(type, more) NUMBER(1, type) FIELD(4, USE(T)) FIELD(7, "lab") more
#define REGISTERED          STEP("c") NUMBER(1, "1") FIELD(3, FIELD(2, "inner")) STEP("p") NUMBER(1, "2")
#define BEGIN(type)         STEP("p") MESSAGE(type, FIELD(5, SIGNED_PROPOSAL("", "")))
#define WRITE               STEP("c") MESSAGE("9", FIELD(3, FIELD(1, "key"))) STEP("p") MESSAGE("13", "")
#define COMPLETE(more)      STEP("c") MESSAGE("6", more)
#define USERS_CALL          CREATOR("user") ASSET_CALL("nonce")
#define UNSEALED(write)     USERS_CALL REGISTERED BEGIN("5") STEP("c") write COMPLETE("")

#define INVOKE(function, args)                                                                     \
    KEEP(T, "id") STEP("s") MESSAGE("5", FIELD(3, FIELD(1, function) args))
#define RESPOND(payload) STEP("s") MESSAGE("13", FIELD(3, payload))
#define A_HASH           HEX(SHA_384(""))
#define PAGE(more)                                                                                 \
    FIELD(1, FIELD(1, FIELD(2, "index/01/" A_HASH) FIELD(3, "id")))                                \
    NUMBER(2, more) FIELD(3, "cursor")
#define A_RECORD NUMBER(1, "1") NUMBER(2, "1") FIELD(3, "body") FIELD(4, "signature")

static const fuzz_seed seeds[] = {
    SEED("written",
         USERS_CALL SEAL_INLINE(CLIENT) REGISTERED BEGIN("5") WRITE COMPLETE(FIELD(6, ""))),
    SEED("written", CREATOR("batch") ASSET_CALL("nonce") STEP("g") "p" REGISTERED BEGIN("3")
                        WRITE COMPLETE("") WRITE),
    SEED("missing_seal", USERS_CALL REGISTERED BEGIN("5") STEP("c") MESSAGE("8", "")
                             WRITE COMPLETE("") COMPLETE("")),
    SEED("missing_seal", UNSEALED(MESSAGE("10", ""))),
    SEED("missing_seal", UNSEALED(MESSAGE("21", ""))),
    SEED("missing_seal", UNSEALED(MESSAGE("23", ""))),
    SEED("missing_seal", UNSEALED(MESSAGE("24", ""))),
    SEED("missing_seal", UNSEALED(MESSAGE("6", FIELD(6, "")))),
    SEED("duplicate_transaction",
         USERS_CALL STEP("g") "o" REGISTERED BEGIN("5") BEGIN("5") STEP("p") NUMBER(1, "18") WRITE),
    SEED("stale_view", USERS_CALL SEAL_FOR_ROLLUP STEP("g") "s" REGISTERED BEGIN("5")),
    SEED("completed",
         STEP("s") NUMBER(1, "2") STEP("s") NUMBER(1, "18") INVOKE("put", FIELD(1, A_RECORD))
             RESPOND("") RESPOND("") RESPOND("") RESPOND("")),
    SEED("completed", INVOKE("list", FIELD(1, "1") FIELD(1, A_HASH)) RESPOND(PAGE("1"))
                          RESPOND(PAGE("0")) RESPOND("") RESPOND("id")),
    SEED("completed", INVOKE("get", FIELD(1, A_HASH)) RESPOND(A_RECORD)),
    SEED("failed", INVOKE("head", "") INVOKE("head", "") STEP("s") MESSAGE("7", FIELD(3, "no"))),
    {0},
};

const fuzz_target fuzz_chaincode = {
    .name = "chaincode", .steps = steps, .seeds = seeds, .end = end};
