/* selvage root create, selvage trust create, selvage trust show, selvage trust upgrade */
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/yaml.h"
#include "base/yaml_edit.h"
#include "cli/options/gateway.h"
#include "cli/options/key.h"
#include "client/peer/gateway.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"
#include "evidence/formats/registry.h"
#include "report/output.h"
#include "report/trust.h"

static void write_public_path(slv_writer *out, const char *private_path)
{
    const char *dot = strrchr(private_path, '.');
    size_t len =
        dot && strcmp(dot, ".key") == 0 ? (size_t)(dot - private_path) : strlen(private_path);
    slv_write(out, SLV_VIEW(private_path, len));
    slv_write_text(out, ".pub");
}

static slv_status create_pair(const slv_args *args, const slv_key *key, const char *public_path,
                              slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_key_encode_public_pem(key, &pem, err));
    const char *path = slv_args_value(args, "out");
    SLV_TRY(slv_args_create_key_file(args, path, key, err));
    slv_status status = slv_file_create(public_path, slv_writer_view(&pem), SLV_MODE_PUBLIC, err);
    if (status != SLV_OK) {
        unlink(path); /* just made, and beside the public half of some other key it would mislead */
    }
    return status;
}

static slv_status run_root_create(const slv_args *args, slv_error *err)
{
    slv_algorithm algorithm;
    SLV_TRY(slv_args_algorithm(args, &algorithm, err));
    if (!slv_algorithm_is_post_quantum(algorithm)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "a root must be a post-quantum key");
    }
    const char *path = slv_args_value(args, "out");
    SLV_AUTO(slv_writer_clear) slv_writer public_path = {0};
    write_public_path(&public_path, path);
    SLV_TRY(slv_writer_check(&public_path, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(algorithm, &key, err));
    SLV_TRY(create_pair(args, key, slv_writer_text(&public_path), err));

    slv_hex_string id = slv_hex(slv_key_id(key));
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:s, s:s, s:o}", "ok", true, "key_id", id.text,
                                            "algorithm", slv_algorithm_name(algorithm),
                                            "public_file",
                                            slv_json_text(slv_writer_view(&public_path))),
                              err);
    }
    slv_print_line("Made %s root %s.", slv_algorithm_name(algorithm), id.text);
    slv_print_line("  %s is private: keep it offline, with a copy.", path);
    slv_print_line("  %s is public: it goes into the trust file.", slv_writer_text(&public_path));
    return SLV_OK;
}

static slv_status read_root(const char *given, slv_arena *arena, slv_root *root, slv_error *err)
{
    const char *equals = strchr(given, '=');
    if (!equals || equals == given) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("write it as --root Org1MSP=org1-root.pub"),
                        "--root %s does not name an MSP and a file", given);
    }
    slv_view msp_id;
    SLV_TRY(slv_arena_copy(arena, SLV_VIEW(given, (size_t)(equals - given)), &msp_id, err));
    root->msp_id = (const char *)msp_id.data;
    root->blocks.last = SLV_NO_LAST_BLOCK;
    return slv_key_file_read(equals + 1, SLV_EMPTY, &root->key, err);
}

static slv_status read_roots(const slv_args *args, slv_trust *trust, slv_error *err)
{
    size_t count = slv_args_count(args, "root");
    trust->roots = SLV_ARENA_NEW(&trust->arena, slv_root, count);
    if (!trust->roots) {
        return slv_fail_memory(err);
    }
    trust->root_count = count;
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(read_root(slv_args_nth(args, "root", i), &trust->arena, &trust->roots[i], err));
    }
    return SLV_OK;
}

