/* selvage signer check-log */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/options/keystore.h"
#include "report/output.h"
#include "services/signer/log/check.h"
#include "services/signer/store/log_heads.h"

#define DEFAULT_SUFFIX ".log"

static const slv_option check_options[] = {
    {.name = "head",
     .value = "HEAD",
     .help = "what an earlier check printed; the log must hold it"},
    {.name = "partial", .help = "the oldest files are gone: start from the first one given"},
    {0},
};

static slv_status read_head(const slv_args *args, const char *keystore, const char *log,
                            slv_kept_head *kept, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    if (slv_args_has(args, "passphrase-file") || slv_args_has(args, "key-file")) {
        SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
        SLV_TRY(slv_args_open_keystore(args, &store, err));
        SLV_TRY(slv_write_log_name(&name, keystore, log, err));
        return slv_keystore_get_log_head(store, slv_writer_text(&name), kept, err);
    }
    SLV_TRY(slv_write_log_name(&name, keystore, log, err));
    SLV_TRY_IN(slv_keystore_peek_log_head(keystore, slv_writer_text(&name), kept, err), err,
               "cannot read the keystore %s", keystore);
    return SLV_OK;
}

/* KEYSTORE.log has its keystore beside it, but not everyone who may read the log may read that. */
static slv_status read_head_beside(const slv_args *args, const char *log, slv_kept_head *kept,
                                   slv_error *err)
{
    const char *suffix = strrchr(log, '.');
    if (!suffix || strcmp(suffix, DEFAULT_SUFFIX) != 0) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer keystore = {0};
    slv_write(&keystore, SLV_VIEW(log, (size_t)(suffix - log)));
    SLV_TRY(slv_writer_check(&keystore, err));
    slv_error why;
    if (access(slv_writer_text(&keystore), F_OK) == 0 &&
        read_head(args, slv_writer_text(&keystore), log, kept, &why) != SLV_OK) {
        *kept = (slv_kept_head){0};
        slv_log_warning("%s", why.message);
    }
    return SLV_OK;
}

/* The keystore's head for the last file. Read before that file, it is never ahead of it. */
static slv_status find_kept_head(const slv_args *args, slv_kept_head *kept, slv_error *err)
{
    const char *log = args->operands[args->operand_count - 1];
    const char *keystore = slv_args_value(args, "keystore");
    if (!keystore && (slv_args_has(args, "passphrase-file") || slv_args_has(args, "key-file"))) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--keystore is missing");
    }
    if (!keystore) {
        return read_head_beside(args, log, kept, err);
    }
    SLV_TRY(read_head(args, keystore, log, kept, err));
    if (!kept->head.number) {
        return slv_fail(err, SLV_E_NOT_FOUND,
                        SLV_HINT("name last the file that its signer writes, where it writes it"),
                        "the keystore %s has no head for %s", keystore, log);
    }
    return SLV_OK;
}

static void warn_of_gaps(const slv_log_check *check)
{
    if (check->torn_lines) {
        slv_log_warning("left out %" PRIu64 " unfinished last line%s", check->torn_lines,
                        slv_plural(check->torn_lines));
    }
    if (check->unvouched_lines) {
        slv_log_warning("no later head vouches for %" PRIu64 " line%s from just before a crash",
                        check->unvouched_lines, slv_plural(check->unvouched_lines));
    }
    if (!check->earlier.met && !check->kept.met) {
        slv_log_warning("without --head or a keystore's head, a log that was cut short passes");
    }
}

static slv_status report(const slv_args *args, const slv_log_check *check, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer head = {0};
    slv_write_format(&head, "%" PRIu64 ":%s", check->head.number, check->head.hash);
    SLV_TRY(slv_writer_check(&head, err));
    if (slv_args_has(args, "json")) {
        cJSON *kept = check->kept.met ? slv_json_integer((int64_t)check->kept.head->number)
                                      : cJSON_CreateNull();
        return slv_print_json(slv_json_pack("{s:b, s:I, s:I, s:I, s:I, s:I, s:o, s:s}", "ok", true,
                                            "first", (int64_t)check->first_number, "last",
                                            (int64_t)check->head.number, "signatures",
                                            (int64_t)check->signatures, "torn_lines",
                                            (int64_t)check->torn_lines, "unvouched_lines",
                                            (int64_t)check->unvouched_lines, "keystore_entry", kept,
                                            "head", slv_writer_text(&head)),
                              err);
    }
    warn_of_gaps(check);
    slv_print_line(
        "entries %" PRIu64 " to %" PRIu64 " form one chain, with %" PRIu64 " signature%s",
        check->first_number, check->head.number, check->signatures, slv_plural(check->signatures));
    if (check->kept.met) {
        slv_print_line("entry %" PRIu64 " is the keystore's head", check->kept.head->number);
    }
    slv_print_line("head %s", slv_writer_text(&head));
    return SLV_OK;
}

static slv_status run_check_log(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_log_check_clear) slv_log_check check = {.partial = slv_args_has(args, "partial")};
    slv_log_head earlier;
    if (slv_args_has(args, "head")) {
        slv_view text = slv_view_text(slv_args_value(args, "head"));
        SLV_TRY(slv_args_blame("head", slv_log_head_parse(text, &earlier, err), err));
        check.earlier.head = &earlier;
    }
    slv_kept_head kept = {0};
    SLV_TRY(find_kept_head(args, &kept, err));
    check.kept.head = kept.head.number ? &kept.head : NULL;
    size_t count = args->operand_count;
    /* A log that was rotated while its signer is stopped has no new file yet. Nothing is lost by
     * that, as the older files must then reach the keystore's head. */
    if (count > 1 && check.kept.head && access(args->operands[count - 1], F_OK) != 0 &&
        errno == ENOENT) {
        count--;
    }
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(slv_log_check_file(&check, args->operands[i], err));
    }
    SLV_TRY(slv_log_check_finish(&check, err));
    return report(args, &check, err);
}

const slv_command slv_signer_log_commands[] = {
    {
        .name = "signer check-log",
        .summary = "Check the hash chain of a signing log, and print its head",
        .operands = "FILE...",
        .options = {check_options, slv_keystore_options, slv_json_option},
        .details =
            "Name rotated files oldest first; - is standard input. The chain must reach the head\n"
            "that the keystore has for the last file. The keystore of KEYSTORE.log is found "
            "beside\n"
            "it; with its passphrase or key file, a head that was altered there shows too.",
        .example = "selvage signer check-log signer.db.log.1 signer.db.log",
        .run = run_check_log,
    },
    {0},
};
