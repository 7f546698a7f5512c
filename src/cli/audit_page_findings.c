/* The findings, by kind, and the notices. */
#include <inttypes.h>

#include "cli/audit_kinds.h"
#include "cli/audit_page.h"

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

void slv_page_write_findings(const slv_audit_page *page, slv_writer *out)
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

void slv_page_write_notices(const slv_audit_page *page, slv_writer *out)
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