static slv_status read_endorsers(const char *given, slv_arena *arena, slv_rule *rule,
                                 slv_error *err)
{
    rule->endorser_msp_ids = SLV_ARENA_NEW(arena, const char *, strlen(given) + 1);
    if (!rule->endorser_msp_ids) {
        return slv_fail_memory(err);
    }
    for (const char *at = given;; at++) {
        size_t len = strcspn(at, ",");
        slv_view msp_id = slv_text_trim(SLV_VIEW(at, len));
        if (!msp_id.len) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("write it as --endorsers Org1MSP,Org2MSP"),
                            "--endorsers has an empty name");
        }
        SLV_TRY(slv_arena_copy(arena, msp_id, &msp_id, err));
        rule->endorser_msp_ids[rule->endorser_msp_count++] = (const char *)msp_id.data;
        at += len;
        if (!*at) {
            return SLV_OK;
        }
    }
}

/* What all the rules have in common. `rule` comes with the level that is the default. */
static slv_status read_level(const slv_args *args, slv_trust *trust, slv_rule *rule, slv_error *err)
{
    const char *level = slv_args_value(args, "seals");
    const char *endorsers = slv_args_value(args, "endorsers");
    if (level) {
        SLV_TRY(slv_args_blame("seals",
                               slv_seal_level_parse(slv_view_text(level), &rule->level, err), err));
    }
    if (rule->level != SLV_SEAL_REQUESTS && trust->version < 2) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("leave out --file-version"),
                        "--seals %s takes version 2 of the trust file", level);
    }
    if (endorsers && rule->level != SLV_SEAL_EVERYTHING) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--endorsers goes with --seals everything");
    }
    if (level && !trust->rule_count) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass --whole-channel, or --require CHAINCODE"),
                        "--seals is for rules, and there is none");
    }
    return endorsers ? read_endorsers(endorsers, &trust->arena, rule, err) : SLV_OK;
}

static slv_status read_rules(const slv_args *args, uint64_t from_block, slv_trust *trust,
                             slv_error *err)
{
    SLV_TRY(slv_args_u64(args, "from-block", 0, INT64_MAX, &from_block, err));
    const bool whole_channel = slv_args_has(args, "whole-channel");
    if (whole_channel && slv_args_has(args, "require")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("leave out --require"),
                        "--whole-channel covers every chaincode");
    }
    slv_rule rule = {.blocks = {from_block, SLV_NO_LAST_BLOCK},
                     .algorithms = SLV_POST_QUANTUM_ALGORITHMS,
                     .level = whole_channel ? SLV_SEAL_EVERYTHING : SLV_SEAL_REQUESTS};
    trust->rule_count = whole_channel ? 1 : slv_args_count(args, "require");
    SLV_TRY(read_level(args, trust, &rule, err));
    trust->rules = SLV_ARENA_NEW(&trust->arena, slv_rule, trust->rule_count);
    if (!trust->rules) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < trust->rule_count; i++) {
        rule.chaincode = whole_channel ? SLV_WHOLE_CHANNEL : slv_args_nth(args, "require", i);
        trust->rules[i] = rule;
    }
    if (!trust->rule_count) {
        slv_log_warning("no chaincode is named with --require, so nothing has to be sealed");
    }
    return SLV_OK;
}

static slv_status read_gates(const slv_args *args, slv_trust *trust, slv_error *err)
{
    trust->has_gates = slv_args_has(args, "gates-from-block");
    trust->gated.last = SLV_NO_LAST_BLOCK;
    return slv_args_u64(args, "gates-from-block", 0, INT64_MAX, &trust->gated.first, err);
}

static slv_status read_version(const slv_args *args, slv_trust *trust, slv_error *err)
{
    static const char *const newer[] = {"whole-channel", "gates-from-block"};
    SLV_TRY(slv_args_u64(args, "file-version", 1, SLV_TRUST_VERSION, &trust->version, err));
    for (size_t i = 0; i < SLV_COUNT(newer); i++) {
        if (trust->version < 2 && slv_args_has(args, newer[i])) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("leave out --file-version"),
                            "--%s takes version 2 of the trust file", newer[i]);
        }
    }
    return SLV_OK;
}

static slv_status read_genesis_file(const char *path, const char *channel, slv_genesis *genesis,
                                    slv_error *err)
{
    SLV_TRY(slv_genesis_read(path, genesis, err));
    if (channel && strcmp(channel, genesis->channel) != 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass that channel's block 0 to --genesis"),
                        "%s is of channel '%s', not of '%s'", path, genesis->channel, channel);
    }
    return SLV_OK;
}

