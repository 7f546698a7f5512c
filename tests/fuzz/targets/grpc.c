/* gRPC: its frames and headers, the bytes of a whole connection in either role, and the replies of
 * a peer. The sockets are Unix ones in the fuzzer's own folder. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "client/peer/gateway_failure.h"
#include "fabric/deliver.h"
#include "fabric/gateway_messages.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "net/grpc/frame.h"
#include "net/grpc/headers.h"
#include "net/grpc/server.h"
#include "net/grpc/unary.h"

enum {
    MESSAGE_MAX_BYTES = 1 << 16
};

/* Appends each message in `bytes` framed again. False after a bad frame. */
static bool unframe(slv_view bytes, size_t chunk_bytes, slv_writer *framed)
{
    SLV_AUTO(slv_grpc_inbox_clear) slv_grpc_inbox inbox = {0};
    for (; bytes.len; bytes = slv_view_skip(bytes, chunk_bytes)) {
        slv_grpc_inbox_add(&inbox, slv_view_head(bytes, chunk_bytes));
        slv_view message;
        slv_grpc_prefix prefix;
        bool good;
        while ((good = TAKES(slv_grpc_inbox_take(&inbox, MESSAGE_MAX_BYTES, &message, ERR))) &&
               message.data) {
            MUST(slv_grpc_prefix_of(message.len, MESSAGE_MAX_BYTES, &prefix, ERR));
            slv_write(framed, SLV_VIEW_OF(prefix.bytes));
            slv_write(framed, message);
            fuzz_reach("message");
        }
        if (!good) {
            return false;
        }
    }
    return true;
}

/* Where the bytes are cut makes no difference. */
static void frames(slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer at_once = {0};
    SLV_AUTO(slv_writer_clear) slv_writer in_chunks = {0};
    REQUIRE(unframe(bytes, bytes.len, &at_once) ==
            unframe(bytes, 1 + bytes.len % 7 + bytes.len / 256, &in_chunks));
    REQUIRE(slv_view_equal(slv_writer_view(&at_once), slv_writer_view(&in_chunks)));
    REQUIRE(slv_view_starts_with(bytes, slv_writer_view(&at_once)));
}

static void trailers(slv_view bytes)
{
    slv_view text = slv_view_head(bytes, SLV_KIB);
    SLV_AUTO(slv_grpc_trailers_clear) slv_grpc_trailers sent = {0};
    SLV_AUTO(slv_grpc_headers_clear) slv_grpc_headers got = {0};
    slv_grpc_trailers_set(&sent, &(slv_grpc_result){SLV_GRPC_ABORTED, text, .details = text});
    REQUIRE(fuzz_is_harmless(slv_writer_view(&sent.message)));
    slv_grpc_headers_add(&got, SLV_LITERAL("grpc-status"), slv_view_text(sent.code));
    slv_grpc_headers_add(&got, SLV_LITERAL("grpc-message"), slv_writer_view(&sent.message));
    slv_grpc_headers_add(&got, SLV_LITERAL("grpc-status-details-bin"),
                         slv_writer_view(&sent.details));
    slv_grpc_result result = slv_grpc_headers_result(&got);
    REQUIRE(result.code == SLV_GRPC_ABORTED && slv_view_equal(result.message, text) &&
            slv_view_equal(result.details, text));
    fuzz_reach("trailers");
}

/* A ProposedTransaction with its length, and then a reply to any of the calls that Selvage makes.
 */
static void reply(slv_view bytes)
{
    slv_reader in = slv_reader_of(bytes);
    slv_view asked;
    slv_proposed proposed;
    slv_prepared prepared;
    slv_delivered delivered;
    slv_pb_list transactions;
    uint64_t block;
    uint8_t code;
    SLV_AUTO(slv_writer_clear) slv_writer result = {0};
    if (TAKES(slv_read_delimited(&in, &asked, ERR)) &&
        TAKES(slv_proposed_parse(asked, &proposed, ERR)) &&
        TAKES(slv_gateway_read_prepared(in.rest, &proposed, &prepared, ERR))) {
        REQUIRE(slv_view_contains(prepared.payload, proposed.body.proposal.payload.input));
        fuzz_reach("endorsed");
    }
    if (TAKES(slv_deliver_read_block(in.rest, 1, &delivered, ERR))) {
        REQUIRE(delivered.block.number == 1);
        fuzz_reach("delivered");
    }
    fuzz_reach(TAKES(slv_deliver_read_filtered(in.rest, &block, &transactions, ERR)) ? "filtered"
                                                                                     : "");
    fuzz_reach(TAKES(slv_gateway_read_evaluation(in.rest, &result, ERR)) ? "evaluated" : "");
    fuzz_reach(TAKES(slv_gateway_read_commit_status(in.rest, &block, &code, ERR)) ? "committed"
                                                                                  : "");
}

/* The connections. Each call that opens must end, once, when its connection has gone. */
static slv_loop *loop;
static int open_calls;
static int to_server = -1;
static int to_client = -1;
static int listener = -1;
static slv_grpc_channel *channel;

