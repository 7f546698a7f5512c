#include "report/audit/events.h"

#include <inttypes.h>

#include "base/text.h"
#include "report/audit/json.h"
#include "report/audit/text.h"
#include "report/output.h"

static slv_status print_finding(const slv_finding *finding, slv_error *err)
{
    slv_print_finding(finding);
    return slv_print_finish(err);
}

static slv_status print_notice(const slv_notice *notice, slv_error *err)
{
    slv_print_line("%-14s%s", "notice", notice->message);
    return slv_print_finish(err);
}

static slv_status print_caught_up(const slv_audit_result *result, uint64_t findings, slv_error *err)
{
    const uint64_t *classes = result->transactions.by_class;
    slv_print_line("%-14sat block %" PRIu64 ": %" PRIu64 " verified, %" PRIu64 " pending, %" PRIu64
                   " finding%s",
                   "caught up", result->height - 1, classes[SLV_CLASS_VERIFIED],
                   classes[SLV_CLASS_PENDING], findings, slv_plural(findings));
    return slv_print_finish(err);
}

static slv_status print_checkpoint(const slv_statement *statement, slv_error *err)
{
    slv_print_line("%-14ssigned blocks 0 to %" PRIu64, "checkpoint", statement->height - 1);
    return slv_print_finish(err);
}

static slv_status print_acknowledgement(const slv_audit_result *result, size_t position,
                                        slv_error *err)
{
    slv_print_acknowledgement(result, position);
    return slv_print_finish(err);
}

/* Releases `fields`. */
static slv_status emit(const char *event, cJSON *fields, slv_error *err)
{
    cJSON *line = slv_json_pack("{s:s}", "event", event);
    if (slv_json_merge(line, fields) != 0) {
        cJSON_Delete(SLV_TAKE(line));
    }
    SLV_TRY(slv_print_json(line, err));
    return slv_print_finish(err);
}

static slv_status emit_finding(const slv_finding *finding, slv_error *err)
{
    return emit("finding", slv_finding_json(finding), err);
}

static slv_status emit_notice(const slv_notice *notice, slv_error *err)
{
    return emit("notice", slv_notice_json(notice), err);
}

static slv_status emit_caught_up(const slv_audit_result *result, uint64_t findings, slv_error *err)
{
    return emit("caught_up",
                slv_json_pack("{s:I, s:o, s:I}", "height", (int64_t)result->height, "tip_hash",
                              slv_json_hex(SLV_VIEW_OF(result->tip_hash)), "finding_count",
                              (int64_t)findings),
                err);
}

static slv_status emit_checkpoint(const slv_statement *statement, slv_error *err)
{
    return emit("checkpoint", slv_statement_json(statement), err);
}

static slv_status emit_acknowledgement(const slv_audit_result *result, size_t position,
                                       slv_error *err)
{
    const slv_acknowledged *all = &result->acknowledged;
    return emit(all->matched[position] ? "acknowledged" : "unmatched_acknowledgement",
                slv_acknowledgement_json(&all->entries.each[position]), err);
}

const slv_follow_events slv_follow_as_text = {print_finding, print_notice, print_caught_up,
                                              print_checkpoint, print_acknowledgement};
const slv_follow_events slv_follow_as_json = {emit_finding, emit_notice, emit_caught_up,
                                              emit_checkpoint, emit_acknowledgement};