/* From a peer, the rules start at its next block: what came before could not have been sealed. */
static slv_status read_channel(const slv_args *args, slv_genesis *genesis, uint64_t *height,
                               slv_error *err)
{
    const char *path = slv_args_value(args, "genesis");
    *height = 0;
    if (path) {
        return read_genesis_file(path, slv_args_value(args, "channel"), genesis, err);
    }
    SLV_AUTO(slv_gateway_freep) slv_gateway *gateway = NULL;
    slv_status status = slv_args_open_gateway(args, &gateway, err);
    if (status == SLV_E_USAGE) {
        slv_error_hint(err,
                       "pass --profile to ask a peer for the genesis block, or --genesis FILE");
    }
    SLV_TRY(status);
    SLV_TRY(slv_gateway_fetch_genesis(gateway, genesis, err));
    return slv_gateway_height(gateway, height, err);
}

static slv_status run_trust_create(const slv_args *args, slv_error *err)
{
    const char *registry = slv_args_value(args, "registry");
    SLV_AUTO(slv_trust_clear)
    slv_trust draft = {.version = SLV_TRUST_VERSION,
                       .registry = registry ? registry : SLV_REGISTRY_DEFAULT_NAME};
    slv_genesis genesis;
    uint64_t height;
    SLV_TRY(read_version(args, &draft, err));
    SLV_TRY(read_gates(args, &draft, err));
    SLV_TRY(read_roots(args, &draft, err));
    SLV_TRY(read_channel(args, &genesis, &height, err));
    SLV_TRY(read_rules(args, height, &draft, err));
    draft.channel = genesis.channel;
    memcpy(draft.genesis, genesis.hash, sizeof draft.genesis);

    /* Reading the text back applies every check that its readers will apply. */
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_TRY(slv_trust_encode(&draft, &text, err));
    slv_status status = slv_trust_parse(slv_writer_view(&text), &trust, err);
    SLV_TRY_IN(status == SLV_E_FORMAT ? SLV_E_USAGE : status, err,
               "the trust file would not be valid");
    SLV_TRY(
        slv_file_create(slv_args_value(args, "out"), slv_writer_view(&text), SLV_MODE_PUBLIC, err));
    return slv_trust_report(&trust, slv_args_has(args, "json"), err);
}

static slv_status run_trust_show(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_TRY(slv_trust_file_read(args->operands[0], &trust, err));
    return slv_trust_report(&trust, slv_args_has(args, "json"), err);
}

/* An anchor on the version could make the edit reach another value. `trust` is the file before, and
 * becomes the file after. */
static slv_status raise_version(slv_view saved, slv_trust *trust, slv_writer *text, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer wanted = {0};
    SLV_AUTO(slv_writer_clear) slv_writer got = {0};
    trust->version = 2;
    SLV_TRY(slv_trust_encode(trust, &wanted, err));
    SLV_TRY(slv_yaml_replace(saved, "version", "2", text, err));
    slv_trust_clear(trust);
    if (slv_trust_parse(slv_writer_view(text), trust, NULL) != SLV_OK ||
        slv_trust_encode(trust, &got, NULL) != SLV_OK ||
        !slv_view_equal(slv_writer_view(&wanted), slv_writer_view(&got))) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("write `version: 1` without an anchor or alias"),
                        "its version cannot be changed alone");
    }
    return SLV_OK;
}

