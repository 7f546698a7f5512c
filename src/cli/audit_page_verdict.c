/* The top of the page: the verdict, what was acknowledged, and what it does not cover. */
#include <inttypes.h>

#include "cli/audit_page.h"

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

void slv_page_write_verdict(const slv_audit_page *page, slv_writer *out)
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
