/* The top of the page: the verdict, and what it does not cover. */
#include <inttypes.h>

#include "base/text.h"
#include "cli/audit_page.h"

static void write_headline(const slv_audit_page *page, slv_writer *out)
{
    const slv_audit_result *result = page->result;
    uint64_t findings = result->finding_count;
    slv_error why;
    if (findings) {
        slv_html(out, "h2", "Not OK: %s finding%s", slv_count_text(findings).text,
                 slv_plural(findings));
        slv_write_text(out, "<p>See <a href=\"#findings\">the findings</a>.</p>\n");
    } else if (result->partial) {
        slv_html(out, "h2", "Not OK: the audit is partial");
        slv_html(out, "p", "There is no finding in what could be checked.");
    } else if (slv_audit_conclude(result, &why) != SLV_OK) {
        slv_html(out, "h2", "Not OK: %s", why.message);
        slv_html(out, "p", "There is no finding so far, but %s.", why.hint);
    } else if (page->basis->trust) {
        slv_html(out, "h2", "OK: no finding");
        slv_html(out, "p",
                 "The hash chain is whole from the pinned genesis block, and every seal that the "
                 "rules require is there and good.");
    } else {
        slv_html(out, "h2", "OK, but %s",
                 page->basis->key_count ? "against bare keys only" : "seals were not checked");
        slv_html(out, "p", "The hash chain is whole, and there is no finding.");
    }
}

static void write_gaps_in_seals(const slv_audit_page *page, slv_writer *out)
{
    const slv_audit_basis *basis = page->basis;
    const slv_audit_counts *counts = &page->result->transactions;
    if (basis->key_count) {
        slv_html(out, "li",
                 "Seals were checked against %zu bare key%s. Without a trust file, no enrolment, "
                 "revocation, roll-up or rule was.",
                 basis->key_count, slv_plural(basis->key_count));
    } else if (!basis->trust) {
        slv_html(out, "li", "No trust file was given, so no seal, key or rule was checked.");
    } else if (!basis->trust->rule_count) {
        slv_html(out, "li", "The trust file has no rule, so no transaction needed a seal.");
    }
    if (counts->exempt_writes || counts->unlisted_msp_writes) {
        slv_html(out, "li",
                 "Writes that were excused from a seal: %s by exempt identities, %s by unlisted "
                 "MSPs. Someone who can forge ECDSA can pose as either.",
                 slv_count_text(counts->exempt_writes).text,
                 slv_count_text(counts->unlisted_msp_writes).text);
    }
    static const char *const weak[SLV_CLASSES] = {
        [SLV_CLASS_PENDING] = "Seals that prove nothing until their roll-up lands",
        [SLV_CLASS_CLASSICAL] = "Seals that are good but not post-quantum",
        [SLV_CLASS_UNCHECKED] = "Seals with no key to check them against",
    };
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        if (weak[each] && counts->by_class[each]) {
            slv_html(out, "li", "%s: %s.", weak[each], slv_count_text(counts->by_class[each]).text);
        }
    }
}

static void write_gaps_in_history(const slv_audit_page *page, slv_writer *out)
{
    const slv_audit_result *result = page->result;
    if (result->partial) {
        slv_html(out, "li", "The audit is partial: %s.", result->partial);
    } else if (result->first_block > 0) {
        slv_html(out, "li", "The blocks before number %" PRIu64 " were not given.",
                 result->first_block);
    }
    if (result->transactions.unvalidated) {
        slv_html(out, "li", "Transactions not known to have taken effect, for want of a code: %s.",
                 slv_count_text(result->transactions.unvalidated).text);
    }
    uint64_t covered = slv_page_covered_height(page);
    if (covered < result->height) {
        slv_html(out, "li",
                 "No checkpoint vouches for the blocks from number %" PRIu64
                 " on. There, a transaction that was left out or marked invalid would not show.",
                 covered);
    }
    slv_html(out, "li",
             "Blocks that were cut off after number %" PRIu64
             " would show only against a later checkpoint.",
             result->height - 1);
}

static const char *tone(const slv_audit_page *page)
{
    if (page->result->finding_count) {
        return "bad";
    }
    return page->basis->trust && slv_audit_conclude(page->result, NULL) == SLV_OK ? "good" : "open";
}

void slv_page_write_verdict(const slv_audit_page *page, slv_writer *out)
{
    slv_write_format(out, "<div class=\"verdict %s\">\n", tone(page));
    write_headline(page, out);
    slv_write_text(out, "</div>\n<h3>What this does not show</h3>\n<ul>\n");
    write_gaps_in_seals(page, out);
    write_gaps_in_history(page, out);
    if (page->result->signatures.checked) {
        slv_html(out, "li",
                 "Fabric's signatures show that members signed, not that they were the right ones "
                 "or enough: no policy was evaluated.");
    } else {
        slv_html(out, "li", "The signatures of creators, endorsers and orderers were not checked.");
    }
    slv_html(out, "li",
             "A seal proves what a client asked for, not what the chaincode made of it, nor when: "
             "a key's expiry goes by the time that the client claims.");
    slv_write_text(out, "</ul>\n");
}
