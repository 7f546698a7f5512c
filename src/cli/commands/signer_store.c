/* The commands that work on a keystore's file, whether or not a signer is running on it. */
#include "base/text.h"
#include "cli/options/keystore.h"
#include "cli/options/signer.h"
#include "report/output.h"
#include "services/signer/store/backup.h"
#include "services/signer/store/tokens.h"

static const slv_option new_secret_options[] = {
    {.name = "new-passphrase-file", .value = "FILE", .help = "holds the new passphrase"},
    {.name = "new-key-file", .value = "FILE", .help = "or holds the new key"},
    {0},
};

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
        return slv_print_json(slv_json_pack("{s:b, s:s, s:s}", "ok", true, "name", name, "token",
                                            slv_writer_text(token)),
                              err);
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

static slv_status run_change_passphrase(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer secret = {0};
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(slv_args_secret(args, "new-passphrase-file", "new-key-file", &secret, err));
    SLV_TRY(slv_args_open_keystore(args, &store, err));
    const char *path = slv_args_value(args, "keystore");
    SLV_TRY_IN(slv_keystore_change_secret(store, slv_writer_view(&secret), err), err,
               "cannot change %s", path);
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:s}", "ok", true, "keystore", path), err);
    }
    slv_print_line("%s now opens with the new secret; earlier backups still open with the old one",
                   path);
    return SLV_OK;
}

static slv_status print_summary(const slv_args *args, const char *path,
                                const slv_backup_summary *held, slv_error *err)
{
    int64_t keys = held->keys;
    int64_t versions = held->versions;
    int64_t tokens = held->tokens;
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:s, s:I, s:I, s:I}", "ok", true, "file", path,
                                            "keys", keys, "versions", versions, "tokens", tokens),
                              err);
    }
    slv_print_line("wrote %s: %" PRId64 " key%s in %" PRId64 " version%s, and %" PRId64 " token%s",
                   path, keys, slv_plural((uint64_t)keys), versions, slv_plural((uint64_t)versions),
                   tokens, slv_plural((uint64_t)tokens));
    return SLV_OK;
}

static slv_status run_backup(const slv_args *args, slv_error *err)
{
    if (strcmp(args->operands[0], "-") == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name a new file"),
                        "a backup cannot go to standard output");
    }
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    slv_backup_summary summary;
    SLV_TRY(slv_args_open_keystore(args, &store, err));
    SLV_TRY(slv_backup_make(store, args->operands[0], &summary, err));
    return print_summary(args, args->operands[0], &summary, err);
}

static slv_status run_restore(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer secret = {0};
    slv_backup_summary summary;
    SLV_TRY(slv_args_keystore_secret(args, &secret, err));
    const char *path = slv_args_value(args, "keystore");
    SLV_TRY(slv_backup_restore(args->operands[0], slv_writer_view(&secret), path, &summary, err));
    return print_summary(args, path, &summary, err);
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
        .options = {slv_keystore_options, slv_json_option},
        .details = "The signer may be running. Revoke the lost token afterwards.",
        .example = "selvage signer recover admin2 --keystore signer.db --key-file signer.key",
        .run = run_recover,
    },
    {
        .name = "signer change-passphrase",
        .summary = "Change the passphrase or key file that opens a keystore",
        .options = {slv_keystore_options, new_secret_options, slv_json_option},
        .details = "The signer may be running. Earlier backups still open with the old one.",
        .example = "selvage signer change-passphrase --keystore signer.db --key-file signer.key "
                   "--new-key-file next.key",
        .run = run_change_passphrase,
    },
    {
        .name = "signer backup",
        .summary = "Check a keystore, and write an encrypted copy to a new file",
        .operands = "BACKUP",
        .options = {slv_keystore_options, slv_json_option},
        .details = "The signer may be running, and is not held up.",
        .example = "selvage signer backup monday.backup --keystore signer.db --key-file signer.key",
        .run = run_backup,
    },
    {
        .name = "signer restore",
        .summary = "Check a backup, and make a new keystore from it",
        .operands = "BACKUP",
        .options = {slv_keystore_options, slv_json_option},
        .details =
            "It never overwrites. Give the passphrase or key file from the time of the backup.",
        .example = "selvage signer restore monday.backup --keystore new.db --key-file signer.key",
        .run = run_restore,
    },
    {0},
};
