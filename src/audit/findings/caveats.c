/* What an audit does not show, whatever its verdict. */
#include <assert.h>
#include <inttypes.h>

#include "audit/findings/verdict.h"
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

void slv_audit_verdict_add_caveats(slv_audit_verdict *verdict, const slv_audit_result *result,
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
        slv_write_text(add(verdict, "results"),
                       "A seal proves what a client asked for, not what the chaincode made of it, "
                       "nor when: a key's expiry goes by the time that the client claims.");
    }
}
