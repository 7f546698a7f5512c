/* Reading a trust file. A mistake in one would weaken every check silently, so whatever cannot be
 * what its author meant is an error. */
#include "evidence/formats/trust.h"

#include <strings.h>

#include "base/encoding.h"
#include "base/format_version.h"
#include "base/yaml.h"
#include "evidence/formats/registry.h"

/* Of roots in a file, of rules, and of the members of each list in a rule. */
#define LIST_MAX 1000

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define UPPER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS     "0123456789"

/* Gives the members of a list, and an array with room for what they become. */
static slv_status open_list(const slv_yaml *map, const char *key, size_t size, slv_arena *arena,
                            slv_yaml_items *items, void **array, slv_error *err)
{
    *items = slv_yaml_list(map, key);
    if (items->count > LIST_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "line %zu: %s: more than %d entries",
                        items->node->line, key, LIST_MAX);
    }
    *array = slv_arena_alloc(arena, items->count, size);
    return *array ? SLV_OK : slv_fail_memory(err);
}

/* A name with a stray comma or space would match nothing, and its rule would never apply. */
static slv_status read_name(const slv_yaml *node, const char **name, slv_error *err)
{
    SLV_TRY(slv_yaml_scalar(node, name, err));
    if ((*name)[strspn(*name, LOWER_CASE UPPER_CASE DIGITS "-_.")]) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("a name has letters, digits, '-', '_' and '.'; a list is [A, B]"),
                        "line %zu: %s: '%.80s' is not a name", node->line, node->key, *name);
    }
    return SLV_OK;
}

static slv_status require_name(const slv_yaml *map, const char *key, const char **name,
                               slv_error *err)
{
    SLV_TRY(slv_yaml_require_text(map, key, name, err));
    return read_name(slv_yaml_find(map, key), name, err);
}

/* In a rule, an MSP with no root could never seal: its id is far more likely to be mistyped. */
static slv_status read_known_msp(const slv_yaml *node, const slv_trust *trust, const char **msp_id,
                                 slv_error *err)
{
    SLV_TRY(read_name(node, msp_id, err));
    if (!slv_trust_find_msp(trust, slv_view_text(*msp_id))) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("check its spelling and its case, or add a root for it"),
                        "line %zu: %s has no root in this file", node->line, *msp_id);
    }
    return SLV_OK;
}

static slv_status read_range(const slv_yaml *map, slv_block_range *range, slv_error *err)
{
    *range = (slv_block_range){0, SLV_NO_LAST_BLOCK};
    SLV_TRY(slv_yaml_get_u64(map, "from_block", &range->first, err));
    SLV_TRY(slv_yaml_get_u64(map, "to_block", &range->last, err));
    if (range->first > INT64_MAX || (range->last > INT64_MAX && slv_yaml_find(map, "to_block"))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("leave to_block out to mean no end"),
                        "line %zu: a block number is 2^63 or more", map->line);
    }
    if (range->last < range->first) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu: to_block is before from_block",
                        map->line);
    }
    return SLV_OK;
}

static slv_status decode_root_key(const char *text, slv_key **key, slv_error *err)
{
    SLV_TRY(slv_key_decode(slv_view_text(text), SLV_EMPTY, key, err));
    if (slv_key_is_private(*key)) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("if this file was shared, the root is lost: make a new one"),
                        "this is a private key");
    }
    if (!slv_algorithm_is_post_quantum(slv_key_algorithm(*key))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("make one with `selvage root create`"),
                        "a root must be a post-quantum key");
    }
    return SLV_OK;
}

static slv_status read_root(const slv_yaml *node, slv_root *root, slv_error *err)
{
    const char *text;
    SLV_TRY(slv_yaml_check_keys(
        node, SLV_YAML_KEYS("msp_id", "public_key", "from_block", "to_block"), err));
    SLV_TRY(require_name(node, "msp_id", &root->msp_id, err));
    SLV_TRY(read_range(node, &root->blocks, err));
    SLV_TRY(slv_yaml_require_text(node, "public_key", &text, err));
    SLV_TRY_AT(decode_root_key(text, &root->key, err), slv_yaml_find(node, "public_key"), err);
    return SLV_OK;
}

static slv_status read_roots(const slv_yaml *file, slv_trust *trust, slv_error *err)
{
    slv_yaml_items items;
    void *array;
    SLV_TRY(open_list(file, "roots", sizeof(slv_root), &trust->arena, &items, &array, err));
    if (!items.count) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("list at least one under 'roots:'"),
                        "the file has no roots");
    }
    trust->roots = array;
    trust->root_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(read_root(items.node, &trust->roots[i], err));
    }
    return SLV_OK;
}

/* "msps: []" could mean all or none, and the two are opposites. */
static slv_status refuse_empty(const slv_yaml *rule, const char *key, slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(rule, key);
    if (node && !slv_yaml_list(rule, key).count) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name some, or remove the line to mean all"),
                        "line %zu: %s: the list is empty", node->line, key);
    }
    return SLV_OK;
}

