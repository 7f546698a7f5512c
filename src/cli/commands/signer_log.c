/* selvage signer check-log */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/args.h"
#include "report/output.h"
#include "services/signer/log/check.h"

static const slv_option check_options[] = {
    {.name = "head",
     .value = "HEAD",
     .help = "what an earlier check printed; the log must hold it"},
    {.name = "partial", .help = "the oldest files are gone: start from the first one given"},
    {0},
};

static slv_status report(const slv_args *args, const slv_log_check *check, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer head = {0};
    slv_write_format(&head, "%" PRIu64 ":%s", check->head.number, check->head.hash);
    SLV_TRY(slv_writer_check(&head, err));
    if (slv_args_has(args, "json")) {
        return slv_print_json(
            slv_json_pack("{s:b, s:I, s:I, s:I, s:I, s:s}", "ok", true, "first",
                          (int64_t)check->first_number, "last", (int64_t)check->head.number,
                          "signatures", (int64_t)check->signatures, "torn_lines",
                          (int64_t)check->torn_lines, "head", slv_writer_text(&head)),
            err);
    }
    if (check->torn_lines) {
        slv_log_warning("left out %" PRIu64 " unfinished last line%s", check->torn_lines,
                        slv_plural(check->torn_lines));
    }
    slv_print_line(
        "entries %" PRIu64 " to %" PRIu64 " form one chain, with %" PRIu64 " signature%s",
        check->first_number, check->head.number, check->signatures, slv_plural(check->signatures));
    slv_print_line("head %s", slv_writer_text(&head));
    return SLV_OK;
}

static slv_status run_check_log(const slv_args *args, slv_error *err)
{
    slv_log_check check = {.partial = slv_args_has(args, "partial")};
    slv_log_head earlier;
    if (slv_args_has(args, "head")) {
        slv_view text = slv_view_text(slv_args_value(args, "head"));
        SLV_TRY(slv_args_blame("head", slv_log_head_parse(text, &earlier, err), err));
        check.earlier = &earlier;
    }
    for (size_t i = 0; i < args->operand_count; i++) {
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
        .min_operands = 1,
        .max_operands = SLV_ANY_NUMBER,
        .options = {check_options, slv_json_option},
        .details =
            "Name rotated files oldest first; - is standard input. Keep the head on another\n"
            "machine: only with --head does a log that was cut or rewritten show.",
        .example = "selvage signer check-log signer.db.log.1 signer.db.log",
        .run = run_check_log,
    },
    {0},
};
