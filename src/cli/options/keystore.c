#include "cli/options/keystore.h"

#include "base/file.h"
#include "base/text.h"

#define KEY_FILE_MIN_BYTES 32
#define KEY_FILE_MAX_BYTES (64 * SLV_KIB)

const slv_option slv_keystore_options[] = {
    {.name = "keystore", .value = "FILE", .help = "the encrypted keystore", .is_output = true},
    {.name = "passphrase-file", .value = "FILE", .help = "holds its passphrase, on one line"},
    {.name = "key-file", .value = "FILE", .help = "or holds its key: 32 or more random bytes"},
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

slv_status slv_args_secret(const slv_args *args, const char *passphrase_option,
                           const char *key_option, slv_writer *secret, slv_error *err)
{
    const char *passphrase_file = slv_args_value(args, passphrase_option);
    const char *key_file = slv_args_value(args, key_option);
    if (!passphrase_file == !key_file) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "give either --%s or --%s",
                        passphrase_option, key_option);
    }
    secret->secret = true;
    return key_file ? read_key_file(key_file, secret, err)
                    : slv_file_read_secret_line(passphrase_file, secret, err);
}

slv_status slv_args_keystore_secret(const slv_args *args, slv_writer *secret, slv_error *err)
{
    if (!slv_args_has(args, "keystore")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--keystore is missing");
    }
    return slv_args_secret(args, "passphrase-file", "key-file", secret, err);
}

slv_status slv_args_open_keystore(const slv_args *args, slv_keystore **store, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer secret = {0};
    SLV_TRY(slv_args_keystore_secret(args, &secret, err));
    return slv_keystore_open(slv_args_value(args, "keystore"), slv_writer_view(&secret), store,
                             err);
}

slv_status slv_args_keystore_companion(const slv_args *args, const char *option, const char *suffix,
                                       slv_writer *path, slv_error *err)
{
    if (slv_args_has(args, option)) {
        slv_write_text(path, slv_args_value(args, option));
    } else if (slv_args_has(args, "keystore")) {
        slv_write_format(path, "%s%s", slv_args_value(args, "keystore"), suffix);
    }
    return slv_writer_check(path, err);
}