static slv_status read_msps(const slv_yaml *node, const char *key, slv_trust *trust,
                            const char ***msp_ids, size_t *count, slv_error *err)
{
    slv_yaml_items items;
    void *array;
    SLV_TRY(refuse_empty(node, key, err));
    SLV_TRY(open_list(node, key, sizeof(const char *), &trust->arena, &items, &array, err));
    *msp_ids = array;
    *count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(read_known_msp(items.node, trust, &(*msp_ids)[i], err));
    }
    return SLV_OK;
}

static slv_status require_version_2(const slv_yaml *node, const slv_trust *trust, slv_error *err)
{
    if (node && trust->version < 2) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("run `selvage trust upgrade`"),
                        "line %zu: %s: this takes version 2 of the trust file", node->line,
                        node->key);
    }
    return SLV_OK;
}

static slv_status read_scope(const slv_yaml *node, const slv_trust *trust, slv_rule *rule,
                             slv_error *err)
{
    bool whole_channel = false;
    SLV_TRY(require_version_2(slv_yaml_find(node, "whole_channel"), trust, err));
    SLV_TRY(slv_yaml_get_bool(node, "whole_channel", &whole_channel, err));
    if (!whole_channel) {
        return require_name(node, "chaincode", &rule->chaincode, err);
    }
    if (slv_yaml_find(node, "chaincode")) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("make two rules of it"),
                        "line %zu: a rule is on a chaincode or on the whole channel, not on both",
                        node->line);
    }
    rule->chaincode = SLV_WHOLE_CHANNEL;
    rule->level = SLV_SEAL_EVERYTHING;
    return SLV_OK;
}

static slv_status read_level(const slv_yaml *node, slv_trust *trust, slv_rule *rule, slv_error *err)
{
    const slv_yaml *seals = slv_yaml_find(node, "seals");
    SLV_TRY(require_version_2(seals, trust, err));
    if (seals) {
        const char *name;
        SLV_TRY(slv_yaml_scalar(seals, &name, err));
        if (slv_seal_level_parse(slv_view_text(name), &rule->level, err) != SLV_OK) {
            SLV_TRY_AT(SLV_E_FORMAT, seals, err);
        }
    }
    const slv_yaml *endorsers = slv_yaml_find(node, "endorser_msp_ids");
    if (endorsers && rule->level != SLV_SEAL_EVERYTHING) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("add `seals: everything` to the rule"),
                        "line %zu: endorser_msp_ids: this rule asks no seals of endorsers",
                        endorsers->line);
    }
    return read_msps(node, "endorser_msp_ids", trust, &rule->endorser_msp_ids,
                     &rule->endorser_msp_count, err);
}

static slv_status read_algorithms(const slv_yaml *node, slv_rule *rule, slv_error *err)
{
    SLV_TRY(refuse_empty(node, "algorithms", err));
    slv_yaml_items items = slv_yaml_list(node, "algorithms");
    rule->algorithms = items.count ? 0 : SLV_POST_QUANTUM_ALGORITHMS;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        const char *name;
        slv_algorithm algorithm;
        SLV_TRY(slv_yaml_scalar(items.node, &name, err));
        if (slv_algorithm_parse(name, &algorithm, err) != SLV_OK) {
            SLV_TRY_AT(SLV_E_FORMAT, items.node, err);
        }
        rule->algorithms |= SLV_ALGORITHM_BIT(algorithm);
    }
    return SLV_OK;
}

static slv_status read_exemption(const slv_yaml *node, slv_arena *arena, slv_exemption *exemption,
                                 slv_error *err)
{
    SLV_TRY(slv_yaml_check_keys(node, SLV_YAML_KEYS("msp_id", "subject"), err));
    SLV_TRY(require_name(node, "msp_id", &exemption->msp_id, err));
    SLV_TRY(slv_yaml_require_text(node, "subject", &exemption->subject, err));
    SLV_TRY_AT(slv_name_pattern_parse(exemption->subject, arena, &exemption->pattern, err),
               slv_yaml_find(node, "subject"), err);
    return SLV_OK;
}

static slv_status read_exemptions(const slv_yaml *node, slv_arena *arena, slv_rule *rule,
                                  slv_error *err)
{
    slv_yaml_items items;
    void *array;
    SLV_TRY(open_list(node, "exempt", sizeof(slv_exemption), arena, &items, &array, err));
    rule->exempt = array;
    rule->exempt_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(read_exemption(items.node, arena, &rule->exempt[i], err));
    }
    return SLV_OK;
}

static slv_status read_rule(const slv_yaml *node, slv_trust *trust, slv_rule *rule, slv_error *err)
{
    SLV_TRY(slv_yaml_check_keys(node,
                                SLV_YAML_KEYS("chaincode", "whole_channel", "from_block",
                                              "to_block", "msp_ids", "algorithms", "exempt",
                                              "seals", "endorser_msp_ids"),
                                err));
    SLV_TRY(read_scope(node, trust, rule, err));
    if (strcmp(rule->chaincode, trust->registry) == 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("remove this rule"),
                        "line %zu: the registry cannot need seals: the first key is enrolled there",
                        node->line);
    }
    SLV_TRY(read_range(node, &rule->blocks, err));
    SLV_TRY(read_msps(node, "msp_ids", trust, &rule->msp_ids, &rule->msp_count, err));
    SLV_TRY(read_level(node, trust, rule, err));
    SLV_TRY(read_algorithms(node, rule, err));
    return read_exemptions(node, &trust->arena, rule, err);
}

