/* How a command finds a keystore and what opens it: --keystore, --passphrase-file, --key-file. */
#ifndef SLV_CLI_OPTIONS_KEYSTORE_H
#define SLV_CLI_OPTIONS_KEYSTORE_H

#include "cli/args.h"
#include "services/signer/store/keystore.h"

#define SLV_FIRST_TOKEN_NAME "admin"

extern const slv_option slv_keystore_options[];

/* Reads the secret from whichever of the two options was given, and marks `secret` as one. */
SLV_MUST_CHECK slv_status slv_args_secret(const slv_args *args, const char *passphrase_option,
                                          const char *key_option, slv_writer *secret,
                                          slv_error *err);
/* The same for the keystore's own two, once it has checked that --keystore is there. */
SLV_MUST_CHECK slv_status slv_args_keystore_secret(const slv_args *args, slv_writer *secret,
                                                   slv_error *err);

SLV_MUST_CHECK slv_status slv_args_open_keystore(const slv_args *args, slv_keystore **store,
                                                 slv_error *err);

/* Appends the path that `option` gives, or else the keystore's with `suffix`, or else nothing. */
SLV_MUST_CHECK slv_status slv_args_keystore_companion(const slv_args *args, const char *option,
                                                      const char *suffix, slv_writer *path,
                                                      slv_error *err);

#endif
