/* selvage config sign */
#include "base/file.h"
#include "cli/options/gateway.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "client/trust_file.h"
#include "fabric/certificate.h"
#include "fabric/saved.h"
#include "report/config_update.h"
#include "report/output.h"
#include "tools/update/changes.h"
#include "tools/update/update_file.h"

/* Start from {.lock = -1}. */
typedef struct signing {
    const slv_args *args;
    const char *path;
    int lock;
    slv_trust trust; /* its `version` is 0 without one */
    slv_writer saved;
    slv_writer sealed;
    slv_update_file file; /* borrows from one of those two */
    uint8_t fingerprint[SLV_SHA384_BYTES];
    slv_writer configuration;
    slv_view current;
} signing;

static void signing_clear(signing *s)
{
    slv_fd_close(&s->lock);
    slv_trust_clear(&s->trust);
    slv_writer_clear(&s->saved);
    slv_writer_clear(&s->sealed);
    slv_writer_clear(&s->configuration);
}

static slv_status check_usage(const slv_args *args, slv_error *err)
{
    const char *sealing = slv_args_any(
        args, SLV_NAMES("seal", "seal-file", "passphrase-file", "cert", "signer", "token-file"));
    if (slv_args_has(args, "show") && sealing) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--show seals nothing, and takes no --%s",
                        sealing);
    }
    if (!slv_args_has(args, "show") && !slv_args_has(args, "trust")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass --trust FILE, or --show to only look"),
                        "a seal covers the genesis hash, which the trust file has");
    }
    if (slv_args_has(args, "seal") && slv_args_has(args, "seal-file")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "give --seal or --seal-file, not both");
    }
    if (slv_args_has(args, "passphrase-file") && !slv_args_has(args, "seal-file")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--passphrase-file needs --seal-file");
    }
    if (slv_args_has(args, "current") && slv_args_has(args, "fetch")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "give --current or --fetch, not both");
    }
    return SLV_OK;
}

static slv_status read_message(const char *path, slv_writer *bytes, slv_error *err)
{
    SLV_TRY(slv_file_read(path, SLV_UPDATE_MAX_BYTES, bytes, err));
    SLV_TRY_IN(slv_saved_decode(slv_saved_form_of(slv_writer_view(bytes)), bytes, err), err, "%s",
               path);
    return SLV_OK;
}

static slv_status read_update(signing *s, slv_error *err)
{
    const char *trust = slv_args_value(s->args, "trust");
    SLV_AUTO(slv_writer_clear) slv_writer expected = {0};
    SLV_TRY(slv_args_hex(s->args, "fingerprint", &expected, err));
    SLV_TRY(trust ? slv_trust_file_read(trust, &s->trust, err) : SLV_OK);
    SLV_TRY(slv_args_has(s->args, "show") ? SLV_OK : slv_trust_file_lock(s->path, &s->lock, err));
    SLV_TRY(read_message(s->path, &s->saved, err));
    SLV_TRY_IN(slv_update_file_parse(slv_saved_message(slv_writer_view(&s->saved)), &s->file, err),
               err, "%s", s->path);
    const slv_config_update *update = &s->file.update;
    if (trust && !slv_view_is(update->channel, s->trust.channel)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass that channel's trust file"),
                        "%s updates channel '%.*s', and %s is for '%s'", s->path,
                        SLV_SHOW(update->channel), trust, s->trust.channel);
    }
    SLV_TRY(slv_hash_once(SLV_SHA384, update->changes, s->fingerprint, err));
    if (slv_args_has(s->args, "fingerprint") &&
        !slv_view_equal(slv_writer_view(&expected), SLV_VIEW_OF(s->fingerprint))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("look at it again, with --show"),
                        "%s holds another update than the one with that fingerprint", s->path);
    }
    return SLV_OK;
}

static slv_status fetch_current(signing *s, slv_error *err)
{
    SLV_AUTO(slv_connection_clear) slv_connection connection = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_gateway_freep) slv_gateway *gateway = NULL;
    SLV_TRY(slv_args_read_connection(s->args, &connection, err));
    SLV_TRY(slv_arena_copy_text(&arena, s->file.update.channel, &connection.channel, err));
    SLV_TRY(slv_gateway_open(&connection, &gateway, err));
    const slv_request request = {.chaincode = "cscc",
                                 .function = "GetChannelConfig",
                                 .args = &s->file.update.channel,
                                 .arg_count = 1};
    return slv_gateway_query(gateway, &request, &s->configuration, err);
}

static slv_status read_current(signing *s, slv_error *err)
{
    const char *path = slv_args_value(s->args, "current");
    if (path) {
        SLV_TRY(read_message(path, &s->configuration, err));
    } else if (slv_args_has(s->args, "fetch")) {
        SLV_TRY_IN(fetch_current(s, err), err, "cannot fetch the configuration");
    } else {
        return SLV_OK;
    }
    SLV_TRY_IN(slv_current_configuration(slv_writer_view(&s->configuration), s->file.update.channel,
                                         &s->current, err),
               err, "%s", SLV_OR(path, "the peer's answer"));
    return SLV_OK;
}

