/* What the verdict rests on: checkpoints, rules, roots and keys. */
#include <inttypes.h>

#include "audit/checkpoints/history.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "report/audit/page.h"
#include "report/trust.h"

enum {
    KEYS_OPEN = 20,
    KEYS_LISTED = 5000,
};

void slv_page_write_checkpoints(const slv_audit_page *page, slv_writer *out)
{
    static const slv_html_column columns[] = {{"Blocks", "short"},
                                              {"Transactions", "number"},
                                              {"Organisation", "text"},
                                              {"Witness", "hex"},
                                              {"Signed at", "short"},
                                              {"Result", "short"},
                                              {0}};
    const slv_history *history = page->basis->history;
    slv_html(out, "h2", "Checkpoints");
    if (!history || !history->checkpoint_count) {
        slv_html(out, "p", "None was given, so no block is covered.");
        return;
    }
    uint64_t covered = slv_audit_covered_height(page->basis);
    if (covered) {
        slv_html(out, "p", "Blocks 0 to %" PRIu64 " are as a witness signed them%s.", covered - 1,
                 covered < page->result->height ? ". The later ones are not covered"
                                                : ": that is all of them");
    } else {
        slv_html(out, "p", "None is confirmed, so no block is covered.");
    }
    slv_html_table table = slv_html_table_begin(out, columns);
    for (size_t i = history->checkpoint_count; i-- > 0;) {
        const slv_given_checkpoint *given = &history->checkpoints[i];
        const slv_statement *statement = &given->checkpoint.signed_statement.statement;
        slv_html_cell(&table, "0 to %" PRIu64, statement->height - 1);
        slv_html_cell(&table, "%s", slv_count_text(statement->transactions.count).text);
        slv_html_cell(&table, "%.*s", SLV_SHOW(statement->origin.msp_id));
        slv_html_cell(&table, "%s", slv_hex(statement->origin.signer_id).text);
        slv_html_cell(&table, "%s", slv_time_text(statement->time_s).text);
        slv_html_cell(&table, "%s", slv_checkpoint_holds(given) ? "holds" : "NOT CONFIRMED");
    }
    slv_html_table_end(&table);
}

static void write_range_cell(slv_html_table *table, slv_block_range blocks)
{
    if (blocks.last == SLV_NO_LAST_BLOCK) {
        slv_html_cell(table, "from %" PRIu64, blocks.first);
    } else {
        slv_html_cell(table, "%" PRIu64 " to %" PRIu64, blocks.first, blocks.last);
    }
}

static void write_list_cell(slv_html_table *table, slv_writer *list, const char *if_empty)
{
    slv_html_cell(table, "%s", list->len ? slv_writer_text(list) : if_empty);
    table->out->failed |= list->failed;
    slv_writer_truncate(list, 0);
}

static void write_names(slv_writer *list, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        slv_write_format(list, "%s%s", i ? ", " : "", names[i]);
    }
}

static void write_rule(slv_html_table *table, const slv_rule *rule)
{
    slv_html_cell(table, "%s", rule->chaincode);
    write_range_cell(table, rule->blocks);
    SLV_AUTO(slv_writer_clear) slv_writer list = {0};
    slv_write_text(&list, slv_seal_level_name(rule->level));
    if (rule->endorser_msp_count) {
        slv_write_text(&list, "; of endorsers, only ");
        write_names(&list, rule->endorser_msp_ids, rule->endorser_msp_count);
    }
    write_list_cell(table, &list, "");
    write_names(&list, rule->msp_ids, rule->msp_count);
    write_list_cell(table, &list, "all");
    slv_algorithm_names algorithms = slv_algorithms_list(rule->algorithms);
    write_names(&list, algorithms.names, algorithms.count);
    write_list_cell(table, &list, "none");
    for (size_t i = 0; i < rule->exempt_count; i++) {
        slv_write_format(&list, "%s%s of %s", i ? "; " : "", rule->exempt[i].subject,
                         rule->exempt[i].msp_id);
    }
    write_list_cell(table, &list, "nobody");
    slv_write_left_open(&list, rule);
    write_list_cell(table, &list, "do nothing");
}

static void write_gates(const slv_trust *trust, slv_writer *out)
{
    static const char claim[] = "It says that every orderer has a gate that enforces,";
    if (!trust->has_gates) {
        slv_html(out, "p class=note", "It does not say that every orderer has a gate.");
    } else if (trust->gated.last == SLV_NO_LAST_BLOCK) {
        slv_html(out, "p class=note", "%s from block %" PRIu64 ".", claim, trust->gated.first);
    } else {
        slv_html(out, "p class=note", "%s from block %" PRIu64 " to %" PRIu64 ".", claim,
                 trust->gated.first, trust->gated.last);
    }
}

void slv_page_write_rules(const slv_audit_page *page, slv_writer *out)
{
    static const slv_html_column columns[] = {
        {"Chaincode", "text"},          {"Blocks", "short"},
        {"Seals on", "text"},           {"Organisations", "text"},
        {"Algorithms", "text"},         {"Exempt", "text"},
        {"A forger can still", "text"}, {0}};
    const slv_trust *trust = page->basis->trust;
    if (trust && trust->rule_count) {
        slv_html(out, "h2", "What must be sealed");
        slv_html(out, "p class=note", "By a trust file of version %" PRIu64 ".", trust->version);
        slv_html_table table = slv_html_table_begin(out, columns);
        for (size_t i = 0; i < trust->rule_count; i++) {
            write_rule(&table, &trust->rules[i]);
        }
        slv_html_table_end(&table);
        write_gates(trust, out);
    }
}

