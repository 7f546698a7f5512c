/* selvage sign | verify | mu */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "cli/args.h"
#include "cli/options/key.h"
#include "report/output.h"

#define CHOOSE_ANOTHER_NAME "give --out another name"

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool is_same_file(const char *input, const struct stat *out)
{
    struct stat info;
    int result = is_standard(input) ? fstat(STDIN_FILENO, &info) : stat(input, &info);
    return result == 0 && info.st_dev == out->st_dev && info.st_ino == out->st_ino;
}

/* One that is encrypted, damaged or for another algorithm counts too. */
static bool holds_key(const char *path)
{
    SLV_AUTO(slv_writer_clear) slv_writer content = {.secret = true};
    if (slv_file_read(path, SLV_ENCODED_KEY_MAX_BYTES, &content, NULL) != SLV_OK) {
        return false;
    }
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    return slv_key_decode(slv_writer_view(&content), SLV_EMPTY, &key, NULL) != SLV_E_FORMAT ||
           slv_view_contains(slv_writer_view(&content), SLV_LITERAL("PRIVATE KEY"));
}

static slv_status check_out(const char *out, const char *const *inputs, size_t count,
                            slv_error *err)
{
    struct stat info;
    if (is_standard(out) || stat(out, &info) != 0 || !S_ISREG(info.st_mode)) {
        return SLV_OK;
    }
    for (size_t i = 0; i < count; i++) {
        if (inputs[i] && is_same_file(inputs[i], &info)) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT(CHOOSE_ANOTHER_NAME),
                            "--out %s would overwrite an input of this command", out);
        }
    }
    if (holds_key(out)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(CHOOSE_ANOTHER_NAME),
                        "--out %s would overwrite a key", out);
    }
    return SLV_OK;
}

/* Refuses, before any work, inputs that share standard input and an --out that would destroy an
 * input or a key. */
static slv_status check_files(const slv_args *args, slv_error *err)
{
    const char *inputs[] = {
        args->operands[0],
        slv_args_value(args, "key"),
        slv_args_value(args, "public"),
        slv_args_value(args, "signature"),
        slv_args_value(args, "passphrase-file"),
    };
    size_t piped = 0;
    for (size_t i = 0; i < SLV_COUNT(inputs); i++) {
        piped += inputs[i] && is_standard(inputs[i]);
    }
    /* The second would read as empty, and an empty message can be signed. */
    if (piped > 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name files for the others"),
                        "only one input can be '-', standard input");
    }
    const char *out = slv_args_value(args, "out");
    return out ? check_out(out, inputs, SLV_COUNT(inputs), err) : SLV_OK;
}

/* Adds a file of any size to `message`. */
static slv_status stream_file(const char *path, slv_message *message, slv_error *err)
{
    SLV_AUTO(slv_fd_close)
    int fd = is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return slv_fail_errno(err, "cannot open %s", path);
    }
    uint8_t piece[64 * SLV_KIB];
    for (ssize_t got; (got = read(fd, piece, sizeof piece)) != 0;) {
        if (got > 0) {
            slv_message_add(message, SLV_VIEW(piece, (size_t)got));
        } else if (errno != EINTR) {
            return slv_fail_errno(err, "cannot read %s", path);
        }
    }
    return SLV_OK;
}

/* Writes to --out, all or nothing. */
static slv_status write_result(const slv_args *args, slv_view result, slv_error *err)
{
    const char *out = slv_args_value(args, "out");
    if (!is_standard(out)) {
        return slv_file_replace(out, result, SLV_MODE_PUBLIC, err);
    }
    if (isatty(STDOUT_FILENO)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name a file, or use a pipe"),
                        "raw bytes are not written to a terminal");
    }
    slv_print_raw(result);
    return SLV_OK;
}

/* Far above any signature, so that a wrong length is reported as such. */
#define SIGNATURE_FILE_MAX_BYTES (64 * SLV_KIB)

