/* What `config sign` reads: an update's file, and the configuration that it is held against. */
#include "base/text.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "tools/update/changes.h"
#include "tools/update/update_file.h"

static slv_writer configuration;
static slv_view current;

static void forget(void)
{
    slv_writer_clear(&configuration);
    current = (slv_view){0};
}

static void take_configuration(slv_view bytes)
{
    forget();
    slv_write(&configuration, bytes);
    if (!TAKES(slv_current_configuration(slv_writer_view(&configuration), SLV_LITERAL("mychannel"),
                                         &current, ERR))) {
        forget();
    }
}

/* It can neither steer a terminal nor pass for two lines. */
static void check_line(const cJSON *line)
{
    SLV_AUTO(slv_writer_clear) slv_writer escaped = {0};
    slv_write_escaped(&escaped, slv_json_view(line));
    REQUIRE(escaped.len && slv_view_equal(slv_writer_view(&escaped), slv_json_view(line)));
}

static void check_change(const cJSON *change)
{
    const cJSON *was = slv_json_get(change, "was");
    const cJSON *now = slv_json_get(change, "now");
    const slv_view action = slv_json_view(slv_json_get(change, "action"));
    check_line(slv_json_get(change, "what"));
    check_line(slv_json_get(change, "path"));
    SLV_JSON_EACH (line, was) {
        check_line(line);
    }
    SLV_JSON_EACH (line, now) {
        check_line(line);
        fuzz_reach(slv_view_contains(slv_json_view(line), SLV_LITERAL("UNREADABLE")) ? "unreadable"
                                                                                     : "read");
    }
    REQUIRE(current.data || !slv_json_first(was));
    REQUIRE(!slv_view_is(action, "adds") || (slv_json_first(now) && !slv_json_first(was)));
    REQUIRE(!slv_view_is(action, "removes") || (slv_json_first(was) && !slv_json_first(now)));
    fuzz_reach((const char *)action.data);
}

static void take_update(slv_view bytes)
{
    slv_update_file file;
    if (!TAKES(slv_update_file_parse(bytes, &file, ERR))) {
        return;
    }
    SLV_AUTO(slv_json_freep)
    cJSON *signatures = slv_update_file_describe_signatures(&file, SLV_LITERAL(THIRTY_TWO_BYTES));
    REQUIRE(signatures && slv_json_count(signatures) == file.update.signatures.count);
    SLV_AUTO(slv_json_freep) cJSON *changes = NULL;
    if (!TAKES(slv_update_describe(file.update.changes, current, &changes, ERR))) {
        fuzz_reach(fuzz_error.status == SLV_E_REJECTED ? "stale" : "refused");
        return;
    }
    SLV_JSON_EACH (change, changes) {
        check_change(change);
    }
}

static const fuzz_step steps[] = {{'c', take_configuration}, {'u', take_update}, {0}};

#define ENTRY(map, key, version, rest)  FIELD(map, FIELD(1, key) FIELD(2, NUMBER(1, version) rest))
#define SUBGROUP(key, version, members) ENTRY(2, key, version, members FIELD(5, "Admins"))
#define VALUE(key, version, content)    ENTRY(3, key, version, FIELD(2, content) FIELD(3, "Admins"))
#define POLICY(key, type, content)      ENTRY(4, key, "1", FIELD(2, NUMBER(1, type) FIELD(2, content)))

#define CA   PEM("CERTIFICATE", CERTIFICATE(NAME("ca")))
#define UNIT FIELD(1, CA) FIELD(2, "admin")
#define AN_MSP                                                                                     \
    FIELD(2, FIELD(1, "A") FIELD(2, CA) FIELD(5, "crl") FIELD(11, NUMBER(1, "1") FIELD(4, UNIT)))
#define RAFT(port)                                                                                 \
    FIELD(1, "etcdraft")                                                                           \
    FIELD(2, FIELD(1, FIELD(1, "host") NUMBER(2, port)) FIELD(2, FIELD(1, "1s")))
#define ONE_OF_TWO                                                                                 \
    FIELD(2, FIELD(2, NUMBER(1, "1") FIELD(2, NUMBER(1, "0")) FIELD(2, NUMBER(1, "1"))))           \
    FIELD(3, FIELD(2, FIELD(1, "A") NUMBER(2, "1")))                                               \
    FIELD(3, NUMBER(1, "2") FIELD(2, FIELD(1, "A") FIELD(2, CA)))

#define CURRENT(members) STEP("c") NUMBER(1, "3") FIELD(2, members)
#define SIGNATURE        FIELD(2, FIELD(1, FIELD(1, USE(C))) FIELD(2, "signature") FIELD(1001, "seal"))
#define UPDATE(read, written)                                                                      \
    CREATOR("admin")                                                                               \
    STEP("u")                                                                                      \
    FIELD(1, FIELD(1, FIELD(1, NUMBER(1, "2") FIELD(4, "mychannel"))) FIELD(                       \
                 2, FIELD(1, FIELD(1, "mychannel") FIELD(2, read) FIELD(3, written)) SIGNATURE))

static const fuzz_seed seeds[] = {
    SEED("adds",
         UPDATE("", SUBGROUP("Application", "1", SUBGROUP("A", "0", VALUE("MSP", "0", AN_MSP))))),
    SEED("removes", CURRENT(SUBGROUP("Application", "1", SUBGROUP("A", "0", "")))
                        UPDATE("", SUBGROUP("Application", "2", ""))),
    SEED("changes", CURRENT(VALUE("ConsensusType", "1", RAFT("1")))
                        UPDATE("", VALUE("ConsensusType", "2", RAFT("2") NUMBER(3, "1")))),
    SEED("stale", CURRENT(VALUE("BatchSize", "2", "")) UPDATE(VALUE("BatchSize", "1", ""), "")),
    SEED("sets", UPDATE("", POLICY("Admins", "1", ONE_OF_TWO))),
    SEED("read", UPDATE("", POLICY("Readers", "3", FIELD(1, "Readers") NUMBER(2, "2")))),
    SEED("read",
         UPDATE("", VALUE("ACLs", "1", FIELD(1, FIELD(1, "a\n") FIELD(2, FIELD(1, "/b")))))),
    SEED("unreadable", UPDATE("", VALUE("BatchTimeout", "1", FIELD(1, "1s") FIELD(1, "2s")))),
    SEED("refused", UPDATE("", VALUE("MSP", "1", "") VALUE("MSP", "1", ""))),
    {0},
};

const fuzz_target fuzz_update = {.name = "update", .steps = steps, .seeds = seeds, .end = forget};
