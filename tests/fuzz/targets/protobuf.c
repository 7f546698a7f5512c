/* The strict protobuf reader, and the other small parsers of src/base. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/pb.h"
#include "base/text.h"
#include "base/yaml.h"
#include "client/peer/connection.h"
#include "fabric/proto.h"
#include "fabric/proto/common.pb-c.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "services/guard/config.h"

static void write_field(slv_writer *out, const slv_pb_field *field)
{
    slv_write_varint(out, (uint64_t)field->number << 3 | field->wire);
    if (field->wire == SLV_PB_VARINT) {
        slv_write_varint(out, field->value);
    } else if (field->wire == SLV_PB_DELIMITED) {
        slv_write_delimited(out, field->bytes);
    } else {
        slv_write(out, field->bytes);
    }
}

/* Each field has one encoding, so writing what was read gives the same bytes. */
static void fields(slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    slv_reader in = slv_reader_of(bytes);
    for (slv_pb_field field; !slv_reader_done(&in) && TAKES(slv_pb_read_field(&in, &field, ERR));) {
        size_t start = again.len;
        write_field(&again, &field);
        REQUIRE(slv_view_equal(field.raw, slv_view_skip(slv_writer_view(&again), start)));
        fuzz_reach("field");
    }
    slv_write(&again, in.rest);
    REQUIRE(slv_view_equal(bytes, slv_writer_view(&again)));
}

/* What the strict reader takes, protobuf-c reads the same. */
static void message(slv_view bytes)
{
    slv_view payload, signature;
    uint64_t number;
    slv_pb_list list;
    if (!TAKES(SLV_PB_PARSE(bytes, "message", ERR, SLV_PB_BYTES(1, "payload", &payload),
                            SLV_PB_BYTES(2, "signature", &signature),
                            SLV_PB_NUMBER(3, "number", &number), SLV_PB_LIST(4, "list", &list)))) {
        return;
    }
    size_t count = 0;
    for (slv_view item; slv_pb_list_next(&list, &item);) {
        count++;
    }
    REQUIRE(count == list.count);
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    Fabric__Envelope *envelope = NULL;
    MUST(SLV_PROTO_UNPACK(fabric__envelope, bytes, &arena, &envelope, ERR));
    REQUIRE(slv_view_equal(payload, slv_proto_view(envelope->payload)));
    REQUIRE(slv_view_equal(signature, slv_proto_view(envelope->signature)));
    fuzz_reach("message");
}

static void check_encoding(slv_view bytes, void (*encode)(slv_writer *, slv_view),
                           slv_status (*decode)(slv_view, slv_writer *, slv_error *))
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_AUTO(slv_writer_clear) slv_writer back = {0};
    encode(&text, bytes);
    MUST(decode(slv_writer_view(&text), &back, ERR));
    REQUIRE(slv_view_equal(bytes, slv_writer_view(&back)));
}

/* A space in front keeps the first line from the decoder that takes whole blocks. */
static void encoded(slv_view bytes)
{
    check_encoding(bytes, slv_write_hex, slv_hex_decode);
    check_encoding(bytes, slv_write_base64, slv_base64_decode);
    check_encoding(bytes, slv_write_base64url, slv_base64_decode);
    SLV_AUTO(slv_writer_clear) slv_writer spaced = {0};
    SLV_AUTO(slv_writer_clear) slv_writer quickly = {0};
    SLV_AUTO(slv_writer_clear) slv_writer slowly = {0};
    slv_write_u8(&spaced, ' ');
    slv_write(&spaced, bytes);
    bool good = TAKES(slv_base64_decode(bytes, &quickly, ERR));
    REQUIRE(good == TAKES(slv_base64_decode(slv_writer_view(&spaced), &slowly, ERR)));
    REQUIRE(slv_view_equal(slv_writer_view(&quickly), slv_writer_view(&slowly)));
    if (good && TAKES(slv_hex_decode(bytes, &slowly, ERR))) {
        fuzz_reach("base64 and hex");
    }
}

