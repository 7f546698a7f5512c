#include "audit/findings/result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include <utlist.h>

#include "audit/classical/classical.h"
#include "audit/findings/acknowledged.h"
#include "base/text.h"

enum {
    MESSAGE_MAX_BYTES = 2048,
};

const char *slv_seal_class_name(slv_seal_class seal_class)
{
    static const char *const names[SLV_CLASSES] = {
        [SLV_CLASS_VERIFIED] = "verified", [SLV_CLASS_PENDING] = "pending",
        [SLV_CLASS_UNSEALED] = "unsealed", [SLV_CLASS_CLASSICAL] = "classical",
        [SLV_CLASS_REJECTED] = "rejected", [SLV_CLASS_UNCHECKED] = "unchecked",
    };
    return names[seal_class];
}

slv_status slv_audit_result_start(slv_audit_result *result, const slv_trust *trust,
                                  const char *beside, slv_error *err)
{
    bool *matched = SLV_ARENA_NEW(&result->arena, bool, trust->acknowledged.count);
    result->rule_names = SLV_ARENA_NEW(&result->arena, slv_rule_name, trust->rule_count);
    if (!matched || !result->rule_names) {
        return slv_fail_memory(err);
    }
    result->acknowledged = (slv_acknowledged){trust->acknowledged, .matched = matched};
    result->rule_name_count = trust->rule_count;
    for (size_t i = 0; i < trust->rule_count; i++) {
        result->rule_names[i].name = trust->rules[i].chaincode;
        result->rule_names[i].deployed = slv_rule_is_whole_channel(&trust->rules[i]);
    }
    SLV_TRY(slv_acknowledged_sets_start(result, beside, err));
    return slv_fingerprints_init(&result->fingerprints, beside, err);
}

void slv_audit_result_clear(slv_audit_result *result)
{
    slv_fingerprints_clear(&result->fingerprints);
    slv_table_clear(&result->acknowledged.held);
    slv_writer_clear(&result->unlisted);
    slv_arena_clear(&result->arena);
    *result = (slv_audit_result){0};
}

slv_view slv_audit_keep(slv_audit_result *result, slv_view bytes)
{
    slv_view copy = SLV_LITERAL("");
    if (slv_arena_copy(&result->arena, bytes, &copy, NULL) != SLV_OK) {
        result->failed = true;
    }
    return copy;
}

static const char *keep_text(slv_audit_result *result, const char *text)
{
    return (const char *)slv_audit_keep(result, slv_view_text(text)).data;
}

static slv_finding keep_finding(slv_audit_result *result, const char *kind,
                                const slv_finding *finding)
{
    return (slv_finding){kind,
                         {finding->place.block, slv_audit_keep(result, finding->place.tx_id)},
                         .message = keep_text(result, finding->message),
                         .fingerprint = slv_audit_keep(result, finding->fingerprint)};
}

bool slv_finding_is_about_history(const char *kind)
{
    static const char *const kinds[] = {
        SLV_FINDING_DAMAGED_FILE,
        SLV_FINDING_MISSING_BLOCKS,
        SLV_FINDING_CONFLICTING_BLOCKS,
        SLV_FINDING_BROKEN_CHAIN,
        SLV_FINDING_BAD_DATA_HASH,
        SLV_FINDING_BAD_VALIDATION_CODES,
        SLV_FINDING_WRONG_GENESIS,
        SLV_FINDING_UNTRUSTED_CHECKPOINT,
        SLV_FINDING_REWRITTEN_HISTORY,
        SLV_FINDING_ALTERED_HISTORY,
        SLV_FINDING_TRUNCATED_HISTORY,
        SLV_FINDING_DROPPED_REVOCATION,
        SLV_FINDING_MALFORMED_ENVELOPE,
        SLV_FINDING_DUPLICATE_TX_ID,
        /* Of Fabric's own signatures, those that no member can cause on an honest peer. */
        SLV_FINDING_BAD_CREATOR_SIGNATURE,
        SLV_FINDING_REVOKED_CREATOR,
        SLV_FINDING_UNRELATED_ENDORSEMENT,
        SLV_FINDING_BAD_ORDERER_SIGNATURE,
        SLV_FINDING_MISSING_ORDERER_SIGNATURE,
        SLV_FINDING_UNTRUSTED_ORDERER,
        SLV_FINDING_REVOKED_ORDERER,
        SLV_FINDING_MALFORMED_CONFIGURATION,
    };
    for (size_t i = 0; i < SLV_COUNT(kinds); i++) {
        if (strcmp(kind, kinds[i]) == 0) {
            return true;
        }
    }
    return false;
}

