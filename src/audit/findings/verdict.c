#include "audit/findings/verdict.h"

#include <inttypes.h>

#include "audit/checkpoints/history.h"
#include "audit/findings/acknowledged.h"
#include "base/text.h"

static const char *is_or_are(uint64_t count)
{
    return count == 1 ? "is" : "are";
}

static uint64_t count_good(const slv_audit_result *result)
{
    const uint64_t *classes = result->transactions.by_class;
    return classes[SLV_CLASS_VERIFIED] + classes[SLV_CLASS_CLASSICAL];
}

/* A bare NOT OK under no finding would read as tampering. */
static void write_outcome(slv_writer *line, const slv_audit_result *result)
{
    slv_error why;
    uint64_t findings = result->finding_count;
    if (slv_audit_conclude(result, &why) == SLV_OK) {
        slv_write_text(line, "ok: ");
    } else if (findings) {
        slv_write_format(line, "NOT OK: %" PRIu64 " finding%s; ", findings, slv_plural(findings));
    } else {
        slv_write_format(line, "NOT OK: no finding, but %s; ", why.message);
    }
}

static void write_without_rules(slv_writer *line, const slv_audit_result *result, size_t keys)
{
    uint64_t good = count_good(result);
    if (keys) {
        slv_write_format(line, "%" PRIu64 " seal%s %s good under %zu bare key%s; none was required",
                         good, slv_plural(good), is_or_are(good), keys, slv_plural(keys));
    } else {
        slv_write_format(line, "the hashes of %" PRIu64 " block%s were checked, and no seal",
                         result->blocks, slv_plural(result->blocks));
    }
    slv_write_text(line, ", as there is no trust file");
    if (result->first_block > 0) {
        slv_write_text(line, "; without block 0, an edit that a made-up orderer signed would pass");
    }
}

static void write_required(slv_writer *line, const slv_audit_result *result,
                           const slv_coverage *coverage)
{
    const slv_trust *trust = coverage->trust;
    size_t idle = 0;
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (!slv_rule_was_in_force(&trust->rules[i], result)) {
            idle++;
        }
    }
    if (coverage->required) {
        slv_write_format(line, "%" PRIu64 " of %" PRIu64 " required seals are good",
                         coverage->required_good, coverage->required);
    } else {
        slv_write_text(line, "no seal was required");
    }
    const char *joint = coverage->required ? ";" : ", as";
    if (!trust->rule_count) {
        slv_write_format(line, "%s the trust file has no rule", joint);
    } else if (idle == trust->rule_count) {
        slv_write_format(line, "%s no rule is in force in these blocks", joint);
    } else if (idle) {
        slv_write_format(line, "; %zu of %zu rules %s not in force", idle, trust->rule_count,
                         is_or_are(idle));
    }
    uint64_t others = count_good(result) - coverage->required_good;
    if (others) {
        slv_write_format(line, "; %" PRIu64 " optional seal%s %s good", others, slv_plural(others),
                         is_or_are(others));
    }
}

static void write_open(slv_writer *line, const slv_audit_counts *counts,
                       const slv_coverage *coverage)
{
    uint64_t writes = coverage->open_writes;
    size_t chaincodes = coverage->chaincodes.count;
    if (writes) {
        slv_write_format(line, "; %" PRIu64 " write%s to %s%zu chaincode%s need%s none", writes,
                         slv_plural(writes), coverage->more_chaincodes ? "more than " : "",
                         chaincodes, slv_plural(chaincodes), writes == 1 ? "s" : "");
    }
    if (counts->exempt_writes) {
        slv_write_format(line, ", %" PRIu64 " as exempt", counts->exempt_writes);
    }
    if (counts->unlisted_msp_writes) {
        slv_write_format(line, ", %" PRIu64 " by unlisted MSPs", counts->unlisted_msp_writes);
    }
}

static void write_count(slv_writer *line, uint64_t count, const char *one, const char *many)
{
    if (count) {
        slv_write_format(line, "; %" PRIu64 " %s", count, count == 1 ? one : many);
    }
}

static void write_exceptions(slv_writer *line, const slv_audit_result *result)
{
    const slv_acknowledged *acknowledged = &result->acknowledged;
    uint64_t revived = 0;
    for (const slv_notice *at = result->notices; at; at = at->next) {
        revived += strcmp(at->kind, SLV_NOTICE_REVIVED_KEY) == 0;
    }
    write_count(line, result->transactions.by_class[SLV_CLASS_CLASSICAL],
                "good seal is not post-quantum", "good seals are not post-quantum");
    write_count(line, revived, "revoked key is good again", "revoked keys are good again");
    write_count(line, acknowledged->finding_count, "finding is acknowledged",
                "findings are acknowledged");
    write_count(line, acknowledged->entries.count - acknowledged->matched_count,
                "acknowledgement matches no finding", "acknowledgements match no finding");
}

slv_status slv_audit_verdict_init(slv_audit_verdict *verdict, const slv_audit_result *result,
                                  const slv_audit_basis *basis, const slv_coverage *coverage,
                                  slv_error *err)
{
    verdict->ok = slv_audit_conclude(result, NULL) == SLV_OK;
    verdict->coverage = basis->trust ? coverage : NULL;
    write_outcome(&verdict->line, result);
    if (basis->trust) {
        write_required(&verdict->line, result, coverage);
        write_open(&verdict->line, &result->transactions, coverage);
    } else {
        write_without_rules(&verdict->line, result, basis->key_count);
    }
    write_exceptions(&verdict->line, result);
    slv_audit_verdict_add_caveats(verdict, result, basis);
    for (size_t i = 0; i < verdict->caveat_count; i++) {
        SLV_TRY(slv_writer_check(&verdict->caveats[i].message, err));
    }
    return slv_writer_check(&verdict->line, err);
}

void slv_audit_verdict_clear(slv_audit_verdict *verdict)
{
    slv_writer_clear(&verdict->line);
    for (size_t i = 0; i < verdict->caveat_count; i++) {
        slv_writer_clear(&verdict->caveats[i].message);
    }
}

uint64_t slv_audit_covered_height(const slv_audit_basis *basis)
{
    const slv_history *history = basis->history;
    uint64_t covered = 0;
    for (size_t i = 0; history && i < history->checkpoint_count; i++) {
        uint64_t height = history->checkpoints[i].checkpoint.signed_statement.statement.height;
        if (slv_checkpoint_holds(&history->checkpoints[i]) && height > covered) {
            covered = height;
        }
    }
    return covered;
}

const char *slv_unmatched_reason(const slv_acknowledgement *entry, const slv_audit_result *result)
{
    if (slv_acknowledged_refusal(entry->kind, *entry->tx_id != '\0')) {
        return "no finding of this kind can be acknowledged";
    }
    if (entry->count) {
        return "this audit's findings of that kind in those blocks are not exactly that set";
    }
    if (entry->block < result->first_block || entry->block >= result->height) {
        return "its block was not read";
    }
    return "the block differs, or this audit does not raise that finding";
}