static slv_status run_trust_upgrade(const slv_args *args, slv_error *err)
{
    const char *path = args->operands[0];
    const char *out = slv_args_value(args, "out");
    SLV_AUTO(slv_fd_close) int lock = -1;
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_AUTO(slv_writer_clear) slv_writer raised = {0};
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_TRY(out ? SLV_OK : slv_trust_file_lock(path, &lock, err));
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &saved, err));
    slv_view text = slv_writer_view(&saved);
    SLV_TRY_IN(slv_trust_parse(text, &trust, err), err, "%s", path);
    bool changed = trust.version < 2;
    if (changed) {
        SLV_TRY_IN(raise_version(text, &trust, &raised, err), err, "%s", path);
        text = slv_writer_view(&raised);
    }
    if (out) {
        SLV_TRY(slv_file_create(out, text, SLV_MODE_PUBLIC, err));
    } else if (changed) {
        SLV_TRY_IN(slv_trust_file_replace(path, text, err), err, "%s", path);
    }
    return slv_trust_report_upgrade(&trust, SLV_OR(out, path), changed, slv_args_has(args, "json"),
                                    err);
}

static const slv_option root_options[] = {
    {.name = "out",
     .value = "KEYFILE",
     .help = "the private key; the public one goes beside it, as .pub",
     .required = true,
     .is_output = true},
    {0},
};

static const slv_option create_options[] = {
    {.name = "out",
     .value = "FILE",
     .help = "the file to create",
     .required = true,
     .is_output = true},
    {.name = "root",
     .value = "MSP=KEYFILE",
     .help = "an organisation and its root's public key",
     .required = true,
     .repeatable = true},
    {.name = "require",
     .value = "CHAINCODE",
     .help = "a chaincode whose writes must be sealed",
     .repeatable = true},
    {.name = "whole-channel", .help = "every chaincode, lifecycle and configuration instead"},
    {.name = "seals",
     .value = "LEVEL",
     .help = "requests, transactions or everything (default: see below)"},
    {.name = "endorsers",
     .value = "MSP,...",
     .help = "with everything: whose endorsements need seals (default: all)"},
    {.name = "from-block",
     .value = "N",
     .help = "from which block (default: the peer's next, or 0)"},
    {.name = "gates-from-block",
     .value = "N",
     .help = "from which block every orderer has a gate that enforces"},
    {.name = "registry",
     .value = "NAME",
     .help = "the registry's name (default: " SLV_REGISTRY_DEFAULT_NAME ")"},
    {.name = "genesis",
     .value = "FILE",
     .help = "block 0, or the block file that holds it; no peer is asked"},
    {.name = "file-version",
     .value = "N",
     .help = "1, while a member runs Selvage 1.0 (default: 2)"},
    {0},
};

static const slv_option upgrade_options[] = {
    {.name = "out",
     .value = "FILE",
     .help = "a file to create (default: change it in place)",
     .is_output = true},
    {0},
};

const slv_command slv_trust_commands[] = {
    {
        .name = "root create",
        .summary = "Make an organisation's root key",
        .options = {root_options, slv_algorithm_option, slv_passphrase_option, slv_json_option},
        .example = "selvage root create --out org1-root.key",
        .run = run_root_create,
    },
    {
        .name = "trust create",
        .summary = "Write the trust file of a channel",
        .options = {create_options, slv_gateway_options, slv_json_option},
        .details =
            "The file pins the channel's genesis block, the roots and the rules. Edit it for\n"
            "rules by organisation, algorithm or identity, and check it with `trust show`.\n"
            "Seals are due on requests under --require, and on everything under\n"
            "--whole-channel. Only the latter leaves a forger nothing.",
        .example = "selvage trust create --profile user1.yaml --root Org1MSP=org1-root.pub \\\n"
                   "      --require asset --out trust.yaml",
        .run = run_trust_create,
    },
    {
        .name = "trust show",
        .summary = "Check a trust file, and say what it means",
        .operands = "FILE",
        .options = {slv_json_option},
        .example = "selvage trust show trust.yaml",
        .run = run_trust_show,
    },
    {
        .name = "trust upgrade",
        .summary = "Make a trust file version 2",
        .operands = "FILE",
        .options = {upgrade_options, slv_json_option},
        .details = "Only the version changes: rules, comments and layout stay. Selvage 1.0 reads\n"
                   "neither this file nor the enrolments that are made under it, so upgrade every\n"
                   "reader of the channel first.",
        .example = "selvage trust upgrade trust.yaml",
        .run = run_trust_upgrade,
    },
    {0},
};
