#include "crypto/keys/key_file.h"

#include "base/file.h"

slv_status slv_key_file_read(const char *path, slv_view passphrase, slv_key **key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer content = {.locked = true};
    SLV_TRY(slv_file_read(path, SLV_ENCODED_KEY_MAX_BYTES, &content, err));
    SLV_TRY_IN(slv_key_decode(slv_writer_view(&content), passphrase, key, err), err,
               "cannot read a key from %s", path);
    if (slv_key_is_private(*key)) {
        slv_file_warn_if_exposed(path);
    }
    return SLV_OK;
}

slv_status slv_key_file_create(const char *path, const slv_key *key, slv_error *err)
{
    return slv_key_file_create_encrypted(path, key, SLV_EMPTY, err);
}

slv_status slv_key_file_create_encrypted(const char *path, const slv_key *key, slv_view passphrase,
                                         slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY_IN(passphrase.len ? slv_key_encode_encrypted_pem(key, passphrase, &pem, err)
                              : slv_key_encode_private_pem(key, &pem, err),
               err, "cannot create %s", path);
    return slv_file_create(path, slv_writer_view(&pem), SLV_MODE_PRIVATE, err);
}
