/* selvage trust acknowledge */
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "base/yaml_edit.h"
#include "cli/args.h"
#include "client/trust_file.h"
#include "evidence/formats/finding_set.h"
#include "report/audit/json_reader.h"
#include "report/output.h"

enum {
    SINGLE_ENTRIES_MAX = 1000 /* more findings of a kind than this become a set */
};

static slv_status read_findings(const slv_args *args, const char *channel,
                                slv_saved_findings *found, slv_error *err)
{
    const char *path = slv_args_value(args, "report");
    uint64_t block = 0;
    SLV_TRY(slv_args_u64(args, "block", 0, INT64_MAX, &block, err));
    const slv_finding_filter wanted = {slv_args_value(args, "kind"),
                                       slv_args_has(args, "block") ? &block : NULL,
                                       slv_args_value(args, "tx")};
    SLV_TRY(slv_saved_findings_read(path, channel, wanted, found, err));
    if (!found->entries.len) {
        bool chosen = wanted.kind || wanted.block || wanted.tx_id;
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "%s has no %sfinding", path,
                        chosen ? "such " : "");
    }
    return SLV_OK;
}

static slv_acknowledgements keep_new(slv_acknowledgements all, const slv_trust *trust,
                                     const char *reason)
{
    slv_acknowledgements fresh = {.each = all.each};
    for (size_t i = 0; i < all.count; i++) {
        if (!slv_acknowledgements_find(trust->acknowledged, &all.each[i])) {
            fresh.each[fresh.count] = all.each[i];
            fresh.each[fresh.count++].reason = reason;
        }
    }
    return fresh;
}

static size_t count_findings(slv_acknowledgements entries)
{
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++) {
        count += entries.each[i].count ? (size_t)entries.each[i].count : 1;
    }
    return count;
}

/* The new text is read as every reader will, before it takes the old one's place. */
static slv_status add_entries(const char *path, slv_view saved, slv_trust *trust,
                              slv_acknowledgements fresh, slv_error *err)
{
    size_t total = trust->acknowledged.count + fresh.count;
    if (total > SLV_ACKNOWLEDGEMENTS_MAX) {
        return slv_fail(
            err, SLV_E_LIMIT,
            SLV_HINT("delete old entries, audit again, and acknowledge them together as a set"),
            "there would be %zu entries; the limit is %d", total, SLV_ACKNOWLEDGEMENTS_MAX);
    }
    SLV_AUTO(slv_writer_clear) slv_writer block = {0};
    SLV_AUTO(slv_writer_clear) slv_writer flow = {0};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_acknowledgements_write_yaml(&block, fresh);
    slv_acknowledgements_write_json(&flow, fresh);
    SLV_TRY(slv_writer_check(&block, err));
    SLV_TRY(slv_writer_check(&flow, err));
    const slv_yaml_addition member = {slv_writer_view(&block), slv_writer_view(&flow)};
    SLV_TRY(slv_yaml_append(saved, SLV_ACKNOWLEDGED_KEY, member, &text, err));
    slv_trust_clear(trust);
    SLV_TRY_IN(slv_trust_parse(slv_writer_view(&text), trust, err), err, "with the new entries");
    if (trust->acknowledged.count != total) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("write its list without anchors or aliases"),
                        "the new entries would not be read");
    }
    return slv_trust_file_replace(path, slv_writer_view(&text), err);
}

static slv_status report(const slv_args *args, const slv_trust *trust, size_t added, size_t known,
                         slv_error *err)
{
    const slv_view hash = SLV_VIEW_OF(trust->file_hash);
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:I, s:I, s:o}", "ok", true, "added",
                                            (int64_t)added, "already_there", (int64_t)known,
                                            "sha384", slv_json_hex(hash)),
                              err);
    }
    slv_print_line("Acknowledged %zu finding%s in %s.", added, slv_plural(added),
                   args->operands[0]);
    if (known) {
        slv_print_line("It had %zu of those chosen already.", known);
    }
    slv_print_line("sha384    %s", slv_hex(hash).text);
    return SLV_OK;
}

static slv_status run_acknowledge(const slv_args *args, slv_error *err)
{
    const char *path = args->operands[0];
    const char *reason = slv_args_value(args, "reason");
    SLV_TRY(slv_args_blame("reason", slv_acknowledgement_check_reason(slv_view_text(reason), err),
                           err));
    SLV_AUTO(slv_fd_close) int lock = -1;
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_TRY(slv_trust_file_lock(path, &lock, err));
    SLV_TRY(slv_file_read_regular(path, SLV_YAML_MAX_BYTES, &saved, err));
    SLV_TRY_IN(slv_trust_parse(slv_writer_view(&saved), &trust, err), err, "%s", path);

    SLV_AUTO(slv_saved_findings_clear) slv_saved_findings found = {0};
    SLV_TRY(read_findings(args, trust.channel, &found, err));
    slv_acknowledgements chosen = {(void *)found.entries.data,
                                   found.entries.len / sizeof *chosen.each};
    slv_acknowledgements_sort(&chosen);
    size_t total = count_findings(chosen);
    slv_acknowledgements fresh = keep_new(chosen, &trust, reason);
    if (!slv_args_has(args, "tx")) {
        SLV_TRY(slv_finding_sets_make(&fresh, SINGLE_ENTRIES_MAX, trust.acknowledged, err));
        slv_acknowledgements_sort(&fresh);
        fresh = keep_new(fresh, &trust, reason);
    }
    size_t added = count_findings(fresh);
    if (fresh.count) {
        SLV_TRY_IN(add_entries(path, slv_writer_view(&saved), &trust, fresh, err), err, "%s", path);
    }
    return report(args, &trust, added, total - added, err);
}

static const slv_option options[] = {
    {.name = "report",
     .value = "FILE",
     .help = "what `audit --json` printed; - for standard input",
     .required = true},
    {.name = "reason",
     .value = "TEXT",
     .help = "what happened, and what was done about it",
     .required = true},
    {.name = "kind", .value = "KIND", .help = "only the findings of this kind"},
    {.name = "block", .value = "N", .help = "only those in this block"},
    {.name = "tx", .value = "ID", .help = "only those about this transaction"},
    {0},
};

const slv_command slv_acknowledge_commands[] = {
    {
        .name = "trust acknowledge",
        .summary = "Record in a trust file that findings were dealt with",
        .operands = "FILE",
        .options = {options, slv_json_option},
        .details = "Audits under that file then list those findings, and pass unless there is\n"
                   "another. Their transactions are never verified. The rest of the file stays as\n"
                   "it is, and nothing is added unless every finding chosen can be.",
        .example = "selvage trust acknowledge trust.yaml --report audit.json \\\n"
                   "      --reason 'Stolen laptop; the transfers were reversed'",
        .run = run_acknowledge,
    },
    {0},
};
