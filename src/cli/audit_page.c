#include "cli/audit_page.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"

static void write_facts(const slv_audit_page *page, slv_writer *out)
{
    const slv_audit_result *result = page->result;
    const slv_audit_counts *counts = &result->transactions;
    const slv_trust *trust = page->basis->trust;
    slv_html(out, "h2", "What was read");
    slv_write_text(out, "<dl>\n<dt>Blocks</dt>");
    slv_html(out, "dd", "%s, numbered %" PRIu64 " to %" PRIu64, slv_count_text(result->blocks).text,
             result->first_block, result->height - 1);
    slv_html(out, "dt", "Last block's hash");
    slv_html(out, "dd class=hex", "%s", slv_hex(SLV_VIEW_OF(result->tip_hash)).text);
    slv_html(out, "dt", "Trust file's SHA-384");
    slv_html(out, trust ? "dd class=hex" : "dd", "%s",
             trust ? slv_hex(SLV_VIEW_OF(trust->file_hash)).text : "No trust file was given");
    slv_html(out, "dt", "Transactions");
    slv_html(out, "dd", "%s: %s valid, %s invalid, %s without a validation code",
             slv_count_text(counts->total).text, slv_count_text(counts->valid).text,
             slv_count_text(counts->invalid).text, slv_count_text(counts->unvalidated).text);
    if (trust) {
        slv_html(out, "dt", "Registry records");
        slv_html(out, "dd", "%s accepted, %s ignored, %s unsupported",
                 slv_count_text(result->records.accepted).text,
                 slv_count_text(result->records.ignored).text,
                 slv_count_text(result->records.unsupported).text);
    }
    if (result->signatures.checked) {
        slv_html(out, "dt", "Fabric's signatures");
        slv_html(out, "dd", "Good ones: %s by creators, %s by endorsers, %s by orderers",
                 slv_count_text(result->signatures.creators).text,
                 slv_count_text(result->signatures.endorsers).text,
                 slv_count_text(result->signatures.orderers).text);
    }
    slv_write_text(out, "</dl>\n");
}

static const struct {
    const char *id;
    void (*write)(const slv_audit_page *page, slv_writer *out);
} sections[] = {
    {"verdict", slv_page_write_verdict},
    {"facts", write_facts},
    {"findings", slv_page_write_findings},
    {"notices", slv_page_write_notices},
    {"checkpoints", slv_page_write_checkpoints},
    {"share", slv_page_write_share},
    {"growth", slv_page_write_growth},
    {"rules", slv_page_write_rules},
    {"keys", slv_page_write_keys},
};

slv_status slv_audit_page_write(const slv_audit_page *page, slv_writer *out, slv_error *err)
{
    slv_view channel = page->result->channel;
    SLV_AUTO(slv_writer_clear) slv_writer title = {0};
    slv_write_format(&title, "Audit of %.*s",
                     SLV_SHOW(channel.len ? channel : SLV_LITERAL("an unknown channel")));
    SLV_TRY(slv_writer_check(&title, err));
    SLV_TRY(slv_html_begin(out, slv_writer_view(&title), slv_page_style, err));
    slv_html(out, "h1", "%s", slv_writer_text(&title));
    slv_html(out, "p class=note",
             "Made by Selvage " SLV_VERSION " at %s. This page is not signed: to rely on it, run "
             "the audit yourself.",
             slv_time_text(page->timeline->now_s).text);
    for (size_t i = 0; i < SLV_COUNT(sections); i++) {
        slv_write_format(out, "<section id=%s>\n", sections[i].id);
        sections[i].write(page, out);
        slv_write_text(out, "</section>\n");
    }
    slv_html_end(out);
    return slv_writer_check(out, err);
}