/* What each of the commands checks before it starts work. */
static slv_status check_usage(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer context = {0};
    SLV_TRY(slv_args_hex(args, "context-hex", &context, err));
    if (context.len > SLV_CONTEXT_MAX_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--context-hex is %zu bytes; the limit is %d", context.len,
                        SLV_CONTEXT_MAX_BYTES);
    }
    if (context.len && slv_args_has(args, "mu")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass --context-hex to `selvage mu` instead"),
                        "--mu takes no context: that is already part of mu");
    }
    return check_files(args, err);
}

/* The caller frees `message`, also after a failure. */
static slv_status read_message(const slv_args *args, const slv_key *key, slv_message **message,
                               slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer context = {0};
    SLV_TRY(slv_args_hex(args, "context-hex", &context, err));
    SLV_TRY(slv_message_new(key, slv_writer_view(&context), message, err));
    return stream_file(args->operands[0], *message, err);
}

static slv_status read_mu(const slv_args *args, slv_writer *mu, slv_error *err)
{
    const char *path = args->operands[0];
    slv_status status = slv_file_read(path, SLV_MU_BYTES, mu, err);
    if (status == SLV_E_LIMIT || (status == SLV_OK && mu->len != SLV_MU_BYTES)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("make it with `selvage mu`, or leave out --mu"),
                        "%s is not a mu, which is exactly %d raw bytes", path, SLV_MU_BYTES);
    }
    return status;
}

static slv_status sign_file(const slv_args *args, const slv_key *key, slv_writer *signature,
                            slv_error *err)
{
    slv_signing signing = slv_args_has(args, "deterministic") ? SLV_DETERMINISTIC : SLV_HEDGED;
    if (slv_args_has(args, "mu")) {
        SLV_AUTO(slv_writer_clear) slv_writer mu = {0};
        SLV_TRY(read_mu(args, &mu, err));
        return slv_key_sign_mu(key, slv_writer_view(&mu), signing, signature, err);
    }
    SLV_AUTO(slv_message_freep) slv_message *message = NULL;
    SLV_TRY(read_message(args, key, &message, err));
    return slv_message_sign(message, signing, signature, err);
}

static slv_status run_sign(const slv_args *args, slv_error *err)
{
    SLV_TRY(check_usage(args, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_args_read_private_key(args, slv_args_value(args, "key"), &key, err));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(sign_file(args, key, &signature, err));
    return write_result(args, slv_writer_view(&signature), err);
}

static slv_status verify_file(const slv_args *args, const slv_key *key, slv_view signature,
                              slv_error *err)
{
    if (slv_args_has(args, "mu")) {
        SLV_AUTO(slv_writer_clear) slv_writer mu = {0};
        SLV_TRY(read_mu(args, &mu, err));
        return slv_key_verify_mu(key, slv_writer_view(&mu), signature, err);
    }
    SLV_AUTO(slv_message_freep) slv_message *message = NULL;
    SLV_TRY(read_message(args, key, &message, err));
    return slv_message_verify(message, signature, err);
}

static slv_status read_signature(const char *path, slv_writer *signature, slv_error *err)
{
    slv_status status = slv_file_read(path, SIGNATURE_FILE_MAX_BYTES, signature, err);
    if (status == SLV_E_LIMIT) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("check that this is the right file"),
                        "%s is far too large to be a signature", path);
    }
    return status;
}

static slv_status print_verified(const slv_args *args, const slv_key *key, slv_error *err)
{
    const char *algorithm = slv_algorithm_name(slv_key_algorithm(key));
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:s, s:o}", "ok", true, "algorithm", algorithm,
                                            "key_id", slv_json_hex(slv_key_id(key))),
                              err);
    }
    slv_print_line("good signature by %s key %s", algorithm, slv_hex(slv_key_id(key)).text);
    return SLV_OK;
}