static void text(slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer escaped = {0};
    slv_write_escaped(&escaped, bytes);
    REQUIRE(fuzz_is_harmless(slv_writer_view(&escaped)) &&
            !strchr(slv_writer_text(&escaped), '\n'));
    REQUIRE(!slv_is_utf8(bytes) || slv_is_utf8(slv_text_trim(bytes)));
    fuzz_reach("text");
}

static void setting(slv_view bytes)
{
    SLV_AUTO(fuzz_copy_clear) fuzz_copy copy = fuzz_copy_text(bytes);
    const char *typed = (const char *)copy.data;
    uint64_t number;
    int64_t value, again;
    slv_address address, same;
    if (TAKES(slv_u64_parse(bytes, &number, ERR))) {
        REQUIRE(number == strtoumax(typed, NULL, 10));
        fuzz_reach("number");
    }
    if (TAKES(slv_time_parse(typed, &value, ERR))) {
        MUST(slv_time_parse(slv_time_text(value).text, &again, ERR));
        REQUIRE(again == value);
        fuzz_reach("time");
    }
    if (TAKES(slv_duration_parse(typed, &value, ERR))) {
        REQUIRE(value >= 0 && value <= SLV_LATEST_UNIX * 1000);
        fuzz_reach("duration");
    }
    if (TAKES(slv_address_parse(typed, &address, ERR))) {
        MUST(slv_address_parse(slv_address_text(&address).text, &same, ERR));
        REQUIRE(same.is_unix == address.is_unix && same.port == address.port &&
                strcmp(same.host, address.host) == 0);
        REQUIRE(slv_address_is_loopback(&same) == slv_address_is_loopback(&address));
        fuzz_reach("address");
    }
}

/* What is read is UTF-8, and reads back alike from each layout. */
static void json(slv_view bytes)
{
    SLV_AUTO(slv_json_freep) cJSON *value = NULL;
    if (!TAKES(slv_json_parse(bytes, SIZE_MAX, &value, ERR))) {
        return;
    }
    REQUIRE(slv_is_utf8(bytes));
    SLV_AUTO(slv_writer_clear) slv_writer compact = {0};
    slv_write_json(&compact, value, SLV_JSON_COMPACT);
    for (unsigned flags = 0; flags <= (SLV_JSON_INDENTED | SLV_JSON_ASCII); flags++) {
        SLV_AUTO(slv_writer_clear) slv_writer laid_out = {0};
        SLV_AUTO(slv_writer_clear) slv_writer again = {0};
        SLV_AUTO(slv_json_freep) cJSON *same = NULL;
        slv_write_json(&laid_out, value, flags);
        MUST(slv_json_parse(slv_writer_view(&laid_out), SIZE_MAX, &same, ERR));
        slv_write_json(&again, same, SLV_JSON_COMPACT);
        REQUIRE(slv_view_equal(slv_writer_view(&compact), slv_writer_view(&again)));
    }
    fuzz_reach("JSON");
}

