#include "tools/load/results.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/peer/gateway_failure.h"
#include "services/guard/policy.h"

#define NS_PER_MS 1e6
#define NS_PER_S  1e9

const char *slv_phase_name(slv_phase phase)
{
    static const char *const names[SLV_PHASES] = {"wait", "sign", "endorse", "commit", "total"};
    return names[phase];
}

slv_status slv_load_results_init(slv_load_results *results, const slv_workload *work,
                                 slv_error *err)
{
    results->work = work;
    results->entries = calloc(work->count, sizeof *results->entries);
    return results->entries ? SLV_OK : slv_fail_memory(err);
}

void slv_load_results_clear(slv_load_results *results)
{
    free(SLV_TAKE(results->entries));
}

/* A guard's refusal and a Gateway's limit both come as a plain rejection. */
static slv_view reason_of(const slv_error *why)
{
    static const char guard[] = SLV_REFUSAL_PREFIX "(code=";
    const char *code = strstr(why->message, guard);
    if (code) {
        code += strlen(guard);
        return SLV_VIEW(code, strspn(code, "abcdefghijklmnopqrstuvwxyz_"));
    }
    return slv_view_text(strstr(why->message, SLV_GATEWAY_BUSY) ? "too_many_requests"
                                                                : slv_status_name(why->status));
}

void slv_load_results_fail(slv_load_results *results, size_t number, slv_phase phase,
                           const char *reason, const slv_error *why)
{
    slv_view said = reason ? slv_view_text(reason) : reason_of(why);
    char name[sizeof results->causes[0].name];
    (void)snprintf(name, sizeof name, "%s.%.*s", slv_phase_name(phase), SLV_SHOW(said));
    for (char *at = name; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    size_t i = 0;
    while (i < results->cause_count && i + 1 < SLV_LOAD_CAUSES_MAX &&
           strcmp(results->causes[i].name, name) != 0) {
        i++;
    }
    slv_load_cause *cause = &results->causes[i];
    if (i == results->cause_count) {
        results->cause_count++;
        (void)snprintf(cause->name, sizeof cause->name, "%s",
                       i + 1 < SLV_LOAD_CAUSES_MAX ? name : "other");
        cause->first = *why;
    }
    cause->count++;
    results->entries[number].cause = cause;
}

int64_t slv_load_results_phase_ns(const slv_load_results *results, size_t number, slv_phase phase)
{
    const int64_t *ended_ns = results->entries[number].ended_ns;
    bool from_start = phase == SLV_PHASE_WAIT || phase == SLV_PHASE_TOTAL;
    int64_t end_ns = ended_ns[phase == SLV_PHASE_TOTAL ? SLV_PHASE_COMMIT : phase];
    return end_ns ? end_ns - (from_start ? slv_workload_due_ns(results->work, number)
                                         : ended_ns[phase - 1])
                  : -1;
}

static int by_value(const void *a, const void *b)
{
    int64_t one = *(const int64_t *)a;
    int64_t other = *(const int64_t *)b;
    return (one > other) - (one < other);
}

static double percentile_ms(const int64_t *rising_ns, size_t count, size_t percent)
{
    size_t rank = (count * percent + 99) / 100;
    return (double)rising_ns[rank - 1] / NS_PER_MS;
}

static slv_latency latency_of(const slv_load_results *results, size_t first, size_t end,
                              slv_phase phase, int64_t *scratch)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        if (!results->entries[i].cause) {
            scratch[count++] = slv_load_results_phase_ns(results, i, phase);
        }
    }
    qsort(scratch, count, sizeof *scratch, by_value);
    return (slv_latency){percentile_ms(scratch, count, 50), percentile_ms(scratch, count, 95),
                         percentile_ms(scratch, count, 99), percentile_ms(scratch, count, 100)};
}

slv_status slv_load_results_figures(const slv_load_results *results, size_t first_step,
                                    size_t step_count, slv_load_figures *figures, slv_error *err)
{
    const slv_workload *work = results->work;
    const slv_load_step *first = &work->steps[first_step];
    const slv_load_step *last = first + step_count - 1;
    size_t end = last->first + last->count;
    int64_t end_ns = last->start_ns + work->step_ns;
    *figures = (slv_load_figures){0};
    for (const slv_load_step *step = first; step <= last; step++) {
        figures->asked_rate += step->rate / (double)step_count;
    }
    if (results->count < end) {
        end = results->count;
        end_ns = slv_workload_due_ns(work, end);
    }
    for (size_t i = first->first; i < end; i++) {
        int64_t commit_ns = results->entries[i].ended_ns[SLV_PHASE_COMMIT];
        bool valid = !results->entries[i].cause;
        figures->scheduled++;
        figures->valid += valid;
        end_ns = valid && commit_ns > end_ns ? commit_ns : end_ns;
    }
    if (!figures->valid) {
        return SLV_OK;
    }
    figures->achieved_rate = (double)figures->valid * NS_PER_S / (double)(end_ns - first->start_ns);
    int64_t *scratch = calloc(figures->valid, sizeof *scratch);
    if (!scratch) {
        return slv_fail_memory(err);
    }
    for (slv_phase phase = 0; phase < SLV_PHASES; phase++) {
        figures->latency[phase] = latency_of(results, first->first, end, phase, scratch);
    }
    free(scratch);
    return SLV_OK;
}
