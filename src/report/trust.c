#include "report/trust.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "report/audit/json.h"
#include "report/output.h"

static void write_range(slv_writer *out, slv_block_range range)
{
    slv_write_format(out, "from block %" PRIu64, range.first);
    if (range.last != SLV_NO_LAST_BLOCK) {
        slv_write_format(out, " to %" PRIu64, range.last);
    }
}

static void write_choices(slv_writer *out, const char *const *names, size_t count, const char *all)
{
    for (size_t i = 0; i < count; i++) {
        slv_write_format(out, "%s%s", i ? " or " : "", names[i]);
    }
    slv_write_text(out, count ? "" : all);
}

void slv_write_left_open(slv_writer *out, const slv_rule *rule)
{
    const bool whole_channel = slv_rule_is_whole_channel(rule);
    const char *ways[5];
    size_t count = 0;
    if (rule->msp_count) {
        ways[count++] = "write as another organisation";
    }
    if (rule->exempt_count) {
        ways[count++] = "write as an exempt identity";
    }
    if (rule->algorithms & ~SLV_POST_QUANTUM_ALGORITHMS) {
        ways[count++] = "forge the seals of ECDSA keys";
    }
    if (rule->level == SLV_SEAL_REQUESTS) {
        ways[count++] = "give a sealed request other results";
    } else if (rule->level == SLV_SEAL_TRANSACTIONS) {
        ways[count++] = whole_channel ? "invent endorsements and administrators' signatures"
                                      : "invent endorsements";
    } else if (rule->endorser_msp_count) {
        ways[count++] = "invent other organisations' endorsements";
    }
    if (!whole_channel || rule->level == SLV_SEAL_REQUESTS) {
        ways[count++] = "change the chaincode's definition or the channel's configuration";
    }
    for (size_t i = 0; i < count; i++) {
        slv_write_format(out, "%s%s", i ? ", " : "", ways[i]);
    }
}

static void print_level(const slv_rule *rule)
{
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    if (rule->level == SLV_SEAL_EVERYTHING) {
        slv_write_text(&line, ", with endorsements by ");
        write_choices(&line, rule->endorser_msp_ids, rule->endorser_msp_count, "any organisation");
    }
    slv_print_line("            seals are due on %s%s", slv_seal_level_name(rule->level),
                   slv_writer_text(&line));
    slv_writer_truncate(&line, 0);
    slv_write_left_open(&line, rule);
    if (slv_rule_is_complete(rule)) {
        slv_print_line(
            "            this leaves a forger nothing, in any chaincode, in lifecycle or "
            "in the configuration");
    } else {
        slv_print_line("            a forger can still %s", slv_writer_text(&line));
    }
}

static void print_rule(const slv_rule *rule)
{
    slv_algorithm_names algorithms = slv_algorithms_list(rule->algorithms);
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    write_range(&line, rule->blocks);
    slv_write_text(&line, ", by ");
    write_choices(&line, rule->msp_ids, rule->msp_count, "any organisation");
    slv_write_text(&line, ", with ");
    write_choices(&line, algorithms.names,
                  rule->algorithms == SLV_POST_QUANTUM_ALGORITHMS ? 0 : algorithms.count,
                  "any post-quantum key");
    slv_print_line("rule      %s is sealed %s", rule->chaincode, slv_writer_text(&line));
    for (size_t i = 0; i < rule->exempt_count; i++) {
        slv_print_line("            except by %s of %s", rule->exempt[i].subject,
                       rule->exempt[i].msp_id);
    }
    print_level(rule);
}

static void print_root(const slv_root *root)
{
    SLV_AUTO(slv_writer_clear) slv_writer range = {0};
    write_range(&range, root->blocks);
    slv_print_line("root      %s: %s key %s, %s", root->msp_id,
                   slv_algorithm_name(slv_key_algorithm(root->key)),
                   slv_hex(slv_key_id(root->key)).text, slv_writer_text(&range));
}

static cJSON *json_of_names(const char *const *names, size_t count)
{
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++) {
        array = slv_json_appended(array, slv_json_string(names[i]));
    }
    return array;
}

static cJSON *json_of_last(slv_block_range range)
{
    return range.last == SLV_NO_LAST_BLOCK ? cJSON_CreateNull()
                                           : slv_json_integer((int64_t)range.last);
}

static cJSON *json_of_rule(const slv_rule *rule)
{
    cJSON *exempt = cJSON_CreateArray();
    for (size_t i = 0; i < rule->exempt_count; i++) {
        exempt =
            slv_json_appended(exempt, slv_json_pack("{s:s, s:s}", "msp_id", rule->exempt[i].msp_id,
                                                    "subject", rule->exempt[i].subject));
    }
    slv_algorithm_names algorithms = slv_algorithms_list(rule->algorithms);
    const bool whole_channel = slv_rule_is_whole_channel(rule);
    return slv_json_pack(
        "{s:o, s:b, s:b, s:I, s:o, s:o, s:o, s:o, s:s, s:o}", "chaincode",
        whole_channel ? cJSON_CreateNull() : slv_json_string(rule->chaincode), "whole_channel",
        whole_channel, "complete", slv_rule_is_complete(rule), "from_block",
        (int64_t)rule->blocks.first, "to_block", json_of_last(rule->blocks), "msp_ids",
        rule->msp_count ? json_of_names(rule->msp_ids, rule->msp_count) : cJSON_CreateNull(),
        "algorithms", json_of_names(algorithms.names, algorithms.count), "exempt", exempt, "seals",
        slv_seal_level_name(rule->level), "endorser_msp_ids",
        rule->endorser_msp_count ? json_of_names(rule->endorser_msp_ids, rule->endorser_msp_count)
                                 : cJSON_CreateNull());
}