/* `identity` stays NULL with --cert, which is for one whose Fabric key is not in a file. */
static slv_status read_administrator(const slv_args *args, slv_identity **identity, slv_writer *pem,
                                     slv_error *err)
{
    const char *path = slv_args_value(args, "cert");
    if (path) {
        SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
        SLV_TRY(slv_file_read(path, SLV_CERTIFICATE_MAX_BYTES, &saved, err));
        SLV_TRY_IN(slv_certificate_tidy(slv_writer_view(&saved), pem, err), err, "%s", path);
        return SLV_OK;
    }
    SLV_AUTO(slv_connection_clear) slv_connection connection = {0};
    slv_status status = slv_args_read_connection(args, &connection, err);
    if (status == SLV_E_USAGE) {
        slv_error_hint(err, "name the administrator with --cert FILE or --profile FILE");
    }
    SLV_TRY(status);
    SLV_TRY(slv_identity_load(connection.msp_id, connection.msp_dir, identity, err));
    slv_write(pem, slv_identity_certificate_pem(*identity));
    return slv_writer_check(pem, err);
}

static slv_status seal(signing *s, slv_error *err)
{
    const char *key_file = slv_args_value(s->args, "seal-file");
    SLV_AUTO(slv_identity_freep) slv_identity *identity = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *signer = NULL;
    SLV_TRY(read_administrator(s->args, &identity, &pem, err));
    SLV_TRY(key_file ? slv_args_read_private_key(s->args, key_file, &key, err)
                     : slv_signer_options_client(s->args, &signer, err));
    const slv_update_sealer by = {
        SLV_VIEW_OF(s->trust.genesis),  slv_writer_view(&pem), identity, key, signer,
        slv_args_value(s->args, "seal")};
    SLV_TRY(slv_update_file_seal(&s->file, &by, &s->sealed, err));
    SLV_TRY(slv_update_file_parse(slv_writer_view(&s->sealed), &s->file, err));
    SLV_TRY_IN(slv_trust_file_replace(s->path, slv_writer_view(&s->sealed), err), err, "%s",
               s->path);
    return SLV_OK;
}

static slv_status run_config_sign(const slv_args *args, slv_error *err)
{
    SLV_AUTO(signing_clear) signing s = {args, args->operands[0], .lock = -1};
    SLV_AUTO(slv_json_freep) cJSON *changes = NULL;
    const bool seals = !slv_args_has(args, "show");
    SLV_TRY(check_usage(args, err));
    SLV_TRY(read_update(&s, err));
    SLV_TRY(read_current(&s, err));
    SLV_TRY_IN(slv_update_describe(s.file.update.changes, s.current, &changes, err), err, "%s",
               s.path);
    SLV_TRY(seals ? seal(&s, err) : SLV_OK);

    const slv_view genesis = s.trust.version ? SLV_VIEW_OF(s.trust.genesis) : SLV_EMPTY;
    SLV_AUTO(slv_json_freep)
    cJSON *report =
        slv_json_pack("{s:b, s:o, s:o, s:b, s:o, s:o, s:b}", "ok", true, "channel",
                      slv_json_text(s.file.update.channel), "fingerprint",
                      slv_json_hex(SLV_VIEW_OF(s.fingerprint)), "compared", s.current.data != NULL,
                      "changes", SLV_TAKE(changes), "signatures",
                      slv_update_file_describe_signatures(&s.file, genesis), "sealed", seals);
    if (!report) {
        return slv_fail_memory(err);
    }
    return slv_args_has(args, "json") ? slv_print_json(SLV_TAKE(report), err)
                                      : slv_print_config_update(report, err);
}

static const slv_option sign_options[] = {
    {.name = "show", .help = "only show it"},
    {.name = "current", .value = "FILE", .help = "the channel's latest configuration block"},
    {.name = "fetch", .help = "ask the peer for that configuration"},
    {.name = "fingerprint", .value = "HEX", .help = "refuse any update but the one that was shown"},
    {.name = "trust", .value = "FILE", .help = "the channel's trust file"},
    {.name = "cert",
     .value = "FILE",
     .help = "the administrator's certificate (default: the profile's)"},
    {.name = "seal", .value = "KEY", .help = "the signer's key (default: the administrator's)"},
    {.name = "seal-file", .value = "KEYFILE", .help = "seal with this private key instead"},
    {.name = "passphrase-file", .value = "FILE", .help = "holds that file's passphrase"},
    {.name = "profile",
     .value = "FILE",
     .help = "the peer and the user (default: SELVAGE_PROFILE, else CORE_PEER_*)"},
    {.name = "timeout", .value = "DURATION", .help = "for the call to the peer (default: 30s)"},
    {0},
};

const slv_command slv_config_commands[] = {
    {
        .name = "config sign",
        .summary = "Show a configuration update, and add an administrator's seal",
        .operands = "FILE",
        .options = {sign_options, slv_signer_options, slv_json_option},
        .details =
            "Look at it with --show, sign it with `peer channel signconfigtx`, and then run\n"
            "this as the same administrator. It changes the file in place. Run again, it\n"
            "replaces that administrator's seal.",
        .example = "selvage config sign update.pb --trust trust.yaml --profile admin.yaml --fetch",
        .run = run_config_sign,
    },
    {0},
};
