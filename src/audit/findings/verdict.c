#include "audit/findings/verdict.h"

#include <assert.h>
#include <inttypes.h>

#include "audit/checkpoints/history.h"
#include "audit/findings/acknowledged.h"
#include "base/text.h"

enum {
    NAMES_SHOWN = 10
};

static slv_writer *add(slv_audit_verdict *verdict, const char *kind)
{
    assert(verdict->caveat_count < SLV_COUNT(verdict->caveats));
    slv_caveat *caveat = &verdict->caveats[verdict->caveat_count++];
    caveat->kind = kind;
    return &caveat->message;
}

static void add_idle_rules(slv_audit_verdict *verdict, const slv_audit_result *result,
                           const slv_trust *trust)
{
    slv_writer *out = NULL;
    size_t idle = 0;
    for (const slv_rule *rule = trust->rules; rule < trust->rules + trust->rule_count; rule++) {
        if (slv_rule_was_in_force(rule, result) || ++idle > NAMES_SHOWN) {
            continue;
        }
        out = out ? out : add(verdict, "rule_not_in_force");
        bool ended = rule->blocks.last < result->first_block;
        slv_write_format(out, "%s%s %s block %" PRIu64,
                         idle == 1 ? "Rules that cover none of these blocks: " : ", ",
                         rule->chaincode, ended ? "to" : "from",
                         ended ? rule->blocks.last : rule->blocks.first);
    }
    if (idle > NAMES_SHOWN) {
        slv_write_format(out, ", and %zu more", idle - NAMES_SHOWN);
    }
    if (out) {
        slv_write_u8(out, '.');
    }
}

static slv_view name_of(const slv_open_chaincode *chaincode)
{
    return SLV_VIEW(chaincode->name, chaincode->name_len);
}

static bool matters_more(const slv_trust *trust, const slv_open_chaincode *one,
                         const slv_open_chaincode *other)
{
    bool first = slv_coverage_is_vital(trust, name_of(one));
    if (first != slv_coverage_is_vital(trust, name_of(other))) {
        return first;
    }
    return one->unsealed != other->unsealed ? one->unsealed > other->unsealed : one < other;
}

/* The one that follows `last` in that order, or NULL. */
static const slv_open_chaincode *next_unsealed(const slv_coverage *coverage,
                                               const slv_open_chaincode *last)
{
    const slv_open_chaincode *best = NULL;
    for (size_t i = 0; i < coverage->chaincodes.count; i++) {
        const slv_open_chaincode *at = slv_table_at(&coverage->chaincodes, i);
        if (at->unsealed && (!last || matters_more(coverage->trust, last, at)) &&
            (!best || matters_more(coverage->trust, at, best))) {
            best = at;
        }
    }
    return best;
}

static void add_unsealed_writes(slv_audit_verdict *verdict)
{
    const slv_open_chaincode *at = next_unsealed(verdict->coverage, NULL);
    if (!at) {
        return;
    }
    slv_writer *out = add(verdict, "unsealed_writes");
    slv_write_text(out, "Writes that needed no seal and have no good one:");
    for (size_t i = 0; at && i < NAMES_SHOWN; i++, at = next_unsealed(verdict->coverage, at)) {
        slv_write_format(out, "%s %" PRIu64 " to %.*s", i ? "," : "", at->unsealed,
                         SLV_SHOW(name_of(at)));
    }
    slv_write_text(out, at ? ", and more" : "");
    slv_write_text(out, ". Someone who can forge ECDSA could have made them.");
}

/* The first block from which complete rules hold up to the last that was read, or the height. */
static uint64_t completely_covered_from(const slv_trust *trust, const slv_audit_result *result)
{
    uint64_t from = result->height;
    for (bool grew = true; grew && from > 0;) {
        grew = false;
        for (const slv_rule *rule = trust->rules; rule < trust->rules + trust->rule_count; rule++) {
            if (from > 0 && slv_rule_is_complete(rule) &&
                slv_block_range_has(rule->blocks, from - 1)) {
                from = rule->blocks.first;
                grew = true;
            }
        }
    }
    return from;
}