static slv_status run_verify(const slv_args *args, slv_error *err)
{
    SLV_TRY(check_usage(args, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_args_read_key(args, slv_args_value(args, "public"), &key, err));
    const char *path = slv_args_value(args, "signature");
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(read_signature(path, &signature, err));
    slv_status status = verify_file(args, key, slv_writer_view(&signature), err);
    if (status == SLV_E_VERIFY) {
        slv_error_prefix(err, "%s is not a good signature of %s", path, args->operands[0]);
        slv_error_hint(err, "check the key, the file and the context; a signature is raw bytes");
    }
    SLV_TRY(status);
    return print_verified(args, key, err);
}

static slv_status run_mu(const slv_args *args, slv_error *err)
{
    SLV_TRY(check_usage(args, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_args_read_key(args, slv_args_value(args, "public"), &key, err));
    SLV_AUTO(slv_message_freep) slv_message *message = NULL;
    SLV_TRY(read_message(args, key, &message, err));
    uint8_t mu[SLV_MU_BYTES];
    SLV_TRY(slv_message_mu(message, mu, err));
    return write_result(args, SLV_VIEW_OF(mu), err);
}

#define PUBLIC_OPTION                                                                              \
    {                                                                                              \
        .name = "public", .value = "KEYFILE",                                                      \
        .help = "a public key, a certificate or a private key", .required = true                   \
    }
#define CONTEXT_OPTION                                                                             \
    {                                                                                              \
        .name = "context-hex", .value = "HEX",                                                     \
        .help = "the context string, up to 255 bytes (default: empty)"                             \
    }
#define MU_OPTION                                                                                  \
    {                                                                                              \
        .name = "mu", .help = "FILE holds the 64-byte mu, as `selvage mu` writes it"               \
    }

static const slv_option sign_options[] = {
    {.name = "key", .value = "KEYFILE", .help = "the private key", .required = true},
    {.name = "out",
     .value = "SIGFILE",
     .help = "where the signature goes, as raw bytes",
     .required = true},
    CONTEXT_OPTION,
    {.name = "deterministic", .help = "give the same signature every time (plain ML-DSA only)"},
    MU_OPTION,
    {0},
};

static const slv_option verify_options[] = {
    PUBLIC_OPTION,
    {.name = "signature",
     .value = "SIGFILE",
     .help = "the signature, as raw bytes",
     .required = true},
    CONTEXT_OPTION,
    MU_OPTION,
    {0},
};

static const slv_option mu_options[] = {
    PUBLIC_OPTION,
    {.name = "out", .value = "MUFILE", .help = "where the 64 bytes go", .required = true},
    CONTEXT_OPTION,
    {0},
};

const slv_command slv_sign_commands[] = {
    {
        .name = "sign",
        .summary = "Sign a file",
        .operands = "FILE",
        .options = {sign_options, slv_passphrase_option},
        .details = "FILE may be of any size, or '-' for standard input. SIGFILE is replaced, "
                   "unless it is\n"
                   "one of the inputs or holds a key.",
        .example = "selvage sign --key shop.key --out report.sig report.pdf",
        .run = run_sign,
    },
    {
        .name = "verify",
        .summary = "Check the signature of a file",
        .operands = "FILE",
        .options = {verify_options, slv_passphrase_option, slv_json_option},
        .details = "Exits with 0 for a good signature and with 1 for any other. A certificate only "
                   "gives its\n"
                   "key: its issuer and its dates are not checked.",
        .example = "selvage verify --public shop.pub --signature report.sig report.pdf",
        .run = run_verify,
    },
    {
        .name = "mu",
        .summary = "Reduce a file to the 64 bytes that ML-DSA signs",
        .operands = "FILE",
        .options = {mu_options, slv_passphrase_option},
        .details = "`selvage sign --mu` turns them into an ordinary signature of FILE, so FILE "
                   "never has to\n"
                   "reach the machine with the private key.",
        .example = "selvage mu --public shop.pub --out report.mu report.pdf",
        .run = run_mu,
    },
    {0},
};