static slv_status read_rules(const slv_yaml *file, slv_trust *trust, slv_error *err)
{
    slv_yaml_items items;
    void *array;
    SLV_TRY(open_list(file, "rules", sizeof(slv_rule), &trust->arena, &items, &array, err));
    trust->rules = array;
    trust->rule_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(read_rule(items.node, trust, &trust->rules[i], err));
    }
    return SLV_OK;
}

/* Comes before the check for unknown keys, which a newer version may well have. */
static slv_status read_version(const slv_yaml *file, slv_trust *trust, slv_error *err)
{
    if (!slv_yaml_find(file, "version")) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("`selvage trust create` writes one"),
                        "this is not a trust file: it has no 'version'");
    }
    SLV_TRY(slv_yaml_get_u64(file, "version", &trust->version, err));
    return slv_format_version_check("trust file", trust->version, SLV_TRUST_VERSION, err);
}

static slv_status decode_genesis(const char *text, uint8_t genesis[SLV_GENESIS_BYTES],
                                 slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer hash = {0};
    text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    SLV_TRY(slv_hex_decode(slv_view_text(text), &hash, err));
    if (hash.len != SLV_GENESIS_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("it is the header hash of block 0"),
                        "%zu hex digits, where %d are needed", 2 * hash.len, 2 * SLV_GENESIS_BYTES);
    }
    memcpy(genesis, hash.data, hash.len);
    return SLV_OK;
}

/* Fabric allows no other channel name, so an audit would blame the ledger for the mistake. */
static slv_status check_channel_name(const char *name, slv_error *err)
{
    if (name[strspn(name, LOWER_CASE DIGITS "-.")]) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("a channel's name has lower-case letters, digits, '-' and '.'"),
                        "no channel can have the name '%.80s'", name);
    }
    return SLV_OK;
}

static slv_status read_channel(const slv_yaml *file, slv_trust *trust, slv_error *err)
{
    const char *genesis;
    SLV_TRY(require_name(file, "channel", &trust->channel, err));
    SLV_TRY_AT(check_channel_name(trust->channel, err), slv_yaml_find(file, "channel"), err);
    SLV_TRY(slv_yaml_require_text(file, "genesis", &genesis, err));
    SLV_TRY_AT(decode_genesis(genesis, trust->genesis, err), slv_yaml_find(file, "genesis"), err);
    trust->registry = SLV_REGISTRY_DEFAULT_NAME;
    const slv_yaml *registry = slv_yaml_find(file, "registry");
    return registry ? read_name(registry, &trust->registry, err) : SLV_OK;
}

static slv_status read_deadline(const slv_yaml *file, slv_trust *trust, slv_error *err)
{
    static const char key[] = "rollup_deadline_blocks";
    trust->rollup_deadline_blocks = SLV_ROLLUP_DEADLINE_BLOCKS;
    SLV_TRY(slv_yaml_get_u64(file, key, &trust->rollup_deadline_blocks, err));
    if (!trust->rollup_deadline_blocks || trust->rollup_deadline_blocks > INT64_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "line %zu: %s must be at least 1, and below 2^63",
                        slv_yaml_find(file, key)->line, key);
    }
    return SLV_OK;
}

static slv_status read_gates(const slv_yaml *file, slv_trust *trust, slv_error *err)
{
    const slv_yaml *gates = slv_yaml_find(file, "gates");
    if (!gates) {
        return SLV_OK;
    }
    trust->has_gates = true;
    SLV_TRY(require_version_2(gates, trust, err));
    SLV_TRY(slv_yaml_check_keys(gates, SLV_YAML_KEYS("from_block", "to_block"), err));
    return read_range(gates, &trust->gated, err);
}

slv_status slv_trust_parse(slv_view text, slv_trust *trust, slv_error *err)
{
    const slv_yaml *file;
    SLV_TRY(slv_hash_once(SLV_SHA384, text, trust->file_hash, err));
    SLV_TRY(slv_yaml_parse(text, &trust->arena, &file, err));
    SLV_TRY(read_version(file, trust, err));
    SLV_TRY(slv_yaml_check_keys(file,
                                SLV_YAML_KEYS("version", "channel", "genesis", "registry",
                                              "rollup_deadline_blocks", "gates", "roots", "rules",
                                              SLV_ACKNOWLEDGED_KEY),
                                err));
    SLV_TRY(read_channel(file, trust, err));
    SLV_TRY(read_deadline(file, trust, err));
    SLV_TRY(read_gates(file, trust, err));
    SLV_TRY(read_roots(file, trust, err));
    SLV_TRY(read_rules(file, trust, err));
    return slv_acknowledgements_read(file, &trust->arena, &trust->acknowledged, err);
}
