#include "report/audit/outputs.h"

#include <assert.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/progress.h"
#include "report/audit/json.h"
#include "report/audit/page.h"
#include "report/audit/text.h"
#include "report/output.h"

void slv_audit_outputs_clear(slv_audit_outputs *outputs)
{
    slv_progress_end();
    slv_audit_list_clear(&outputs->list);
    slv_report_file_free(outputs->page);
    slv_key_usage_clear(&outputs->key_usage);
    slv_coverage_clear(&outputs->coverage);
    *outputs = (slv_audit_outputs){0};
}

static void show_progress(uint64_t done, uint64_t total)
{
    slv_progress_bar("Auditing", done, total);
}

static slv_status wipe_progress(void *context, const slv_audit_tables *kept,
                                slv_audit_result *result, slv_error *err)
{
    (void)context, (void)kept, (void)result, (void)err;
    slv_progress_end();
    return SLV_OK;
}

static void put_first(slv_audit_outputs *outputs, slv_audit_basis *basis,
                      slv_audit_observer observer)
{
    assert(outputs->observer_count < SLV_COUNT(outputs->observers));
    observer.next = basis->observers;
    outputs->observers[outputs->observer_count] = observer;
    basis->observers = &outputs->observers[outputs->observer_count++];
}

static bool stdout_is_taken(const slv_audit_outputs *outputs)
{
    return (outputs->list.file && slv_report_file_is_stdout(outputs->list.file)) ||
           (outputs->page && slv_report_file_is_stdout(outputs->page));
}

static slv_status check_apart(const slv_audit_outputs *outputs, slv_error *err)
{
    if (outputs->list.file && outputs->page &&
        slv_report_files_collide(outputs->list.file, outputs->page)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give each a file of its own"),
                        "--list and --html go to the same place");
    }
    if (outputs->json && stdout_is_taken(outputs)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give the other report a file"),
                        "--json needs standard output for itself");
    }
    return SLV_OK;
}

slv_status slv_audit_outputs_open(slv_audit_outputs *outputs, slv_audit_input *input,
                                  slv_audit_basis *basis, slv_error *err)
{
    if (outputs->list_path) {
        SLV_TRY(slv_audit_list_open(&outputs->list, outputs->list_path, basis, err));
        put_first(outputs, basis, slv_audit_list_observer(&outputs->list));
    }
    if (outputs->html_path) {
        SLV_TRY(slv_report_file_open(outputs->html_path, SLV_HTML_START, &outputs->page, err));
        outputs->timeline.now_s = slv_clock_unix_s();
        put_first(outputs, basis, slv_timeline_observer(&outputs->timeline));
        put_first(outputs, basis, slv_key_usage_observer(&outputs->key_usage));
    }
    if (basis->trust) {
        SLV_TRY(slv_coverage_init(&outputs->coverage, basis->trust, err));
        put_first(outputs, basis, slv_coverage_observer(&outputs->coverage));
    }
    /* Ahead of the list, which may go to the same terminal. */
    put_first(outputs, basis, (slv_audit_observer){.finish = wipe_progress});
    input->progress = show_progress;
    return check_apart(outputs, err);
}

static slv_status write_page(slv_audit_outputs *outputs, const slv_audit_result *result,
                             const slv_audit_basis *basis, slv_audit_verdict *verdict,
                             slv_error *err)
{
    const slv_audit_page page = {result, basis, &outputs->timeline, &outputs->key_usage, verdict};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_audit_page_write(&page, &text, err));
    SLV_TRY(slv_report_file_drain(outputs->page, &text, err));
    return slv_report_file_publish(outputs->page, err);
}

static slv_status print_summary(const slv_audit_outputs *outputs, const slv_audit_result *result,
                                const slv_audit_basis *basis, slv_audit_verdict *verdict,
                                slv_error *err)
{
    if (outputs->json) {
        SLV_TRY(slv_print_json(slv_audit_json(result, basis, verdict), err));
    } else if (!stdout_is_taken(outputs)) {
        slv_print_audit(result, basis, verdict);
    } else if (result->acknowledged.matched_count < result->acknowledged.entries.count) {
        slv_log_warning("%s", slv_writer_text(&verdict->line)); /* a row may not show them all */
    }
    return slv_print_finish(err);
}

/* `all` starts zeroed, and keeps the status and the hint of the first. */
static void add_failure(slv_error *all, slv_status status, const slv_error *why)
{
    const slv_error before = *all;
    if (status != SLV_OK && before.status == SLV_OK) {
        slv_error_set(all, status, why->hint, "%s", why->message);
    } else if (status != SLV_OK) {
        slv_error_set(all, before.status, before.hint, "%s; %s", before.message, why->message);
    }
}

slv_status slv_audit_outputs_write(slv_audit_outputs *outputs, const slv_audit_result *result,
                                   const slv_audit_basis *basis, slv_error *err)
{
    SLV_AUTO(slv_audit_verdict_clear) slv_audit_verdict verdict = {0};
    SLV_TRY(slv_audit_verdict_init(&verdict, result, basis, &outputs->coverage, err));
    slv_error failures = {0};
    slv_error why;
    add_failure(&failures, slv_audit_conclude(result, &why), &why);
    /* Files first, so that "ok" is never printed by a command that then fails. */
    if (outputs->page) {
        add_failure(&failures, write_page(outputs, result, basis, &verdict, &why), &why);
    }
    if (outputs->list.file) {
        add_failure(&failures, slv_audit_list_publish(&outputs->list, &why), &why);
    }
    if (!verdict.ok || failures.status == SLV_OK) {
        add_failure(&failures, print_summary(outputs, result, basis, &verdict, &why), &why);
    }
    return failures.status == SLV_OK
               ? SLV_OK
               : slv_fail(err, failures.status, failures.hint, "%s", failures.message);
}
