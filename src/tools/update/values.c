/* The values of a configuration, by tables of their fields. The numbers are those of fabric-protos:
 * common/configuration.proto, msp/msp_config.proto, and orderer/ and peer/configuration.proto. */
#include "tools/update/facts.h"

#include <inttypes.h>

#include "base/pb.h"

typedef enum form {
    TEXT,
    NUMBER,
    CHOICE, /* a number, of which 0 and 1 have `names`; it is told even when it is absent */
    CERTIFICATE,
    OPAQUE,
    PARTS, /* a message whose `fields` share one line */
    LINES, /* a message whose `fields` have a line each */
} form;

/* A list of these ends with {0}. */
typedef struct field {
    uint32_t number;
    form form;
    const char *label; /* may be empty */
    bool repeated;
    const struct field *fields;
    const char *names[2];
} field;

#define FIELDS(...) .fields = ((const field[]){__VA_ARGS__, {0}})

static const field unit[] = {{2, TEXT, .label = ""}, {1, CERTIFICATE, .label = "under"}, {0}};

static const field x509_msp[] = {
    {1, TEXT, .label = "MSP id"},
    {2, CERTIFICATE, "root CA", .repeated = true},
    {3, CERTIFICATE, "intermediate CA", .repeated = true},
    {4, CERTIFICATE, "administrator", .repeated = true},
    {5, OPAQUE, "revocation list of", .repeated = true},
    {7, PARTS, "organisational unit", .repeated = true, .fields = unit},
    {8, PARTS, "hashes",
     FIELDS({1, TEXT, .label = "for signatures"}, {2, TEXT, .label = "for identities"})},
    {9, CERTIFICATE, "TLS root CA", .repeated = true},
    {10, CERTIFICATE, "TLS intermediate CA", .repeated = true},
    {11, LINES, "",
     FIELDS({1, CHOICE, "roles by unit are", .names = {"off", "on"}},
            {2, PARTS, "unit of clients", .fields = unit},
            {3, PARTS, "unit of peers", .fields = unit},
            {4, PARTS, "unit of administrators", .fields = unit},
            {5, PARTS, "unit of orderers", .fields = unit})},
    {0},
};

static const field raft[] = {
    {1, PARTS, "consenter", .repeated = true,
     FIELDS({1, TEXT, .label = ""}, {2, NUMBER, .label = "port"},
            {3, CERTIFICATE, .label = "TLS client"}, {4, CERTIFICATE, .label = "TLS server"})},
    {2, LINES, "",
     FIELDS({1, TEXT, .label = "tick interval"}, {2, NUMBER, .label = "election ticks"},
            {3, NUMBER, .label = "heartbeat ticks"}, {4, NUMBER, .label = "most blocks in flight"},
            {5, NUMBER, .label = "bytes between snapshots"})},
    {0},
};

#define MSP_TYPE                                                                                   \
    {                                                                                              \
        1, CHOICE, "type", .names = { "X.509", "Idemix" }                                          \
    }
#define CONSENSUS_TYPE                                                                             \
    {                                                                                              \
        1, TEXT, .label = "type"                                                                   \
    }
#define MAINTENANCE                                                                                \
    {                                                                                              \
        3, CHOICE, "maintenance mode is", .names = { "off", "on" }                                 \
    }

static const field addresses[] = {{1, TEXT, "endpoint", .repeated = true}, {0}};

typedef struct value_kind {
    const char *key;
    const char *title;
    const field *fields;
    bool (*fits)(slv_view value); /* NULL if every value with that key does */
} value_kind;

static bool is_x509(slv_view msp)
{
    uint64_t type;
    return SLV_PB_PARSE(msp, "MSPConfig", NULL, SLV_PB_NUMBER(1, "type", &type)) == SLV_OK && !type;
}

static bool is_raft(slv_view consensus)
{
    slv_view type;
    return SLV_PB_PARSE(consensus, "ConsensusType", NULL, SLV_PB_BYTES(1, "type", &type)) ==
               SLV_OK &&
           slv_view_is(type, "etcdraft");
}