static void write_key_cells(slv_html_table *table, const slv_key *key)
{
    slv_html_cell(table, "%s", slv_hex(slv_key_id(key)).text);
    slv_html_cell(table, "%s", slv_algorithm_name(slv_key_algorithm(key)));
}

static void write_bare_keys(const slv_audit_basis *basis, slv_writer *out)
{
    static const slv_html_column columns[] = {{"Key", "hex"}, {"Algorithm", "text"}, {0}};
    slv_html(out, "p", "These were taken on the auditor's word.");
    slv_html_table table = slv_html_table_begin(out, columns);
    for (size_t i = 0; i < basis->key_count; i++) {
        write_key_cells(&table, basis->keys[i]);
    }
    slv_html_table_end(&table);
}

static void write_roots(const slv_trust *trust, slv_writer *out)
{
    static const slv_html_column columns[] = {
        {"Key", "hex"}, {"Algorithm", "text"}, {"Organisation", "text"}, {"Blocks", "short"}, {0}};
    slv_html(out, "h3", "Roots that the trust file pins");
    slv_html_table table = slv_html_table_begin(out, columns);
    for (size_t i = 0; i < trust->root_count; i++) {
        write_key_cells(&table, trust->roots[i].key);
        slv_html_cell(&table, "%s", trust->roots[i].msp_id);
        write_range_cell(&table, trust->roots[i].blocks);
    }
    slv_html_table_end(&table);
}

static void write_enrolment(slv_html_table *table, const slv_key_usage_entry *entry)
{
    slv_html_cell(table, "%s", slv_hex(SLV_VIEW_OF(entry->key_id)).text);
    slv_html_cell(table, "%s", slv_algorithm_name(entry->algorithm));
    SLV_AUTO(slv_writer_clear) slv_writer holder = {0};
    slv_write_format(&holder, "%.*s %s", SLV_SHOW(entry->msp_id), slv_role_name(entry->role));
    if (entry->cert_subject.len) {
        slv_write_text(&holder, ": ");
        slv_write_name(&holder, entry->cert_subject);
    }
    write_list_cell(table, &holder, "");
    slv_html_cell(table, "%" PRIu64, entry->block);
    if (entry->revoked_from == SLV_NO_LAST_BLOCK) {
        slv_html_cell(table, "expiry on %.10s", slv_time_text(entry->expires_s).text);
    } else {
        slv_html_cell(table, "revoked from block %" PRIu64, entry->revoked_from);
    }
    slv_html_cell(table, "%s",
                  slv_role_seals(entry->role) ? slv_count_text(entry->seals).text : "");
}

static void write_enrolments(const slv_key_usage_entry *entries, size_t count, slv_writer *out)
{
    static const slv_html_column columns[] = {{"Key", "hex"},
                                              {"Algorithm", "short"},
                                              {"Holder", "text"},
                                              {"Block", "number"},
                                              {"End", "short"},
                                              {"Good seals", "number"},
                                              {0}};
    slv_html_table table = slv_html_table_begin(out, columns);
    for (size_t i = 0; i < count; i++) {
        write_enrolment(&table, &entries[i]);
    }
    slv_html_table_end(&table);
}

static void write_key_usage(const slv_key_usage *key_usage, slv_writer *out)
{
    slv_html(out, "h3", "%s enrolment%s, %s revoked", slv_count_text(key_usage->count).text,
             slv_plural(key_usage->count), slv_count_text(key_usage->revoked).text);
    size_t listed = key_usage->count < KEYS_LISTED ? key_usage->count : KEYS_LISTED;
    if (listed) {
        slv_html(out, "p class=note",
                 "Revoked keys come first, then issuers and witnesses, then the busiest clients "
                 "and endorsers.");
        write_enrolments(key_usage->entries, listed < KEYS_OPEN ? listed : KEYS_OPEN, out);
    }
    if (listed > KEYS_OPEN) {
        slv_write_text(out, "<details>\n");
        slv_html(out, "summary", "The next %s", slv_count_text(listed - KEYS_OPEN).text);
        write_enrolments(key_usage->entries + KEYS_OPEN, listed - KEYS_OPEN, out);
        slv_write_text(out, "</details>\n");
    }
    if (key_usage->count > listed) {
        slv_html(out, "p class=note", "And %s more. --list names the key of every seal.",
                 slv_count_text(key_usage->count - listed).text);
    }
}

void slv_page_write_keys(const slv_audit_page *page, slv_writer *out)
{
    slv_html(out, "h2", "Keys");
    if (page->basis->trust) {
        write_roots(page->basis->trust, out);
        write_key_usage(page->key_usage, out);
    } else if (page->basis->key_count) {
        write_bare_keys(page->basis, out);
    } else {
        slv_html(out, "p", "Not read: that takes a trust file.");
    }
}