static void add_lesser_rules(slv_audit_verdict *verdict, const slv_audit_result *result,
                             const slv_trust *trust)
{
    const uint64_t open_updates = verdict->coverage->open_updates;
    if (open_updates) {
        slv_write_format(add(verdict, "unsealed_configurations"),
                         "Changes to the configuration that needed no seal: %" PRIu64
                         ". Someone who can forge ECDSA could have made them.",
                         open_updates);
    }
    if (result->blocks && slv_trust_covers_channel(trust, result->height - 1) &&
        completely_covered_from(trust, result) == result->height) {
        slv_write_text(
            add(verdict, "lesser_rule"),
            "The rule on the whole channel excuses some signatures. A forger can use "
            "those, in lifecycle and configuration too; `selvage trust show` says which.");
    }
}

static void add_gaps_in_rules(slv_audit_verdict *verdict, const slv_audit_result *result,
                              const slv_audit_basis *basis)
{
    const slv_audit_counts *counts = &result->transactions;
    if (basis->key_count) {
        slv_write_format(add(verdict, "bare_keys"),
                         "Seals were checked against %zu bare key%s. Without a trust file, no "
                         "enrolment, revocation, roll-up or rule was.",
                         basis->key_count, slv_plural(basis->key_count));
    } else if (!basis->trust) {
        slv_write_text(add(verdict, "no_trust_file"),
                       "No trust file was given, so no seal, key or rule was checked.");
    } else if (!basis->trust->rule_count) {
        slv_write_text(add(verdict, "no_rule"),
                       "The trust file has no rule, so no transaction needed a seal.");
    } else {
        add_idle_rules(verdict, result, basis->trust);
        add_lesser_rules(verdict, result, basis->trust);
    }
    if (counts->exempt_writes || counts->unlisted_msp_writes) {
        slv_write_format(add(verdict, "excused_writes"),
                         "Writes that were excused from a seal: %" PRIu64
                         " by exempt identities, %" PRIu64
                         " by unlisted MSPs. Someone who can forge ECDSA can pose as either.",
                         counts->exempt_writes, counts->unlisted_msp_writes);
    }
}

static void add_weak_seals(slv_audit_verdict *verdict, const slv_audit_counts *counts)
{
    static const char *const weak[SLV_CLASSES][2] = {
        [SLV_CLASS_PENDING] = {"pending_seals",
                               "Seals that prove nothing until their roll-up lands"},
        [SLV_CLASS_CLASSICAL] = {"classical_seals", "Seals that are good but not post-quantum"},
        [SLV_CLASS_UNCHECKED] = {"unchecked_seals", "Seals that could not be checked"},
    };
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        if (weak[each][0] && counts->by_class[each]) {
            slv_write_format(add(verdict, weak[each][0]), "%s: %" PRIu64 ".", weak[each][1],
                             counts->by_class[each]);
        }
    }
}

static void add_gaps_in_history(slv_audit_verdict *verdict, const slv_audit_result *result,
                                const slv_audit_basis *basis)
{
    if (result->partial) {
        slv_write_format(add(verdict, "partial"), "The audit is partial: %s.", result->partial);
    } else if (result->first_block > 0) {
        slv_write_format(add(verdict, "late_start"),
                         "The blocks before number %" PRIu64 " were not given.",
                         result->first_block);
    }
    if (result->transactions.unvalidated) {
        slv_write_format(add(verdict, "no_validation_codes"),
                         "Transactions not known to have taken effect, for want of a code: %" PRIu64
                         ".",
                         result->transactions.unvalidated);
    }
    uint64_t covered = slv_audit_covered_height(basis);
    if (covered < result->height) {
        slv_write_format(add(verdict, "no_checkpoint"),
                         "No checkpoint vouches for the blocks from number %" PRIu64
                         " on. There, a transaction that was left out or marked invalid would not "
                         "show.",
                         covered);
    }
    if (result->blocks) {
        slv_write_format(add(verdict, "later_blocks"),
                         "Blocks that were cut off after number %" PRIu64
                         " would show only against a later checkpoint.",
                         result->height - 1);
    }
}

/* The one that follows `last` in the order of most endorsements, or NULL. */
static const slv_excused_msp *next_excused(const slv_table *all, const slv_excused_msp *last)
{
    const slv_excused_msp *best = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const slv_excused_msp *at = slv_table_at(all, i);
        bool follows = !last || at->endorsements < last->endorsements ||
                       (at->endorsements == last->endorsements && at > last);
        if (follows && (!best || at->endorsements > best->endorsements)) {
            best = at;
        }
    }
    return best;
}

