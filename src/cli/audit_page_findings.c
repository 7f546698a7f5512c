/* Findings by kind, so that thousands of one kind cannot hide a single one of another. */
#include <inttypes.h>

#include "cli/audit_page.h"

enum {
    KINDS_MAX = 128, /* far more than there are */
    FINDINGS_OPEN = 5,
    FINDINGS_LISTED = 200, /* of each kind */
    NOTICES_LISTED = 100,
};

typedef struct kind {
    const slv_finding *first;
    uint64_t count;
} kind;

typedef struct kinds {
    kind each[KINDS_MAX];
    size_t count;
} kinds;

static bool same_kind(const slv_finding *a, const slv_finding *b)
{
    return strcmp(a->kind, b->kind) == 0;
}

static kind *kind_of(kinds *seen, const slv_finding *finding)
{
    size_t at = 0;
    while (at < seen->count && !same_kind(seen->each[at].first, finding)) {
        at++;
    }
    if (at == seen->count && at < KINDS_MAX) {
        seen->each[seen->count++] = (kind){finding, 0};
    }
    return at < KINDS_MAX ? &seen->each[at] : NULL;
}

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

static void write_kind(slv_writer *out, const kind *group)
{
    slv_html(out, "h3", "%s: %s", group->first->kind, slv_count_text(group->count).text);
    uint64_t listed = group->count < FINDINGS_LISTED ? group->count : FINDINGS_LISTED;
    uint64_t written = 0;
    for (const slv_finding *at = group->first; at && written < listed; at = at->next) {
        if (!same_kind(at, group->first)) {
            continue;
        }
        if (written++ == FINDINGS_OPEN) {
            slv_write_text(out, "<details>\n");
            slv_html(out, "summary", "The next %" PRIu64, listed - FINDINGS_OPEN);
        }
        write_finding(out, at);
    }
    slv_write_text(out, listed > FINDINGS_OPEN ? "</details>\n" : "");
    if (group->count > listed) {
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
    kinds seen = {0};
    uint64_t left = result->finding_count;
    for (const slv_finding *at = result->findings; at; at = at->next) {
        kind *group = kind_of(&seen, at);
        if (group) {
            group->count++;
            left--;
        }
    }
    for (size_t i = 0; i < seen.count; i++) {
        write_kind(out, &seen.each[i]);
    }
    if (!left) {
        return;
    }
    slv_html(out, "h3", "Counted and not kept: %s", slv_count_text(left).text);
    slv_html(out, "p", "These came after the first %s, and may be of any kind.",
             slv_count_text(SLV_AUDIT_FINDINGS_MAX).text);
    if (result->first_about_history.kind) {
        slv_html(out, "p", "Of all findings, the first about the history itself is this %s:",
                 result->first_about_history.kind);
        write_finding(out, &result->first_about_history);
    }
}

void slv_page_write_notices(const slv_audit_page *page, slv_writer *out)
{
    if (!page->result->notices) {
        return;
    }
    slv_html(out, "h2", "Notices");
    slv_html(out, "p class=note", "A notice alone is no sign of tampering.");
    slv_write_text(out, "<ul>\n");
    uint64_t count = 0;
    for (const slv_notice *at = page->result->notices; at; at = at->next) {
        if (++count <= NOTICES_LISTED) {
            slv_html(out, "li", "%s: %s", at->kind, at->message);
        }
    }
    if (count > NOTICES_LISTED) {
        slv_html(out, "li", "And %s more, which --json lists.",
                 slv_count_text(count - NOTICES_LISTED).text);
    }
    slv_write_text(out, "</ul>\n");
}
