#include "cli/options/seal.h"

#include "base/log.h"
#include "cli/options/key.h"
#include "client/registry.h"
#include "client/trust_file.h"
#include "evidence/rules/call.h"

const slv_option slv_seal_options[] = {
    {.name = "seal", .value = "KEY", .help = "have the signer seal it with this key"},
    {.name = "seal-file", .value = "KEYFILE", .help = "seal it with this private key"},
    {.name = "passphrase-file", .value = "FILE", .help = "holds that file's passphrase"},
    {.name = "trust", .value = "FILE", .help = "make the seal that this trust file asks for"},
    {.name = "seal-kind",
     .value = "KIND",
     .help = "request, transaction or both (default: by --trust, else request)"},
    {.name = "mode", .value = "MODE", .help = "inline or rollup (default: the key's own)"},
    {0},
};

static bool names_key(const slv_args *args)
{
    return slv_args_has(args, "seal") || slv_args_has(args, "seal-file");
}

bool slv_args_may_seal(const slv_args *args)
{
    return names_key(args) || slv_args_has(args, "trust") || slv_args_has(args, "seal-kind");
}

/* Whoever passes one of these means to seal, and must not commit without a seal by mistake. */
static slv_status check_unsealed(const slv_args *args, bool signer_is_used, slv_error *err)
{
    static const char *const need_seal[] = {"mode", "signer", "token-file"};
    for (size_t i = 0; i < (signer_is_used ? 1 : SLV_COUNT(need_seal)); i++) {
        if (slv_args_has(args, need_seal[i])) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s needs --seal KEY", need_seal[i]);
        }
    }
    return SLV_OK;
}

static slv_status read_kind(const slv_args *args, slv_sealer *sealer, slv_error *err)
{
    slv_view kind = slv_view_text(slv_args_value(args, "seal-kind"));
    sealer->seals_requests = slv_view_is(kind, "request") || slv_view_is(kind, "both");
    sealer->seals_transactions = slv_view_is(kind, "transaction") || slv_view_is(kind, "both");
    if (slv_args_has(args, "seal-kind") && !sealer->seals_requests && !sealer->seals_transactions) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--seal-kind must be request, transaction or both");
    }
    if (sealer->seals_requests && !names_key(args)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "a request seal needs --seal KEY or --seal-file KEYFILE");
    }
    return SLV_OK;
}

static slv_status read_key(const slv_args *args, slv_sealer *sealer, slv_error *err)
{
    const char *path = slv_args_value(args, "seal-file");
    sealer->key_name = slv_args_value(args, "seal");
    if (!path) {
        return slv_args_has(args, "passphrase-file")
                   ? slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--passphrase-file needs --seal-file")
                   : SLV_OK;
    }
    if (sealer->key_name) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "give --seal or --seal-file, not both");
    }
    if (sealer->mode == SLV_SEAL_ROLLUP && !slv_args_has(args, "trust")) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("it names the registry that the roll-up goes to"),
                        "--seal-file with --mode rollup needs --trust");
    }
    return slv_args_read_private_key(args, path, &sealer->key, err);
}

slv_status slv_args_read_sealer(const slv_args *args, bool signer_is_used, slv_sealer *sealer,
                                slv_error *err)
{
    SLV_TRY(slv_args_may_seal(args) ? SLV_OK : check_unsealed(args, signer_is_used, err));
    const char *mode = slv_args_value(args, "mode");
    if (mode) {
        SLV_TRY(slv_args_blame("mode", slv_seal_mode_parse(slv_view_text(mode), &sealer->mode, err),
                               err));
    }
    SLV_TRY(read_kind(args, sealer, err));
    SLV_TRY(read_key(args, sealer, err));
    const char *trust = slv_args_value(args, "trust");
    return trust ? slv_trust_file_read(trust, &sealer->trust, err) : SLV_OK;
}

/* What the rules ask in any block that is still to come. */
static slv_status read_requirement(slv_gateway *gateway, const slv_trust *trust,
                                   const char *chaincode, slv_requirement *requirement,
                                   slv_error *err)
{
    const slv_registry_client registry = {gateway, .trust = trust};
    slv_status status = slv_registry_check_channel(&registry, err);
    SLV_TRY(status == SLV_E_NOT_FOUND ? SLV_OK : status); /* a peer that joined from a snapshot */
    slv_block_range blocks = {0, SLV_NO_LAST_BLOCK};
    bool some_rule_ends = false;
    for (size_t i = 0; i < trust->rule_count; i++) {
        some_rule_ends |= trust->rules[i].blocks.last != SLV_NO_LAST_BLOCK;
    }
    SLV_TRY(some_rule_ends ? slv_gateway_height(gateway, &blocks.first, err) : SLV_OK);
    slv_creator creator;
    SLV_TRY(slv_creator_parse(slv_identity_creator(slv_gateway_identity(gateway)), &creator, err));
    slv_requirement_add_within(requirement, trust, slv_view_text(chaincode), blocks, &creator);
    return SLV_OK;
}

static slv_status find_genesis(slv_gateway *gateway, slv_sealer *sealer, slv_error *err)
{
    if (sealer->trust.version) {
        memcpy(sealer->genesis, sealer->trust.genesis, sizeof sealer->genesis);
    } else if (sealer->seals_transactions) {
        slv_genesis genesis;
        slv_status status = slv_gateway_fetch_genesis(gateway, &genesis, err);
        if (status == SLV_E_NOT_FOUND) {
            slv_error_hint(
                err, "a transaction seal covers the genesis hash: pass --trust, which has it");
        }
        SLV_TRY(status);
        memcpy(sealer->genesis, genesis.hash, sizeof sealer->genesis);
    }
    return SLV_OK;
}

slv_status slv_args_choose_seals(const slv_args *args, slv_gateway *gateway, const char *chaincode,
                                 slv_sealer *sealer, slv_error *err)
{
    slv_requirement asked = {0};
    if (sealer->trust.version) {
        SLV_TRY(read_requirement(gateway, &sealer->trust, chaincode, &asked, err));
    }
    if (!slv_args_has(args, "seal-kind")) {
        sealer->seals_transactions = asked.level > SLV_SEAL_REQUESTS;
        sealer->seals_requests = !sealer->seals_transactions && names_key(args);
    }
    if (sealer->trust.version && !sealer->seals_requests && !sealer->seals_transactions) {
        if (asked.rule) {
            return slv_fail(err, SLV_E_USAGE,
                            SLV_HINT("pass --seal KEY, or --seal-kind transaction"),
                            "the trust file asks for a seal on %s, and no key is named", chaincode);
        }
        return check_unsealed(args, false, err);
    }
    if (asked.level == SLV_SEAL_EVERYTHING) {
        slv_log_warning("the trust file asks for a seal beside each endorsement of %s, and only "
                        "`selvage proxy` collects those",
                        chaincode);
    }
    SLV_TRY(sealer->trust.has_gates ? slv_gateway_height(gateway, &sealer->height, err) : SLV_OK);
    return find_genesis(gateway, sealer, err);
}