static void add_excused_endorsements(slv_audit_verdict *verdict, uint64_t total)
{
    const slv_table *all = &verdict->coverage->excused;
    slv_writer *out = add(verdict, "excused_endorsements");
    slv_write_text(out, "Endorsements that were excused from a seal:");
    const slv_excused_msp *at = NULL;
    for (size_t i = 0; i < NAMES_SHOWN && (at = next_excused(all, at)); i++) {
        slv_write_format(out, "%s %" PRIu64 " by %.*s", i ? "," : "", at->endorsements,
                         SLV_SHOW(SLV_VIEW(at->msp_id, at->msp_id_len)));
        total -= at->endorsements;
    }
    if (total) {
        slv_write_format(out, ", and %" PRIu64 " by others", total);
    }
    slv_write_text(out, ". A client that can forge ECDSA could have invented them.");
}

static void write_how_many(slv_writer *out, uint64_t calls, const char *what)
{
    if (calls) {
        slv_write_format(out, " Calls %s: %" PRIu64 ".", what, calls);
    }
}

/* Bare keys have no coverage, so what their seals leave out is said without a number. */
static void add_gaps_in_seals(slv_audit_verdict *verdict, const slv_audit_counts *counts)
{
    const slv_coverage *coverage = verdict->coverage;
    if (!coverage || coverage->request_only ||
        (!counts->transaction_seals && !coverage->required_updates)) {
        slv_writer *out = add(verdict, "results");
        slv_write_text(out, "A request seal proves what a client asked for, not what the chaincode "
                            "made of it.");
        write_how_many(out, coverage ? coverage->request_only : 0, "that have only that");
    }
    if (coverage ? coverage->transaction_only : counts->transaction_seals) {
        slv_writer *out = add(verdict, "endorsements");
        slv_write_text(out,
                       "A transaction seal proves which results a client submitted. A client that "
                       "can forge ECDSA could have invented them, and their endorsements.");
        write_how_many(out, coverage ? coverage->transaction_only : 0,
                       "whose endorsements needed no seal");
    }
    if (coverage && counts->excused_endorsements) {
        add_excused_endorsements(verdict, counts->excused_endorsements);
    }
    slv_write_text(
        add(verdict, "claimed_time"),
        "No seal proves when it was made: a key's expiry goes by the time that the client claims.");
}

static void add_caveats(slv_audit_verdict *verdict, const slv_audit_result *result,
                        const slv_audit_basis *basis)
{
    add_gaps_in_rules(verdict, result, basis);
    if (verdict->coverage) {
        add_unsealed_writes(verdict);
    }
    add_weak_seals(verdict, &result->transactions);
    add_gaps_in_history(verdict, result, basis);
    if (result->signatures.checked) {
        slv_write_text(add(verdict, "policies"),
                       "Fabric's signatures show that members signed, not that they were the right "
                       "ones or enough: no policy was evaluated.");
    } else {
        slv_write_text(add(verdict, "classical_signatures"),
                       "Of Fabric's own signatures, only the orderers' on the last block and on "
                       "each configuration were checked.");
    }
    if (basis->trust || basis->key_count) {
        add_gaps_in_seals(verdict, &result->transactions);
    }
}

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
        if (coverage->required_updates) {
            slv_write_format(line, ", counting %" PRIu64 " configuration update%s",
                             coverage->required_updates, slv_plural(coverage->required_updates));
        }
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
    const uint64_t complete_from = completely_covered_from(trust, result);
    if (complete_from < result->height) {
        slv_write_format(line, "; seals are due on the whole channel from block %" PRIu64,
                         complete_from);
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

/* While every seal is a request's, the caveat says so and the line need not. */
static void write_reach(slv_writer *line, const slv_audit_counts *counts,
                        const slv_coverage *coverage)
{
    if (!counts->transaction_seals) {
        return;
    }
    write_count(line, counts->transaction_seals, "seal covers a whole transaction",
                "seals cover a whole transaction");
    if (counts->endorsement_seals) {
        slv_write_format(line, ", and %" PRIu64 " an endorsement", counts->endorsement_seals);
    }
    write_count(line, coverage ? coverage->request_only : 0, "covers only a request",
                "cover only a request");
    write_count(line, counts->excused_endorsements, "endorsement is excused",
                "endorsements are excused");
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
    write_reach(&verdict->line, &result->transactions, verdict->coverage);
    write_exceptions(&verdict->line, result);
    add_caveats(verdict, result, basis);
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
