/* selvage key generate | public | info */
#include "cli/options/key.h"
#include "base/encoding.h"
#include "report/output.h"

static slv_status describe(const slv_args *args, const slv_key *key, slv_error *err)
{
    slv_algorithm algorithm = slv_key_algorithm(key);
    bool post_quantum = slv_algorithm_is_post_quantum(algorithm);
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:s, s:b, s:b, s:o}", "ok", true, "algorithm",
                                            slv_algorithm_name(algorithm), "post_quantum",
                                            post_quantum, "private", slv_key_is_private(key),
                                            "key_id", slv_json_hex(slv_key_id(key))),
                              err);
    }
    slv_print_line("algorithm  %s%s", slv_algorithm_name(algorithm),
                   post_quantum ? "" : " (not post-quantum)");
    slv_print_line("holds      %s key", slv_key_is_private(key) ? "a private" : "a public");
    slv_print_line("key id     %s", slv_hex(slv_key_id(key)).text);
    return SLV_OK;
}

static slv_status run_generate(const slv_args *args, slv_error *err)
{
    slv_algorithm algorithm;
    SLV_TRY(slv_args_algorithm(args, &algorithm, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(algorithm, &key, err));
    SLV_TRY(slv_args_create_key_file(args, slv_args_value(args, "out"), key, err));
    return describe(args, key, err);
}

static slv_status run_public(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_args_read_key(args, args->operands[0], &key, err));
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_key_encode_public_pem(key, &pem, err));
    slv_print_raw(slv_writer_view(&pem));
    return SLV_OK;
}

static slv_status run_info(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_args_read_key(args, args->operands[0], &key, err));
    return describe(args, key, err);
}

static const slv_option generate_options[] = {
    {.name = "out",
     .value = "KEYFILE",
     .help = "the file to create",
     .required = true,
     .is_output = true},
    {0},
};

#define WHAT_A_KEYFILE_IS                                                                          \
    "KEYFILE holds a private key, a public key or a certificate, as PEM or DER."

const slv_command slv_key_commands[] = {
    {
        .name = "key generate",
        .summary = "Make a private key",
        .options = {generate_options, slv_algorithm_option, slv_passphrase_option, slv_json_option},
        .details = "The file is PKCS #8 in PEM, which only its owner can read. With "
                   "--passphrase-file it is\n"
                   "encrypted. An existing file is never overwritten.",
        .example = "selvage key generate --out shop.key",
        .run = run_generate,
    },
    {
        .name = "key public",
        .summary = "Print a key's public half as PEM",
        .operands = "KEYFILE",
        .options = {slv_passphrase_option},
        .details = WHAT_A_KEYFILE_IS,
        .example = "selvage key public shop.key > shop.pub",
        .run = run_public,
    },
    {
        .name = "key info",
        .summary = "Check a key file, and show its algorithm and key id",
        .operands = "KEYFILE",
        .options = {slv_passphrase_option, slv_json_option},
        .details = WHAT_A_KEYFILE_IS,
        .example = "selvage key info shop.pub",
        .run = run_info,
    },
    {0},
};
