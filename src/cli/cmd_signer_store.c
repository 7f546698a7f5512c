/* The commands that work on a keystore's file, whether or not a signer is running on it. */
#include "cli/keystore_options.h"
#include "cli/output.h"
#include "cli/signer_options.h"
#include "signer/stored_tokens.h"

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
    SLV_TRY(slv_args_keystore_secret(args, &secret, err));
    SLV_TRY(slv_keystore_new(&store, err));
    SLV_TRY(add_admin_token(store, SLV_FIRST_TOKEN_NAME, &token, err));
    SLV_TRY(
        slv_keystore_save(store, slv_args_value(args, "keystore"), slv_writer_view(&secret), err));
    return print_token(args, SLV_FIRST_TOKEN_NAME, &token, err);
}

static slv_status run_recover(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer token = {0};
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(slv_args_open_keystore(args, &store, err));
    SLV_TRY(add_admin_token(store, args->operands[0], &token, err));
    return print_token(args, args->operands[0], &token, err);
}

const slv_command slv_signer_store_commands[] = {
    {
        .name = "signer init",
        .summary = "Make a keystore, and print its admin token",
        .options = {slv_keystore_options, slv_json_option},
        .example = "selvage signer init --keystore signer.db --passphrase-file passphrase.txt",
        .run = run_init,
    },
    {
        .name = "signer recover",
        .summary = "Add an admin token to a keystore whose own was lost",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {slv_keystore_options, slv_json_option},
        .details = "The signer may be running. Revoke the lost token afterwards.",
        .example = "selvage signer recover admin2 --keystore signer.db --key-file signer.key",
        .run = run_recover,
    },
    {0},
};
