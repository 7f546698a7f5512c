/* How a command reads and writes key files. */
#ifndef SLV_CLI_OPTIONS_KEY_H
#define SLV_CLI_OPTIONS_KEY_H

#include "cli/args.h"
#include "crypto/keys/key.h"

/* --passphrase-file, which a command must list to use the first three calls below. */
extern const slv_option slv_passphrase_option[];

/* Reads a public key, a certificate or a private key. The caller frees `key`. */
SLV_MUST_CHECK slv_status slv_args_read_key(const slv_args *args, const char *path, slv_key **key,
                                            slv_error *err);
/* The same, and bad usage unless the file holds a private key. */
SLV_MUST_CHECK slv_status slv_args_read_private_key(const slv_args *args, const char *path,
                                                    slv_key **key, slv_error *err);
/* Creates a private key file, encrypted when --passphrase-file was given. */
SLV_MUST_CHECK slv_status slv_args_create_key_file(const slv_args *args, const char *path,
                                                   const slv_key *key, slv_error *err);

/* --algorithm, and its value: ML-DSA-65 when it was not given. */
extern const slv_option slv_algorithm_option[];
SLV_MUST_CHECK slv_status slv_args_algorithm(const slv_args *args, slv_algorithm *algorithm,
                                             slv_error *err);

#endif
