/* The commands that open a keystore themselves: the service, and those that run without it. */
#include <stdlib.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/signer_options.h"
#include "net/loop.h"
#include "signer/service.h"
#include "signer/stored_tokens.h"

#define KEY_FILE_MIN_BYTES 32
#define KEY_FILE_MAX_BYTES (64 * SLV_KIB)
#define FIRST_TOKEN_NAME   "admin"

static const slv_option keystore_options[] = {
    {.name = "keystore", .value = "FILE", .help = "the encrypted keystore"},
    {.name = "passphrase-file", .value = "FILE", .help = "holds its passphrase, on one line"},
    {.name = "key-file", .value = "FILE", .help = "or holds its key: 32 or more random bytes"},
    {0},
};

static const slv_option service_options[] = {
    {.name = "listen",
     .value = "ADDRESS",
     .help = "a loopback HOST:PORT or unix:PATH (default " SLV_SIGNER_DEFAULT_ADDRESS ")"},
    {.name = "dev", .help = "keep keys in memory, and take the admin token from SELVAGE_TOKEN"},
    {0},
};

/* White space around it does not count, so that a key saved as text survives an editor. */
static slv_status read_key_file(const char *path, slv_writer *secret, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer content = {.secret = true};
    SLV_TRY(slv_file_read(path, KEY_FILE_MAX_BYTES, &content, err));
    slv_file_warn_if_exposed(path);
    slv_view key = slv_text_trim(slv_writer_view(&content));
    /* Random bytes can start or end with what looks like white space; those still count here. */
    if ((slv_is_utf8(key) ? key.len : content.len) < KEY_FILE_MIN_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("`openssl rand -hex 32` prints a good one"),
                        "the key file %s holds fewer than %d bytes", path, KEY_FILE_MIN_BYTES);
    }
    slv_write(secret, key);
    return slv_writer_check(secret, err);
}

static slv_status read_secret(const slv_args *args, slv_writer *secret, slv_error *err)
{
    const char *passphrase_file = slv_args_value(args, "passphrase-file");
    const char *key_file = slv_args_value(args, "key-file");
    if (!slv_args_has(args, "keystore")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--keystore is missing");
    }
    if (!passphrase_file == !key_file) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "give either --passphrase-file or --key-file");
    }
    secret->secret = true;
    return key_file ? read_key_file(key_file, secret, err)
                    : slv_file_read_secret_line(passphrase_file, secret, err);
}

static slv_status open_keystore(const slv_args *args, slv_keystore **store, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer secret = {0};
    SLV_TRY(read_secret(args, &secret, err));
    return slv_keystore_open(slv_args_value(args, "keystore"), slv_writer_view(&secret), store,
                             err);
}

static slv_status open_dev_keystore(const slv_args *args, slv_keystore **store, slv_error *err)
{
    for (const slv_option *option = keystore_options; option->name; option++) {
        if (slv_args_has(args, option->name)) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                            "--dev keeps its keys in memory, and takes no --%s", option->name);
        }
    }
    slv_view token = slv_text_trim(slv_view_text(getenv("SELVAGE_TOKEN")));
    if (!token.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("set SELVAGE_TOKEN to a token of your choice"),
                        "--dev needs an admin token");
    }
    slv_log_warning("--dev: keys are lost on exit, and seal for anyone until they are enrolled");
    SLV_TRY(slv_keystore_new(store, err));
    return slv_keystore_add_admin_token(*store, FIRST_TOKEN_NAME, token, err);
}

static slv_status serve(const slv_signer_config *config, slv_error *err)
{
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    SLV_AUTO(slv_signer_stopp) slv_signer_service *service = NULL;
    SLV_TRY(slv_loop_new(&loop, err));
    SLV_TRY(slv_loop_stop_on_signals(loop, err));
    SLV_TRY(slv_signer_start(config, &service, err));
    slv_address_announce(slv_signer_address(service));
    SLV_TRY(slv_loop_run(loop, err));
    slv_log_info("stopping");
    return SLV_OK;
}

static slv_status run_signer(const slv_args *args, slv_error *err)
{
    slv_signer_config config = {.dev = slv_args_has(args, "dev")};
    const char *listen = slv_args_value(args, "listen");
    listen = listen ? listen : SLV_SIGNER_DEFAULT_ADDRESS;
    SLV_TRY(slv_args_blame("listen", slv_address_parse(listen, &config.address, err), err));

    slv_log_as_service("signer");
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(config.dev ? open_dev_keystore(args, &store, err) : open_keystore(args, &store, err));
    config.store = store;
    return serve(&config, err);
}

static slv_status add_admin_token(slv_keystore *store, const char *name, slv_writer *token,
                                  slv_error *err)
{
    SLV_TRY(slv_token_generate(token, err));
    return slv_keystore_add_admin_token(store, name, slv_writer_view(token), err);
}

static slv_status print_token(const slv_args *args, const char *name, slv_writer *token,
                              slv_error *err)
{
    if (slv_args_has(args, "json")) {
        return slv_print_json(
            json_pack("{s:s, s:s}", "name", name, "token", slv_writer_text(token)), err);
    }
    slv_signer_print_token(name, slv_writer_text(token));
    return SLV_OK;
}

static slv_status run_init(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer secret = {0};
    SLV_AUTO(slv_writer_clear) slv_writer token = {0};
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(read_secret(args, &secret, err));
    SLV_TRY(slv_keystore_new(&store, err));
    SLV_TRY(add_admin_token(store, FIRST_TOKEN_NAME, &token, err));
    SLV_TRY(
        slv_keystore_save(store, slv_args_value(args, "keystore"), slv_writer_view(&secret), err));
    return print_token(args, FIRST_TOKEN_NAME, &token, err);
}

static slv_status run_recover(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer token = {0};
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(open_keystore(args, &store, err));
    SLV_TRY(add_admin_token(store, args->operands[0], &token, err));
    return print_token(args, args->operands[0], &token, err);
}

const slv_command slv_signer_commands[] = {
    {
        .name = "signer",
        .summary = "Run the signing service, which holds keys and seals proposals",
        .options = {keystore_options, service_options},
        .details = "`selvage signer init` makes the keystore. `selvage --help` lists the commands\n"
                   "that manage its keys and tokens.",
        .example = "selvage signer --keystore signer.db --passphrase-file passphrase.txt",
        .run = run_signer,
    },
    {
        .name = "signer init",
        .summary = "Make a keystore, and print its admin token",
        .options = {keystore_options, slv_json_option},
        .example = "selvage signer init --keystore signer.db --passphrase-file passphrase.txt",
        .run = run_init,
    },
    {
        .name = "signer recover",
        .summary = "Add an admin token to a keystore whose own was lost",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {keystore_options, slv_json_option},
        .details = "The signer may be running. Revoke the lost token afterwards.",
        .example = "selvage signer recover admin2 --keystore signer.db --key-file signer.key",
        .run = run_recover,
    },
    {0},
};