static void yaml_scalar(slv_view bytes)
{
    slv_view value = slv_text_trim(bytes);
    if (!value.len || !slv_is_utf8(value) || memchr(value.data, '\0', value.len)) {
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    const slv_yaml *root;
    const char *back;
    slv_write_text(&file, "key: ");
    slv_yaml_write_scalar(&file, value);
    MUST(slv_yaml_parse(slv_writer_view(&file), &arena, &root, ERR));
    MUST(slv_yaml_require_text(root, "key", &back, ERR));
    REQUIRE(slv_view_is(value, back));
    fuzz_reach("scalar");
}

static void guard_configuration(slv_view bytes)
{
    SLV_AUTO(slv_guard_config_clear) slv_guard_config config = {0};
    if (TAKES(slv_guard_config_read(fuzz_file(bytes), &config, ERR))) {
        REQUIRE(*config.chaincode && *config.listen.package_id && *config.upstream.package_id);
        REQUIRE(config.channel_count >= 1 && config.channel_count <= SLV_GUARD_CHANNELS_MAX);
        REQUIRE(config.poll_interval_ms > 0 && config.max_view_age_ms > config.poll_interval_ms);
        fuzz_reach("guard configuration");
    }
}

static void profile(slv_view bytes)
{
    SLV_AUTO(slv_connection_clear) slv_connection connection = {0};
    if (TAKES(slv_connection_read_profile(fuzz_file(bytes), &connection, ERR))) {
        REQUIRE(*connection.peer && *connection.msp_id && *connection.msp_dir);
        REQUIRE(connection.timeout_ms >= 0 &&
                connection.timeout_ms <= SLV_CONNECTION_TIMEOUT_MAX_MS);
        fuzz_reach("profile");
    }
}

static const fuzz_step steps[] = {
    {'f', fields},      {'m', message},
    {'e', encoded},     {'t', text},
    {'s', setting},     {'j', json},
    {'y', yaml_scalar}, {'g', guard_configuration},
    {'p', profile},     {0},
};

#define EVERY_WIRE_TYPE                                                                            \
    FIELD(1, "payload")                                                                            \
    FIELD(2, REPEAT(200, "s"))                                                                     \
    NUMBER(3, "18446744073709551615")                                                              \
    FIELD(4, "")                                                                                   \
    FIELD(4, "item")                                                                               \
    "\x29"                                                                                         \
    "8 bytes."                                                                                     \
    "\x35"                                                                                         \
    "four" NUMBER(536870911, "1")

static const fuzz_seed seeds[] = {
    SEED("field", STEP("f") EVERY_WIRE_TYPE),
    SEED("message", STEP("m") EVERY_WIRE_TYPE),
    SEED("base64 and hex", STEP("e") THIRTY_TWO_BYTES THIRTY_TWO_BYTES THIRTY_TWO_BYTES STEP("e")
                               BASE64(THIRTY_TWO_BYTES SIXTEEN_BYTES) "\nQQ=="),
    SEED("text", STEP("t") "\xef\xbb\xbf \xc2\xa0z\xe2\x80\xae\xf0\x9f\x98\x80\x1b[0m\r\n"),
    SEED("number", STEP("s") "18446744073709551615"),
    SEED("time", STEP("s") "2030-01-31T12:00:00.5+01:00"),
    SEED("duration", STEP("s") "90 d"),
    SEED("address", STEP("s") "[::1]:7051" STEP("s") "unix:/run/socket" STEP("s") "127.0.0.1:80"),
    SEED("address", STEP("s") "unix://///run/socket"),
    SEED("JSON", STEP("j") "{\"a\": \"b\", \"long\":\"" REPEAT(70, "x") "\"}"),
    SEED("JSON", STEP("j") "{\"a\": [1, 2.5, null, true, \"\\u00e9\\n\"], \"b\": {}}"),
    SEED("scalar", STEP("y") "CN=a: \"b\" #c\\\xc3\xa9"),
    SEED("scalar", STEP("y") "a%TAG z" STEP("y") "a \xc2\xa0z"),
    SEED("guard configuration",
         STEP("g") "chaincode: asset\nmode: enforce\nlisten: :9999\npackage_id: &id a:1\n"
                   "tls_cert: c\ntls_key: k\ntls_client_ca: a\n"
                   "upstream: {address: 'localhost:1', package_id: *id, tls_ca: a}\n"
                   "state: guard.db\noperations: localhost:2\npass_other_channels: yes\n"
                   "max_seal_age: 5m\nmax_view_age: 30s\npoll_interval: 1s\n"
                   "channels:\n  - trust: trust.yaml\n    profile: ../user.yaml\n"),
    SEED("profile",
         STEP("p") "\xef\xbb\xbf---\r\npeer: localhost:7051\r\nchannel: lab\r\n"
                   "MSP-ID: Org1MSP\r\nmsp_dir: \"msp\"\r\ntls_ca: ca\r\ntimeout: 3s\r\n"),
    {0},
};

const fuzz_target fuzz_protobuf = {.name = "protobuf", .steps = steps, .seeds = seeds};
