#include "report/load.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/file.h"
#include "report/csv.h"
#include "report/output.h"

#define NS_PER_MS 1e6

slv_status slv_load_conclude(const slv_load_results *results, slv_error *err)
{
    size_t failed = 0;
    for (size_t i = 0; i < results->cause_count; i++) {
        failed += results->causes[i].count;
    }
    if (results->interrupted) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                        "interrupted after %zu of %zu transactions", results->count,
                        results->work->count);
    }
    return failed ? slv_fail(err, SLV_E_VERIFY, results->causes[0].first.hint,
                             "%zu of %zu transactions had no valid commit", failed, results->count)
                  : SLV_OK;
}

static slv_status print_rates(const slv_load_results *results, const char *name, size_t first_step,
                              size_t step_count, slv_load_figures *figures, slv_error *err)
{
    SLV_TRY(slv_load_results_figures(results, first_step, step_count, figures, err));
    slv_print_line("%-9s%10.1f%10.1f%11zu%9zu", name, figures->asked_rate, figures->achieved_rate,
                   figures->scheduled, figures->valid);
    return SLV_OK;
}

slv_status slv_print_load(const slv_load_results *results, slv_error *err)
{
    size_t steps = results->work->step_count;
    slv_load_figures figures;
    slv_print_line("%-9s%10s%10s%11s%9s", "a second", "asked", "achieved", "scheduled", "valid");
    for (size_t i = 0; i < steps && steps > 1; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "step %zu", i + 1);
        SLV_TRY(print_rates(results, name, i, 1, &figures, err));
    }
    SLV_TRY(print_rates(results, "all", 0, steps, &figures, err));
    if (figures.valid) {
        slv_print_line("%s", "");
        slv_print_line("%-9s%10s%10s%11s%9s", "ms", "p50", "p95", "p99", "max");
    }
    for (slv_phase phase = 0; phase < SLV_PHASES && figures.valid; phase++) {
        const slv_latency *ms = &figures.latency[phase];
        slv_print_line("%-9s%10.2f%10.2f%11.2f%9.2f", slv_phase_name(phase), ms->p50_ms, ms->p95_ms,
                       ms->p99_ms, ms->max_ms);
    }
    for (const slv_load_cause *cause = results->causes;
         cause < results->causes + results->cause_count; cause++) {
        slv_print_line("%s", "");
        slv_print_line("%zu failed as %s. The first: %s", cause->count, cause->name,
                       cause->first.message);
    }
    return SLV_OK;
}

static cJSON *latency_json(const slv_load_figures *figures)
{
    cJSON *phases = cJSON_CreateObject();
    for (slv_phase phase = 0; phase < SLV_PHASES; phase++) {
        const slv_latency *ms = &figures->latency[phase];
        cJSON *one = slv_json_pack("{s:f, s:f, s:f, s:f}", "p50", ms->p50_ms, "p95", ms->p95_ms,
                                   "p99", ms->p99_ms, "max", ms->max_ms);
        if (slv_json_set(phases, slv_phase_name(phase), one) != 0) {
            cJSON_Delete(SLV_TAKE(phases));
        }
    }
    return phases;
}

/* Like the rest here, it gives NULL when memory is out. */
static cJSON *figures_json(const slv_load_results *results, size_t first_step, size_t step_count)
{
    slv_load_figures figures;
    if (slv_load_results_figures(results, first_step, step_count, &figures, NULL) != SLV_OK) {
        return NULL;
    }
    return slv_json_pack("{s:f, s:f, s:I, s:I, s:o}", "asked_rate", figures.asked_rate,
                         "achieved_rate", figures.achieved_rate, "scheduled",
                         (int64_t)figures.scheduled, "valid", (int64_t)figures.valid, "latency_ms",
                         figures.valid ? latency_json(&figures) : cJSON_CreateNull());
}

slv_status slv_print_load_json(const slv_load_results *results, const slv_error *failure,
                               slv_error *err)
{
    const slv_workload *work = results->work;
    cJSON *steps = cJSON_CreateArray();
    for (size_t i = 0; i < work->step_count; i++) {
        steps = slv_json_appended(steps, figures_json(results, i, 1));
    }
    cJSON *failures = cJSON_CreateArray();
    for (const slv_load_cause *cause = results->causes;
         cause < results->causes + results->cause_count; cause++) {
        failures =
            slv_json_appended(failures, slv_json_pack("{s:s, s:I, s:o}", "cause", cause->name,
                                                      "count", (int64_t)cause->count, "message",
                                                      slv_json_string(cause->first.message)));
    }
    cJSON *report = slv_json_pack(
        "{s:b, s:o, s:f}", "ok", !failure && slv_load_conclude(results, NULL) == SLV_OK,
        "key_prefix", slv_json_string(work->key_prefix), "cpu_s", results->cpu_s);
    int failed = slv_json_merge(report, figures_json(results, 0, work->step_count));
    failed |=
        slv_json_merge(report, slv_json_pack("{s:o, s:o}", "failures", failures, "steps", steps));
    if (failure) {
        failed |= slv_json_set(report, "error", slv_json_error(failure->status, failure));
    }
    if (failed) {
        cJSON_Delete(SLV_TAKE(report));
    }
    return slv_print_json(report, err);
}

static void write_sample(slv_writer *out, const slv_load_results *results, size_t number)
{
    static const uint8_t no_hash[SLV_SHA256_BYTES];
    const slv_load_entry *entry = &results->entries[number];
    SLV_AUTO(slv_writer_clear) slv_writer key = {0};
    slv_workload_write_key(&key, results->work, number);
    out->failed |= key.failed;
    slv_write_format(out, "%zu,", number);
    slv_csv_write_text(out, slv_writer_view(&key));
    bool has_id = memcmp(entry->tx_id, no_hash, sizeof no_hash) != 0;
    slv_write_format(out, ",%s,%g,%.3f,%s,", has_id ? slv_hex(SLV_VIEW_OF(entry->tx_id)).text : "",
                     slv_workload_step_of(results->work, number)->rate,
                     (double)slv_workload_due_ns(results->work, number) / NS_PER_MS,
                     entry->cause ? entry->cause->name : "valid");
    if (entry->ended_ns[SLV_PHASE_COMMIT]) {
        slv_write_format(out, "%" PRIu64, entry->block);
    }
    for (slv_phase phase = 0; phase < SLV_PHASES; phase++) {
        int64_t ns = slv_load_results_phase_ns(results, number, phase);
        slv_write_u8(out, ',');
        if (ns >= 0) {
            slv_write_format(out, "%.3f", (double)ns / NS_PER_MS);
        }
    }
    slv_write_format(out, ",%s\r\n", slv_hex(SLV_VIEW_OF(entry->payload_hash)).text);
}

slv_status slv_write_load_samples(const slv_load_results *results, slv_report_file *file,
                                  slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer rows = {0};
    slv_write_text(&rows, SLV_LOAD_SAMPLES_HEADING);
    for (size_t i = 0; i < results->count; i++) {
        write_sample(&rows, results, i);
        SLV_TRY(rows.len < SLV_MIB ? SLV_OK : slv_report_file_drain(file, &rows, err));
    }
    SLV_TRY(slv_report_file_drain(file, &rows, err));
    return slv_report_file_publish(file, err);
}
