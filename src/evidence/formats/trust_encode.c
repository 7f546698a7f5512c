/* Writing a trust file, laid out for the people who will edit it. */
#include "evidence/formats/trust.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/yaml.h"

static void write_entry(slv_writer *out, const char *label, const char *value)
{
    slv_write_format(out, "%s: ", label);
    slv_yaml_write_scalar(out, slv_view_text(value));
    slv_write_u8(out, '\n');
}

static void write_range(slv_writer *out, slv_block_range range)
{
    slv_write_format(out, "    from_block: %" PRIu64 "\n", range.first);
    if (range.last != SLV_NO_LAST_BLOCK) {
        slv_write_format(out, "    to_block: %" PRIu64 "\n", range.last);
    }
}

static void write_list(slv_writer *out, const char *label, const char *const *items, size_t count)
{
    if (!count) {
        return;
    }
    slv_write_format(out, "    %s: [", label);
    for (size_t i = 0; i < count; i++) {
        slv_write_text(out, i ? ", " : "");
        slv_yaml_write_scalar(out, slv_view_text(items[i]));
    }
    slv_write_text(out, "]\n");
}

static void write_rule(slv_writer *out, const slv_rule *rule)
{
    if (slv_rule_is_whole_channel(rule)) {
        slv_write_text(out, "  - whole_channel: true\n");
    } else {
        write_entry(out, "  - chaincode", rule->chaincode);
    }
    write_range(out, rule->blocks);
    if (rule->level != SLV_SEAL_REQUESTS || slv_rule_is_whole_channel(rule)) {
        write_entry(out, "    seals", slv_seal_level_name(rule->level));
    }
    write_list(out, "msp_ids", rule->msp_ids, rule->msp_count);
    write_list(out, "endorser_msp_ids", rule->endorser_msp_ids, rule->endorser_msp_count);
    if (rule->algorithms != SLV_POST_QUANTUM_ALGORITHMS) {
        slv_algorithm_names algorithms = slv_algorithms_list(rule->algorithms);
        write_list(out, "algorithms", algorithms.names, algorithms.count);
    }
    slv_write_text(out, rule->exempt_count ? "    exempt:\n" : "");
    for (size_t i = 0; i < rule->exempt_count; i++) {
        write_entry(out, "      - msp_id", rule->exempt[i].msp_id);
        write_entry(out, "        subject", rule->exempt[i].subject);
    }
}

static slv_status write_root(slv_writer *out, const slv_root *root, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_key_encode_public_pem(root->key, &pem, err));
    write_entry(out, "  - msp_id", root->msp_id);
    write_range(out, root->blocks);
    slv_write_text(out, "    public_key: |\n");
    for (const char *line = slv_writer_text(&pem); *line; line += strspn(line, "\n")) {
        size_t len = strcspn(line, "\n");
        slv_write_format(out, "      %.*s\n", (int)len, line);
        line += len;
    }
    return SLV_OK;
}

slv_status slv_trust_encode(const slv_trust *trust, slv_writer *out, slv_error *err)
{
    slv_write_format(out,
                     "# A Selvage trust file. Exchange it out of band, and compare the hash that\n"
                     "# `selvage trust show` prints.\n"
                     "version: %" PRIu64 "\n",
                     SLV_OR(trust->version, 1));
    write_entry(out, "channel", trust->channel);
    slv_write_format(out, "genesis: \"%s\"\n", slv_hex(SLV_VIEW_OF(trust->genesis)).text);
    write_entry(out, "registry", trust->registry);
    slv_write_format(out, "rollup_deadline_blocks: %" PRIu64 "\n",
                     SLV_OR(trust->rollup_deadline_blocks, SLV_ROLLUP_DEADLINE_BLOCKS));
    if (trust->has_gates) {
        slv_write_text(out, "gates:\n");
        write_range(out, trust->gated);
    }

    slv_write_text(out,
                   "\n# What must be sealed. A rule may also have to_block, msp_ids, algorithms "
                   "and exempt.\nrules:\n");
    for (size_t i = 0; i < trust->rule_count; i++) {
        write_rule(out, &trust->rules[i]);
    }
    slv_write_text(out, "\n# Whose keys count. To replace a root, give it a to_block and add the "
                        "new one.\nroots:\n");
    for (size_t i = 0; i < trust->root_count; i++) {
        SLV_TRY(write_root(out, &trust->roots[i], err));
    }
    slv_write_text(out, trust->acknowledged.count ? "\n" SLV_ACKNOWLEDGED_KEY ":\n" : "");
    for (size_t i = 0; i < trust->acknowledged.count; i++) {
        slv_acknowledgements_write_yaml(out,
                                        (slv_acknowledgements){&trust->acknowledged.each[i], 1});
    }
    return slv_writer_check(out, err);
}