static cJSON *json_of_root(const slv_root *root)
{
    return slv_json_pack("{s:s, s:o, s:s, s:I, s:o}", "msp_id", root->msp_id, "key_id",
                         slv_json_hex(slv_key_id(root->key)), "algorithm",
                         slv_algorithm_name(slv_key_algorithm(root->key)), "from_block",
                         (int64_t)root->blocks.first, "to_block", json_of_last(root->blocks));
}

static cJSON *json_of_trust(const slv_trust *trust)
{
    cJSON *roots = cJSON_CreateArray();
    for (size_t i = 0; i < trust->root_count; i++) {
        roots = slv_json_appended(roots, json_of_root(&trust->roots[i]));
    }
    cJSON *rules = cJSON_CreateArray();
    for (size_t i = 0; i < trust->rule_count; i++) {
        rules = slv_json_appended(rules, json_of_rule(&trust->rules[i]));
    }
    cJSON *acknowledged = cJSON_CreateArray();
    for (size_t i = 0; i < trust->acknowledged.count; i++) {
        acknowledged =
            slv_json_appended(acknowledged, slv_acknowledgement_json(&trust->acknowledged.each[i]));
    }
    cJSON *gates = trust->has_gates
                       ? slv_json_pack("{s:I, s:o}", "from_block", (int64_t)trust->gated.first,
                                       "to_block", json_of_last(trust->gated))
                       : cJSON_CreateNull();
    return slv_json_pack("{s:b, s:I, s:s, s:o, s:s, s:I, s:o, s:o, s:o, s:o, s:o}", "ok", true,
                         "version", (int64_t)trust->version, "channel", trust->channel, "genesis",
                         slv_json_hex(SLV_VIEW_OF(trust->genesis)), "registry", trust->registry,
                         "rollup_deadline_blocks", (int64_t)trust->rollup_deadline_blocks, "gates",
                         gates, "roots", roots, "rules", rules, "acknowledged", acknowledged,
                         "sha384", slv_json_hex(SLV_VIEW_OF(trust->file_hash)));
}

slv_status slv_trust_report(const slv_trust *trust, bool json, slv_error *err)
{
    if (json) {
        return slv_print_json(json_of_trust(trust), err);
    }
    slv_print_line("version   %" PRIu64, trust->version);
    slv_print_line("channel   %s", trust->channel);
    slv_print_line("genesis   %s", slv_hex(SLV_VIEW_OF(trust->genesis)).text);
    slv_print_line("registry  %s", trust->registry);
    slv_print_line("roll-ups  are due within %" PRIu64 " blocks", trust->rollup_deadline_blocks);
    if (trust->has_gates) {
        SLV_AUTO(slv_writer_clear) slv_writer range = {0};
        write_range(&range, trust->gated);
        slv_print_line("gates     enforce before every orderer %s", slv_writer_text(&range));
    }
    for (size_t i = 0; i < trust->root_count; i++) {
        print_root(&trust->roots[i]);
    }
    for (size_t i = 0; i < trust->rule_count; i++) {
        print_rule(&trust->rules[i]);
    }
    for (size_t i = 0; i < trust->acknowledged.count; i++) {
        const slv_acknowledgement *entry = &trust->acknowledged.each[i];
        slv_print_line("finding   %s%s%s is acknowledged: %s",
                       slv_acknowledgement_describe(entry).text,
                       *entry->tx_id ? ", transaction " : "", entry->tx_id, entry->reason);
    }
    slv_print_line("sha384    %s", slv_hex(SLV_VIEW_OF(trust->file_hash)).text);
    return SLV_OK;
}

slv_status slv_trust_report_upgrade(const slv_trust *trust, const char *path, bool changed,
                                    bool json, slv_error *err)
{
    const slv_view hash = SLV_VIEW_OF(trust->file_hash);
    if (json) {
        return slv_print_json(slv_json_pack("{s:b, s:I, s:b, s:o}", "ok", true, "version",
                                            (int64_t)trust->version, "changed", changed, "sha384",
                                            slv_json_hex(hash)),
                              err);
    }
    slv_print_line("%s is of version %" PRIu64 " %s.", path, trust->version,
                   changed ? "now" : "already");
    slv_print_line(
        "Before anyone enrols a key under it, every organisation on %s must have upgraded",
        trust->channel);
    slv_print_line(
        "its guards, signers, auditors and witnesses, and whoever verifies its receipts.");
    slv_print_line(
        "Selvage 1.0 refuses this file. Under the old file, it distrusts all keys of an");
    slv_print_line("organisation that has one enrolment of version 2.");
    slv_print_line("Then each organisation runs `selvage upgrade-keys`.");
    slv_print_line("sha384    %s", slv_hex(hash).text);
    return SLV_OK;
}
