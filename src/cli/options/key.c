#include "cli/options/key.h"

#include "base/file.h"
#include "crypto/keys/key_file.h"

const slv_option slv_passphrase_option[] = {
    {.name = "passphrase-file",
     .value = "FILE",
     .help = "holds the key file's passphrase, on one line"},
    {0},
};

const slv_option slv_algorithm_option[] = {
    {.name = "algorithm",
     .value = "NAME",
     .help = "ml-dsa-65 (default), ml-dsa-44, ml-dsa-87, ml-dsa-65-ecdsa-p256, ecdsa-p256"},
    {0},
};

static slv_status read_passphrase(const slv_args *args, slv_writer *passphrase, slv_error *err)
{
    const char *path = slv_args_value(args, "passphrase-file");
    return path ? slv_file_read_secret_line(path, passphrase, err) : SLV_OK;
}

slv_status slv_args_read_key(const slv_args *args, const char *path, slv_key **key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer passphrase = {0};
    SLV_TRY(read_passphrase(args, &passphrase, err));
    slv_status status = slv_key_file_read(path, slv_writer_view(&passphrase), key, err);
    if (status == SLV_E_UNAUTHENTICATED) {
        slv_error_hint(err,
                       "put the key's passphrase in a file, and pass that to --passphrase-file");
    }
    return status;
}

slv_status slv_args_read_private_key(const slv_args *args, const char *path, slv_key **key,
                                     slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *read = NULL;
    SLV_TRY(slv_args_read_key(args, path, &read, err));
    if (!slv_key_is_private(read)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass the file with the private key"),
                        "cannot sign with %s: it holds a public key", path);
    }
    *key = SLV_TAKE(read);
    return SLV_OK;
}

slv_status slv_args_create_key_file(const slv_args *args, const char *path, const slv_key *key,
                                    slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer passphrase = {0};
    SLV_TRY(read_passphrase(args, &passphrase, err));
    return slv_key_file_create_encrypted(path, key, slv_writer_view(&passphrase), err);
}

slv_status slv_args_algorithm(const slv_args *args, slv_algorithm *algorithm, slv_error *err)
{
    const char *name = slv_args_value(args, "algorithm");
    *algorithm = SLV_ML_DSA_65;
    return name ? slv_args_blame("algorithm", slv_algorithm_parse(name, algorithm, err), err)
                : SLV_OK;
}
