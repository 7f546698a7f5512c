#include "report/audit/json_reader.h"

#include <strings.h>

#include "audit/findings/acknowledged.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#define HOW_TO_SAVE "save the output of `selvage audit --trust FILE --json`"

enum {
    VALUES_MAX = 2000000 /* a report lists some 100,000 findings, with five members each */
};

static bool is_wanted(const cJSON *finding, slv_finding_filter wanted)
{
    const cJSON *block = slv_json_get(finding, "block");
    const char *tx_id = cJSON_GetStringValue(slv_json_get(finding, "tx_id"));
    if (wanted.kind &&
        !slv_text_is_word(slv_json_view(slv_json_get(finding, "kind")), wanted.kind)) {
        return false;
    }
    if (wanted.block &&
        !(slv_json_is_integer(block) && (uint64_t)slv_json_integer_value(block) == *wanted.block)) {
        return false;
    }
    return !wanted.tx_id || (tx_id && strcasecmp(tx_id, wanted.tx_id) == 0);
}

static slv_status take_finding(const cJSON *finding, slv_saved_findings *found, slv_error *err)
{
    slv_view kind = slv_json_view(slv_json_get(finding, "kind"));
    slv_view tx_id = slv_json_view(slv_json_get(finding, "tx_id"));
    const cJSON *block = slv_json_get(finding, "block");
    const char *fingerprint = cJSON_GetStringValue(slv_json_get(finding, "fingerprint"));
    if (!kind.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_SAVE), "a finding has no kind");
    }
    SLV_TRY(slv_arena_copy(&found->arena, kind, &kind, err));
    slv_acknowledgement entry = {.kind = (const char *)kind.data};
    const char *refusal = slv_acknowledged_refusal(entry.kind, tx_id.len > 0);
    if (refusal) {
        return slv_fail(err, SLV_E_REJECTED,
                        SLV_HINT("put that right and audit again, or choose others with --kind"),
                        "%.80s cannot be acknowledged: %s", entry.kind, refusal);
    }
    if (!fingerprint || !slv_json_is_integer(block) || slv_json_integer_value(block) < 0) {
        return slv_fail(err, SLV_E_REJECTED,
                        SLV_HINT("audit intact blocks again, with --trust and --json"),
                        "%.80s cannot be acknowledged: the finding has no fingerprint", entry.kind);
    }
    SLV_TRY_IN(slv_acknowledgement_set_fingerprint(&entry, fingerprint, err), err, "a fingerprint");
    SLV_TRY(slv_arena_copy(&found->arena, slv_acknowledgement_tx_id(tx_id), &tx_id, err));
    entry.block = (uint64_t)slv_json_integer_value(block);
    if (slv_json_get(finding, "count")) {
        int64_t count = slv_json_integer_value(slv_json_get(finding, "count"));
        int64_t last_block = slv_json_integer_value(slv_json_get(finding, "last_block"));
        if (count < 1 || last_block < slv_json_integer_value(block)) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_SAVE), "a set of findings is empty");
        }
        entry.count = (uint64_t)count;
        entry.last_block = (uint64_t)last_block;
    }
    entry.tx_id = (const char *)tx_id.data;
    slv_write(&found->entries, SLV_VIEW(&entry, sizeof entry));
    return slv_writer_check(&found->entries, err);
}

static slv_status take_value(const cJSON *value, const char *channel, slv_finding_filter wanted,
                             slv_saved_findings *found, slv_error *err)
{
    const slv_view event = slv_json_view(slv_json_get(value, "event"));
    const slv_view named = slv_json_view(slv_json_get(value, "channel"));
    const cJSON *findings = slv_json_get(value, "findings");
    if (slv_view_is(event, "finding")) {
        return is_wanted(value, wanted) ? take_finding(value, found, err) : SLV_OK;
    }
    if (!findings && !event.len && !slv_json_get(value, "error")) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_SAVE), "this is not an audit's report");
    }
    if (named.len && !slv_view_is(named, channel)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name that channel's trust file"),
                        "it is about channel '%.*s', not '%s'", SLV_SHOW(named), channel);
    }
    size_t before = found->entries.len;
    SLV_JSON_EACH (finding, findings) {
        SLV_TRY(is_wanted(finding, wanted) ? take_finding(finding, found, err) : SLV_OK);
    }
    /* A report that cannot list every finding has sets, which include those that it does list. */
    const cJSON *sets = slv_json_get(value, "finding_sets");
    if (slv_json_first(sets) && !wanted.block && !wanted.tx_id) {
        slv_writer_truncate(&found->entries, before);
        SLV_JSON_EACH (set, sets) {
            SLV_TRY(is_wanted(set, wanted) ? take_finding(set, found, err) : SLV_OK);
        }
    }
    return SLV_OK;
}

static slv_status take_values(slv_view text, const char *channel, slv_finding_filter wanted,
                              slv_saved_findings *found, slv_error *err)
{
    for (text = slv_text_trim(text); text.len; text = slv_text_trim(text)) {
        SLV_AUTO(slv_json_freep) cJSON *value = NULL;
        slv_status status = slv_json_parse_next(&text, VALUES_MAX, &value, err);
        if (status == SLV_E_FORMAT) {
            slv_error_prefix(err, "not JSON");
            slv_error_hint(err, HOW_TO_SAVE);
        }
        SLV_TRY(status);
        SLV_TRY(take_value(value, channel, wanted, found, err));
    }
    return SLV_OK;
}

slv_status slv_saved_findings_read(const char *path, const char *channel, slv_finding_filter wanted,
                                   slv_saved_findings *found, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_SAVED_REPORT_MAX_BYTES, &text, err));
    SLV_TRY(slv_utf16_convert(path, &text, err));
    SLV_TRY_IN(take_values(slv_writer_view(&text), channel, wanted, found, err), err, "%s", path);
    return SLV_OK;
}

void slv_saved_findings_clear(slv_saved_findings *found)
{
    slv_writer_clear(&found->entries);
    slv_arena_clear(&found->arena);
}