static const value_kind kinds[] = {
    {"MSP", "the MSP", FIELDS(MSP_TYPE, {2, LINES, "", .fields = x509_msp}), .fits = is_x509},
    {"MSP", "the MSP", FIELDS(MSP_TYPE, {2, OPAQUE, .label = "settings of"})},
    {"AnchorPeers", "the anchor peers",
     FIELDS({1, PARTS, "anchor peer", .repeated = true,
             FIELDS({1, TEXT, .label = ""}, {2, NUMBER, .label = "port"})})},
    {"Endpoints", "the orderers' endpoints", .fields = addresses},
    {"OrdererAddresses", "the orderers' endpoints", .fields = addresses},
    {"ConsensusType", "the consensus",
     FIELDS(CONSENSUS_TYPE, {2, LINES, "", .fields = raft}, MAINTENANCE), .fits = is_raft},
    {"ConsensusType", "the consensus",
     FIELDS(CONSENSUS_TYPE, {2, OPAQUE, .label = "options of"}, MAINTENANCE)},
    {"Orderers", "the BFT consenters",
     FIELDS({1, PARTS, "consenter", .repeated = true,
             FIELDS({1, NUMBER, .label = "number"}, {2, TEXT, .label = "at"},
                    {3, NUMBER, .label = "port"}, {4, TEXT, .label = "of"},
                    {5, CERTIFICATE, .label = "identity"}, {6, CERTIFICATE, .label = "TLS client"},
                    {7, CERTIFICATE, .label = "TLS server"})})},
    {"Capabilities", "the capabilities",
     FIELDS({1, PARTS, "capability", .repeated = true,
             FIELDS({1, TEXT, .label = ""}, {2, PARTS, "", .fields = (const field[]){{0}}})})},
    {"BatchSize", "the batch size",
     FIELDS({1, NUMBER, .label = "most transactions"}, {2, NUMBER, .label = "most bytes"},
            {3, NUMBER, .label = "preferred bytes"})},
    {"BatchTimeout", "the batch timeout", FIELDS({1, TEXT, .label = "timeout"})},
    {"ACLs", "the ACLs",
     FIELDS({1, PARTS, "resource", .repeated = true,
             FIELDS({1, TEXT, .label = ""},
                    {2, PARTS, "", FIELDS({1, TEXT, .label = "needs the policy"})})})},
    {"ChannelRestrictions", "the limit on channels", FIELDS({1, NUMBER, .label = "most channels"})},
    {"HashingAlgorithm", "the hash of blocks", FIELDS({1, TEXT, .label = "algorithm"})},
    {"Consortium", "the consortium", FIELDS({1, TEXT, .label = "name"})},
};

const char *slv_value_title(slv_view key)
{
    for (size_t i = 0; i < SLV_COUNT(kinds); i++) {
        if (slv_view_is(key, kinds[i].key)) {
            return kinds[i].title;
        }
    }
    return NULL;
}

static const field *find_field(const field *fields, uint32_t number)
{
    while (fields->number && fields->number != number) {
        fields++;
    }
    return fields->number ? fields : NULL;
}

static void start_part(slv_writer *out, const char *label)
{
    if (*label && out->len && !strchr(" \n", out->data[out->len - 1])) {
        slv_write_u8(out, ' ');
    }
    slv_write_text(out, label);
}

static void write_scalar(slv_writer *out, const field *known, const slv_pb_field *read)
{
    slv_write_u8(out, ' ');
    if (known->form == CHOICE && read->value < SLV_COUNT(known->names)) {
        slv_write_text(out, known->names[read->value]);
    } else if (known->form == CHOICE || known->form == NUMBER) {
        slv_write_format(out, "%" PRIu64, read->value);
    } else if (known->form == TEXT) {
        slv_write_config_word(out, read->bytes);
    } else if (known->form == CERTIFICATE) {
        slv_write_config_certificate(out, read->bytes);
    } else {
        slv_write_config_digest(out, read->bytes);
    }
}

/* NOLINTBEGIN(misc-no-recursion): the tables fix the depth, and no input does. */
static bool write_message(slv_writer *out, const field *fields, slv_view message, const char *end);

static bool write_field(slv_writer *out, const field *known, const slv_pb_field *read,
                        const char *end)
{
    const bool is_number = known->form == NUMBER || known->form == CHOICE;
    if (read->wire != (is_number ? SLV_PB_VARINT : SLV_PB_DELIMITED)) {
        return false;
    }
    if (known->form == LINES) {
        return write_message(out, known->fields, read->bytes, end);
    }
    start_part(out, known->label);
    if (known->form != PARTS) {
        write_scalar(out, known, read);
    } else if (!write_message(out, known->fields, read->bytes, "")) {
        return false;
    }
    slv_write_text(out, end);
    return true;
}

/* False for a field that comes twice, as Fabric would heed only one of the two. */
static bool write_message(slv_writer *out, const field *fields, slv_view message, const char *end)
{
    uint32_t seen = 0; /* a bit for each known number */
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        slv_pb_field read;
        if (slv_pb_read_field(&in, &read, NULL) != SLV_OK) {
            return false;
        }
        const field *known = find_field(fields, read.number);
        if (!known) {
            start_part(out, "other field");
            slv_write_format(out, " %" PRIu32 " of ", read.number);
            slv_write_config_digest(out, read.raw);
            slv_write_text(out, end);
            continue;
        }
        const uint32_t bit = 1U << known->number;
        if (((seen & bit) && !known->repeated) || !write_field(out, known, &read, end)) {
            return false;
        }
        seen |= bit;
    }
    for (const field *at = fields; at->number; at++) {
        if (at->form == CHOICE && !(seen & 1U << at->number)) {
            (void)write_field(out, at, &(slv_pb_field){.wire = SLV_PB_VARINT}, end);
        }
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */

void slv_write_value_facts(slv_writer *lines, slv_view key, slv_view value)
{
    const size_t start = lines->len;
    const value_kind *kind = kinds;
    const value_kind *const none = kinds + SLV_COUNT(kinds);
    while (kind < none && !(slv_view_is(key, kind->key) && (!kind->fits || kind->fits(value)))) {
        kind++;
    }
    if (kind < none && write_message(lines, kind->fields, value, "\n")) {
        return;
    }
    slv_writer_truncate(lines, start);
    slv_write_text(lines, kind < none ? "UNREADABLE content of " : "content of ");
    slv_write_config_digest(lines, value);
    slv_write_u8(lines, '\n');
}