static slv_address address_of(const char *name)
{
    slv_address address = {.is_unix = true};
    const char *path = fuzz_path(name);
    memcpy(address.host, path, strlen(path) + 1);
    if (!loop) {
        MUST(slv_loop_new(&loop, ERR));
    }
    return address;
}

static void on_closed(const slv_grpc_result *result, __attribute__((unused)) void *user)
{
    REQUIRE(open_calls-- > 0);
    fuzz_error.message[0] = '\0';
    slv_status status = slv_gateway_check_result(result, ERR);
    REQUIRE(result->code == SLV_GRPC_OK ? status == SLV_OK
                                        : status != SLV_OK && *fuzz_error.message);
    fuzz_reach(slv_status_name(status));
}

/* The first byte of a message says what becomes of its stream. */
static void on_message(slv_grpc_stream *stream, slv_view message,
                       __attribute__((unused)) void *user)
{
    REQUIRE(message.len <= MESSAGE_MAX_BYTES);
    fuzz_reach("streamed");
    if (slv_view_starts_with(message, SLV_LITERAL("c"))) {
        open_calls--;
        slv_grpc_cancel(stream);
    } else if (slv_view_starts_with(message, SLV_LITERAL("p"))) {
        slv_grpc_pause(stream);
    } else {
        slv_grpc_send(stream, message);
    }
}

static void on_half_closed(slv_grpc_stream *stream, __attribute__((unused)) void *user)
{
    open_calls--;
    slv_grpc_finish(stream, NULL);
}

static void on_open(slv_grpc_stream *stream, void *user)
{
    static const slv_grpc_events events = {on_message, on_half_closed, .closed = on_closed};
    open_calls++;
    slv_grpc_watch(stream, &events, user);
}

static void on_request(slv_grpc_stream *stream, slv_view request,
                       __attribute__((unused)) void *user)
{
    fuzz_reach("request");
    slv_grpc_send(stream, request);
    slv_grpc_finish(stream, &(slv_grpc_result){SLV_GRPC_ABORTED, request, .details = request});
}

static void on_done(const slv_grpc_result *result, slv_view message, void *user)
{
    REQUIRE(result->code == SLV_GRPC_OK || !message.len);
    on_closed(result, user);
}

/* All is on one thread, so a poll runs until both ends are idle. */
static void send_and_settle(int fd, slv_view bytes)
{
    uint8_t unread[4096];
    do {
        ssize_t sent = send(fd, bytes.data, bytes.len, MSG_DONTWAIT | MSG_NOSIGNAL);
        bytes = slv_view_skip(bytes, sent > 0 ? (size_t)sent : bytes.len);
        do {
            slv_loop_poll(loop);
        } while (recv(fd, unread, sizeof unread, MSG_DONTWAIT) > 0);
    } while (bytes.len);
}

static void from_client(slv_view bytes)
{
    static const slv_grpc_method methods[] = {
        {"/one", .request = on_request}, {"/many", .open = on_open}, {0}};
    static slv_grpc_server *server;
    static slv_endpoints endpoints;
    if (!server) {
        const slv_grpc_server_config config = {address_of("server"), .methods = methods,
                                               .max_message_bytes = MESSAGE_MAX_BYTES};
        MUST(slv_grpc_server_new(loop, &config, &server, ERR));
        MUST(slv_address_resolve(&config.address, &endpoints, ERR));
    }
    if (to_server < 0) {
        to_server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        REQUIRE(to_server >= 0 &&
                connect(to_server, (const struct sockaddr *)&endpoints.at[0].socket,
                        endpoints.at[0].len) == 0);
    }
    send_and_settle(to_server, bytes);
}

/* Once it is greeted, the client makes a unary call on stream 1, and opens stream 3. */
static void from_server(slv_view bytes)
{
    static slv_grpc_channel_config config = {.max_message_bytes = MESSAGE_MAX_BYTES};
    if (listener < 0) {
        const slv_address address = address_of("listener");
        MUST(slv_address_listen(&address, &listener, &config.address, ERR));
    }
    if (!channel) {
        slv_grpc_stream *stream;
        MUST(slv_grpc_channel_new(loop, &config, &channel, ERR));
        MUST(slv_grpc_unary(
            channel, &(slv_grpc_request){"/one", SLV_LITERAL("request"), .timeout_ms = 60000},
            on_done, NULL, NULL, ERR));
        open_calls++;
        MUST(slv_grpc_call(channel, "/many", 0, &stream, ERR));
        on_open(stream, NULL);
        while ((to_client = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) < 0) {
            REQUIRE(errno == EAGAIN);
            slv_loop_poll(loop);
        }
        const size_t greeting_bytes = 9; /* an empty SETTINGS frame */
        send_and_settle(to_client, slv_view_head(bytes, greeting_bytes));
        bytes = slv_view_skip(bytes, slv_view_head(bytes, greeting_bytes).len);
    }
    send_and_settle(to_client, bytes);
}

