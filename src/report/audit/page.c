#include "report/audit/page.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "report/audit/kinds.h"

enum {
    ACKNOWLEDGEMENTS_OPEN = 10
};

static const char *tone(const slv_audit_page *page)
{
    const slv_audit_verdict *verdict = page->verdict;
    if (page->result->finding_count) {
        return "bad";
    }
    return verdict->ok && verdict->coverage && verdict->coverage->required_good ? "good" : "open";
}

static void write_acknowledgements(const slv_audit_result *result, bool matched, slv_writer *out)
{
    const slv_acknowledged *all = &result->acknowledged;
    size_t count = matched ? all->matched_count : all->entries.count - all->matched_count;
    if (!count) {
        return;
    }
    slv_html(out, "h3", "%s: %s",
             matched ? "Acknowledged findings" : "Acknowledgements that match no finding",
             slv_count_text(matched ? all->finding_count : count).text);
    slv_write_format(out, "<div id=%s>\n", matched ? "acknowledged" : "unmatched");
    size_t written = 0;
    for (size_t i = 0; i < all->entries.count; i++) {
        const slv_acknowledgement *entry = &all->entries.each[i];
        if (all->matched[i] != matched) {
            continue;
        }
        if (written++ == ACKNOWLEDGEMENTS_OPEN) {
            slv_write_text(out, "<details>\n");
            slv_html(out, "summary", "The other %s",
                     slv_count_text(count - ACKNOWLEDGEMENTS_OPEN).text);
        }
        slv_write_text(out, "<div class=finding>\n");
        slv_html(out, "b", "%s", slv_acknowledgement_describe(entry).text);
        slv_html(out, "bdi class=hex", "%s", entry->tx_id);
        slv_html(out, "p", "%s", entry->reason);
        if (!matched) {
            slv_html(out, "p class=note", "No match: %s.", slv_unmatched_reason(entry, result));
        }
        slv_write_text(out, "</div>\n");
    }
    slv_write_text(out, count > ACKNOWLEDGEMENTS_OPEN ? "</details>\n</div>\n" : "</div>\n");
}

static void write_verdict(const slv_audit_page *page, slv_writer *out)
{
    slv_audit_verdict *verdict = page->verdict;
    slv_write_format(out, "<div class=\"verdict %s\">\n", tone(page));
    slv_html(out, "h2", "%s", slv_writer_text(&verdict->line));
    if (page->result->finding_count) {
        slv_write_text(out, "<p>See <a href=\"#findings\">the findings</a>.</p>\n");
    }
    slv_write_text(out, "</div>\n");
    write_acknowledgements(page->result, true, out);
    write_acknowledgements(page->result, false, out);
    slv_write_text(out, "<h3>What this does not show</h3>\n<ul>\n");
    for (size_t i = 0; i < verdict->caveat_count; i++) {
        slv_html(out, "li", "%s", slv_writer_text(&verdict->caveats[i].message));
    }
    slv_write_text(out, "</ul>\n");
}

enum {
    FINDINGS_OPEN = 5,
    FINDINGS_LISTED = 200, /* of each kind */
    NOTICES_LISTED = 100,  /* of each kind */
};

static void write_finding(slv_writer *out, const slv_finding *finding)
{
    slv_write_text(out, "<div class=finding>\n");
    if (finding->place.block != SLV_AUDIT_NO_BLOCK) {
        slv_html(out, "b", "Block %" PRIu64, finding->place.block);
    }
    if (finding->place.tx_id.len) {
        slv_html(out, "bdi class=hex", "%.*s", SLV_SHOW(finding->place.tx_id));
    }
    slv_html(out, "p", "%s", finding->message);
    slv_write_text(out, "</div>\n");
}

static void write_kind(slv_writer *out, const slv_finding_kind *group)
{
    slv_html(out, "h3", "%s: %s", group->first->kind, slv_count_text(group->count).text);
    uint64_t listed = group->kept < FINDINGS_LISTED ? group->kept : FINDINGS_LISTED;
    uint64_t written = 0;
    for (const slv_finding *at = group->first; at && written < listed; at = at->next) {
        if (strcmp(at->kind, group->first->kind) != 0) {
            continue;
        }
        if (written++ == FINDINGS_OPEN) {
            slv_write_text(out, "<details>\n");
            slv_html(out, "summary", "The next %" PRIu64, listed - FINDINGS_OPEN);
        }
        write_finding(out, at);
    }
    slv_write_text(out, listed > FINDINGS_OPEN ? "</details>\n" : "");
    if (group->count > group->kept) {
        slv_html(out, "p class=note", "And %s more. --json lists the first %s of this kind.",
                 slv_count_text(group->count - listed).text, slv_count_text(group->kept).text);
    } else if (group->count > listed) {
        slv_html(out, "p class=note", "And %s more, which --json lists.",
                 slv_count_text(group->count - listed).text);
    }
}

static void write_findings(const slv_audit_page *page, slv_writer *out)
{
    const slv_audit_result *result = page->result;
    slv_html(out, "h2", "Findings");
    if (!result->finding_count) {
        slv_html(out, "p", "None.");
    }
    const slv_finding_kinds kinds = slv_count_finding_kinds(result, result->findings);
    for (size_t i = 0; i < kinds.count; i++) {
        write_kind(out, &kinds.each[i]);
    }
}

static void write_notices_like(const slv_notice *first, slv_writer *out)
{
    uint64_t count = 0;
    for (const slv_notice *at = first; at; at = at->next) {
        if (strcmp(at->kind, first->kind) == 0 && ++count <= NOTICES_LISTED) {
            slv_html(out, "li", "%s: %s", at->kind, at->message);
        }
    }
    if (count > NOTICES_LISTED) {
        slv_html(out, "li", "And %s more, which --json lists.",
                 slv_count_text(count - NOTICES_LISTED).text);
    }
}

static void write_notices(const slv_audit_page *page, slv_writer *out)
{
    const slv_notice *notices = page->result->notices;
    if (!notices) {
        return;
    }
    slv_html(out, "h2", "Notices");
    slv_html(out, "p class=note", "A notice alone is no sign of tampering.");
    slv_write_text(out, "<ul>\n");
    const slv_notice_kinds kinds = slv_find_notice_kinds(notices);
    for (size_t i = 0; i < kinds.count; i++) {
        write_notices_like(kinds.first[i], out);
    }
    slv_write_text(out, "</ul>\n");
}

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
        slv_html(out, "dt", "Seals");
        slv_html(out, "dd",
                 "%s on a request alone, %s on a whole transaction, %s on an endorsement",
                 slv_count_text(page->verdict->coverage->request_only).text,
                 slv_count_text(counts->transaction_seals).text,
                 slv_count_text(counts->endorsement_seals).text);
        if (counts->excused_endorsements) {
            slv_html(out, "dt", "Excused endorsements");
            slv_html(out, "dd", "%s", slv_count_text(counts->excused_endorsements).text);
        }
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
    {"verdict", write_verdict},
    {"facts", write_facts},
    {"findings", write_findings},
    {"notices", write_notices},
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