void slv_audit_note_history(slv_audit_result *result, const slv_finding *finding)
{
    if (!result->first_about_history.kind && slv_finding_is_about_history(finding->kind)) {
        result->first_about_history =
            keep_finding(result, keep_text(result, finding->kind), finding);
    }
}

/* A flood of one kind must not hide the only finding of another. */
static bool has_room(slv_audit_result *result, const char *kind)
{
    if (result->finding_count <= SLV_AUDIT_FINDINGS_MAX) {
        return true;
    }
    for (slv_kind_count *at = result->beyond; at < result->beyond + SLV_COUNT(result->beyond);
         at++) {
        at->kind = SLV_OR(at->kind, kind);
        if (strcmp(at->kind, kind) == 0) {
            return ++at->count <= SLV_AUDIT_FINDINGS_EACH;
        }
    }
    return false;
}

void slv_audit_report_finding(slv_audit_result *result, const slv_finding *found)
{
    slv_audit_note_history(result, found);
    result->finding_count++;
    if (result->listener.finding) {
        result->listener.finding(result->listener.context, found);
    } else if (has_room(result, found->kind)) {
        slv_finding *finding = SLV_ARENA_NEW(&result->arena, slv_finding, 1);
        if (!finding) {
            result->failed = true;
            return;
        }
        *finding = keep_finding(result, found->kind, found);
        DL_APPEND(result->findings, finding);
    } else {
        slv_acknowledged_write_entry(&result->unlisted, found);
        if (result->unlisted.failed) {
            result->failed = true;
        }
    }
}

SLV_PRINTF(5, 0)
static void add_finding(slv_audit_result *result, const char *kind, slv_audit_place place,
                        slv_view subject, const char *format, va_list args)
{
    char text[MESSAGE_MAX_BYTES] = "";
    uint8_t fingerprint[SLV_FINDING_FINGERPRINT_BYTES];
    (void)vsnprintf(text, sizeof text, format, args);
    slv_finding found = {kind,
                         {place.block, slv_view_head(place.tx_id, SLV_FINDING_TX_ID_MAX_BYTES)},
                         .message = text};
    result->raised_count++;
    if (slv_acknowledged_match(result, &found, subject, fingerprint)) {
        return;
    }
    if (!slv_acknowledged_sets_hold(result, &found)) {
        slv_audit_report_finding(result, &found);
    } else if (result->listener.held) {
        result->listener.held(result->listener.context, &found);
    }
}

void slv_audit_add_finding(slv_audit_result *result, const char *kind, slv_audit_place place,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_finding(result, kind, place, SLV_EMPTY, format, args);
    va_end(args);
}

void slv_audit_add_finding_about(slv_audit_result *result, const char *kind, slv_audit_place place,
                                 slv_view subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_finding(result, kind, place, subject, format, args);
    va_end(args);
}

void slv_audit_add_notice(slv_audit_result *result, const char *kind, const char *format, ...)
{
    char text[MESSAGE_MAX_BYTES] = "";
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (result->listener.notice) {
        result->listener.notice(result->listener.context, &(slv_notice){kind, .message = text});
        return;
    }
    slv_notice *notice = SLV_ARENA_NEW(&result->arena, slv_notice, 1);
    if (!notice) {
        result->failed = true;
        return;
    }
    *notice = (slv_notice){.kind = kind, .message = keep_text(result, text)};
    DL_APPEND(result->notices, notice);
}

void slv_audit_reclassify(slv_audit_result *result, slv_seal_class *current, slv_seal_class next)
{
    result->transactions.by_class[*current]--;
    result->transactions.by_class[next]++;
    *current = next;
}

slv_status slv_audit_conclude(const slv_audit_result *result, slv_error *err)
{
    uint64_t findings = result->finding_count;
    uint64_t pending = result->transactions.by_class[SLV_CLASS_PENDING];
    if (result->failed) {
        return slv_fail_memory(err);
    }
    if (findings) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the audit has %" PRIu64 " finding%s",
                        findings, slv_plural(findings));
    }
    if (result->misnamed_rule) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("correct the name in the trust file"),
                        "a rule names '%.80s', and the channel's chaincode is '%.80s'",
                        result->misnamed_rule->name, result->misnamed_rule->other_case);
    }
    if (result->partial) {
        return slv_fail(
            err, SLV_E_NOT_FOUND,
            SLV_HINT("see the notices; most often it lacks a peer's block files from block 0"),
            "the audit is partial: %s", result->partial);
    }
    if (pending) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("a seal in roll-up mode proves nothing without its roll-up"),
                        "the audit leaves %" PRIu64 " seal%s pending", pending,
                        slv_plural(pending));
    }
    return SLV_OK;
}