static void end(void)
{
    if (to_server < 0 && !channel) {
        return;
    }
    slv_fd_close(&to_server);
    slv_fd_close(&to_client);
    to_server = to_client = -1;
    slv_loop_poll(loop);
    slv_grpc_channel_free(SLV_TAKE(channel));
    for (int redialled; listener >= 0 && (redialled = accept(listener, NULL, NULL)) >= 0;) {
        slv_fd_close(&redialled);
    }
    REQUIRE(open_calls == 0);
}

static const fuzz_step steps[] = {
    {'f', frames}, {'t', trailers}, {'r', reply}, {'c', from_client}, {'s', from_server}, {0},
};

#define MESSAGE(body) "\0" PREFIXED(body)
/* HPACK's literal form, for fewer than 127 bytes. */
#define LINE(name, value) "\0" DELIMITED(name) DELIMITED(value)
#define IS_GRPC           LINE("content-type", "application/grpc")

#define DATA(flags, stream, body)     FRAME("\0" flags "\0\0\0" stream, body)
#define HEADERS(flags, stream, lines) FRAME("\x01" flags "\0\0\0" stream, lines)
#define CONTROL(type, stream, body)   FRAME(type "\0\0\0\0" stream, body)
#define SETTINGS(body)                CONTROL("\x04", "\0", body)
#define GREETING(settings)            STEP("c") "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" SETTINGS(settings)
#define OPEN(stream, path, more)                                                                   \
    HEADERS("\x04", stream, "\x83\x86" LINE(":path", path) LINE(":authority", "a") IS_GRPC more)
#define ANSWER(stream)             HEADERS("\x04", stream, "\x88" IS_GRPC)
#define STATUS(stream, code, more) HEADERS("\x05", stream, LINE("grpc-status", code) more)
#define DETAILS                                                                                    \
    BASE64(FIELD(3, FIELD(1, "type.googleapis.com/gateway.ErrorDetail")                            \
                        FIELD(2, FIELD(1, "peer") FIELD(2, "Org1MSP") FIELD(3, "access denied"))))
#define RESPONSE NUMBER(1, "200") FIELD(3, "result")

static const fuzz_seed seeds[] = {
    SEED("message", STEP("f") MESSAGE("one") MESSAGE("") MESSAGE(REPEAT(300, "x")) "\0\0"),
    SEED("trailers", STEP("t") " 100% caf\xc3\xa9\r\n"),
    SEED("endorsed", CREATOR("user") ASSET_CALL("nonce") STEP("r") DELIMITED(PROPOSED(""))
                         FIELD(1, ENVELOPE(FIELD(3, RESPONSE)))),
    SEED("delivered", STEP("r") "\0" FIELD(
                          2, FIELD(1, NUMBER(1, "1") FIELD(2, SHA_256("")) FIELD(3, SHA_256("")))
                                 FIELD(2, FIELD(1, "")) FIELD(3, ""))),
    SEED("filtered", STEP("r") "\0" FIELD(3, NUMBER(2, "1") FIELD(4, FIELD(1, "id")))
                         STEP("r") "\0" NUMBER(1, "404")),
    SEED("evaluated", STEP("r") "\0" FIELD(1, RESPONSE)),
    SEED("committed", STEP("r") "\0" NUMBER(1, "11") NUMBER(2, "7")),
    SEED("request", GREETING("") OPEN("\x01", "/one", LINE("grpc-timeout", "60S"))
                        DATA("\x01", "\x01", MESSAGE("hello"))),
    SEED("streamed",
         GREETING("\0\x04\0\0\0\x08") OPEN("\x01", "/many", "") OPEN("\x03", "/many", "")
             DATA("\0", "\x01", MESSAGE("longer than the window")) STEP("c") CONTROL(
                 "\x08", "\x01", "\0\0\x01\0") DATA("\0", "\x03", MESSAGE("pause") MESSAGE("more"))
                 STEP("c") DATA("\x01", "\x01", "") CONTROL("\x03", "\x03", "\0\0\0\x08")
                     CONTROL("\x06", "\0", "8 bytes.")),
    SEED("ok", STEP("s") SETTINGS("") ANSWER("\x01") DATA("\0", "\x01", MESSAGE("reply"))
                   STATUS("\x01", "0", "")),
    SEED("denied",
         STEP("s") SETTINGS("") ANSWER("\x03") DATA("\0", "\x03", MESSAGE("one")) STEP("s")
             STATUS("\x03", "10",
                    LINE("grpc-message", "no%20good") LINE("grpc-status-details-bin", DETAILS))),
    SEED("unsupported", STEP("s") SETTINGS("") HEADERS("\x05", "\x01", LINE(":status", "404"))
                            CONTROL("\x07", "\0", "\0\0\0\x01\0\0\0\0")),
    {0},
};

const fuzz_target fuzz_grpc = {.name = "grpc", .steps = steps, .seeds = seeds, .end = end};
