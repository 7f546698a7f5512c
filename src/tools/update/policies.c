/* A policy as configtx.yaml spells one. See common/policies.proto and msp/msp_principal.proto. */
#include "tools/update/facts.h"

#include <inttypes.h>

#include "base/pb.h"

enum {
    TYPE_SIGNATURE = 1,
    TYPE_IMPLICIT_META = 3,
    DEPTH_MAX = 16,
    PRINCIPALS_MAX = 4096,
    /* Four bytes of a rule can repeat a long principal, so time and text are bounded too. */
    READ_PER_BYTE = 16,
    RULE_MAX_BYTES = 1 << 20,
};

static bool write_role(slv_writer *out, slv_view bytes)
{
    static const char *const roles[] = {"member", "admin", "client", "peer", "orderer"};
    slv_view msp_id;
    uint64_t role;
    if (SLV_PB_PARSE(bytes, "MSPRole", NULL, SLV_PB_BYTES(1, "msp_identifier", &msp_id),
                     SLV_PB_NUMBER(2, "role", &role)) != SLV_OK ||
        role >= SLV_COUNT(roles)) {
        return false;
    }
    slv_write_config_word(out, msp_id);
    slv_write_format(out, ".%s", roles[role]);
    return true;
}

static bool write_identity(slv_writer *out, slv_view bytes)
{
    slv_view msp_id;
    slv_view pem;
    if (SLV_PB_PARSE(bytes, "SerializedIdentity", NULL, SLV_PB_BYTES(1, "mspid", &msp_id),
                     SLV_PB_BYTES(2, "id_bytes", &pem)) != SLV_OK) {
        return false;
    }
    slv_write_config_certificate(out, pem);
    slv_write_text(out, " of ");
    slv_write_config_word(out, msp_id);
    return true;
}

static bool write_principal(slv_writer *out, slv_view bytes)
{
    enum {
        ROLE = 0,
        IDENTITY = 2
    };
    uint64_t kind;
    slv_view principal;
    if (SLV_PB_PARSE(bytes, "MSPPrincipal", NULL, SLV_PB_NUMBER(1, "classification", &kind),
                     SLV_PB_BYTES(2, "principal", &principal)) != SLV_OK) {
        return false;
    }
    if (kind == ROLE || kind == IDENTITY) {
        return kind == ROLE ? write_role(out, principal) : write_identity(out, principal);
    }
    slv_write_format(out, "a principal of kind %" PRIu64 " and ", kind);
    slv_write_config_digest(out, principal);
    return true;
}

typedef struct principals {
    slv_view each[PRINCIPALS_MAX];
    size_t count;
    size_t bytes_left; /* for all the times that one is named */
} principals;

/* A rule is one field: an index among the principals, or N of some rules. */
/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it. */
static bool write_rule(slv_writer *out, slv_view rule, principals *all, unsigned depth)
{
    slv_reader in = slv_reader_of(rule);
    slv_pb_field only;
    if (depth > DEPTH_MAX || out->len > RULE_MAX_BYTES ||
        slv_pb_read_field(&in, &only, NULL) != SLV_OK || !slv_reader_done(&in)) {
        return false;
    }
    if (only.number == 1 && only.wire == SLV_PB_VARINT) {
        if (only.value >= all->count || all->each[only.value].len > all->bytes_left) {
            return false;
        }
        all->bytes_left -= all->each[only.value].len;
        return write_principal(out, all->each[only.value]);
    }
    uint64_t needed;
    slv_pb_list rules;
    /* Fabric keeps the low 32 bits of N, with a sign: a huge one may ask for nobody. */
    if (only.number != 2 || only.wire != SLV_PB_DELIMITED ||
        SLV_PB_PARSE(only.bytes, "NOutOf", NULL, SLV_PB_NUMBER(1, "n", &needed),
                     SLV_PB_LIST(2, "rules", &rules)) != SLV_OK ||
        needed > INT32_MAX) {
        return false;
    }
    slv_write_format(out, "%s%" PRIu64 " of (", needed ? "" : "NOBODY: ", needed);
    const char *joint = "";
    for (slv_view each; slv_pb_list_next(&rules, &each); joint = ", ") {
        slv_write_text(out, joint);
        if (!write_rule(out, each, all, depth + 1)) {
            return false;
        }
    }
    slv_write_u8(out, ')');
    return true;
}

static bool write_signature_policy(slv_writer *out, slv_view envelope)
{
    slv_view rule;
    slv_pb_list identities;
    principals all;
    all.bytes_left = READ_PER_BYTE * envelope.len;
    if (SLV_PB_PARSE(envelope, "SignaturePolicyEnvelope", NULL, SLV_PB_BYTES(2, "rule", &rule),
                     SLV_PB_LIST(3, "identities", &identities)) != SLV_OK ||
        identities.count > PRINCIPALS_MAX) {
        return false;
    }
    for (all.count = 0; all.count < PRINCIPALS_MAX; all.count++) {
        if (!slv_pb_list_next(&identities, &all.each[all.count])) {
            break;
        }
    }
    slv_write_text(out, "signed by ");
    return write_rule(out, rule, &all, 0);
}

static bool write_implicit_policy(slv_writer *out, slv_view bytes)
{
    static const char *const rules[] = {"ANY", "ALL", "MAJORITY"};
    slv_view name;
    uint64_t rule;
    if (SLV_PB_PARSE(bytes, "ImplicitMetaPolicy", NULL, SLV_PB_BYTES(1, "sub_policy", &name),
                     SLV_PB_NUMBER(2, "rule", &rule)) != SLV_OK ||
        rule >= SLV_COUNT(rules)) {
        return false;
    }
    slv_write_format(out, "rule %s ", rules[rule]);
    slv_write_config_word(out, name);
    return true;
}

void slv_write_policy_facts(slv_writer *lines, slv_view policy)
{
    const size_t start = lines->len;
    uint64_t type;
    slv_view value;
    if (SLV_PB_PARSE(policy, "Policy", NULL, SLV_PB_NUMBER(1, "type", &type),
                     SLV_PB_BYTES(2, "value", &value)) != SLV_OK ||
        !((type == TYPE_SIGNATURE && write_signature_policy(lines, value)) ||
          (type == TYPE_IMPLICIT_META && write_implicit_policy(lines, value)))) {
        slv_writer_truncate(lines, start);
        slv_write_text(lines, "UNREADABLE content of ");
        slv_write_config_digest(lines, policy);
    }
    slv_write_u8(lines, '\n');
}
