#include "report/upgrade.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "fabric/name.h"
#include "report/enrolment.h"
#include "report/output.h"

static const char *const obstacle_codes[] = {
    [SLV_NO_CERTIFICATE] = "no_certificate", [SLV_RIVAL_CERTIFICATES] = "certificates_differ",
    [SLV_NEEDS_ROOT] = "needs_root",         [SLV_OTHER_ENROLMENT] = "other_enrolment",
    [SLV_REQUEST_FULL] = "request_full",
};

static cJSON *entry_json(const slv_key_upgrade *key)
{
    /* clang-format off */
    SLV_AUTO(slv_json_freep) cJSON *entry = slv_json_pack("{s:s, s:s?, s:o, s:s}",
                     "channel", key->channel->trust.channel,
                     "key", key->key_name,
                     "key_id", slv_json_hex(SLV_VIEW_OF(key->key_id)),
                     "expires", slv_time_text(key->enrolment.expires_s).text);
    /* clang-format on */
    bool failed = slv_json_merge(entry, slv_enrolment_terms_json(&key->enrolment)) != 0;
    if (key->obstacle) {
        failed |= slv_json_merge(entry, slv_json_pack("{s:s, s:o}", "reason",
                                                      obstacle_codes[key->obstacle], "message",
                                                      slv_json_text(slv_view_text(key->why)))) != 0;
    }
    return failed ? NULL : SLV_TAKE(entry);
}

static cJSON *entries_json(const slv_key_upgrade *key)
{
    cJSON *list = cJSON_CreateArray();
    for (; key; key = key->next) {
        list = slv_json_appended(list, entry_json(key));
    }
    return list;
}

static bool wrote_request(const slv_key_job *job)
{
    return job->request_path && job->channels->records.count;
}

static slv_status result_json(const slv_key_job *job, bool dry_run,
                              const slv_upgrade_result *result, cJSON **json, slv_error *err)
{
    slv_hex_string print;
    bool wrote = wrote_request(job);
    SLV_TRY(wrote ? slv_record_list_fingerprint(&job->channels->records, &print, err) : SLV_OK);
    /* clang-format off */
    *json = slv_json_pack("{s:b, s:I, s:I, s:o, s:o, s:o, s:s?}",
                     "dry_run", dry_run,
                     "upgraded", (int64_t)(dry_run || job->request_path ? 0 : result->moved_count),
                     "already_upgraded", (int64_t)result->standing_count,
                     "keys", entries_json(result->moved),
                     "left", entries_json(result->left),
                     "request", wrote ? slv_json_text(slv_view_text(job->request_path)) : cJSON_CreateNull(),
                     "fingerprint", wrote ? print.text : NULL);
    /* clang-format on */
    return SLV_OK;
}

static slv_status print_entries(const char *verb, const slv_key_upgrade *key, slv_error *err)
{
    for (; key; key = key->next) {
        const slv_enrolment *enrolment = &key->enrolment;
        SLV_AUTO(slv_writer_clear) slv_writer more = {0};
        if (key->key_name) {
            slv_write_format(&more, ", %s on the signer", key->key_name);
        }
        if (enrolment->cert_subject.len) {
            slv_write_text(&more, ", of ");
            slv_write_name(&more, enrolment->cert_subject);
        }
        if (key->obstacle) {
            slv_write_format(&more, ": %s", key->why);
        } else if (enrolment->cert_attributes.len) {
            slv_write_text(&more, ", with ");
            slv_write_escaped(&more, enrolment->cert_attributes);
        }
        slv_print_line("%s on %s: %s key %s%s", verb, key->channel->trust.channel,
                       slv_role_name(enrolment->role), slv_hex(SLV_VIEW_OF(key->key_id)).text,
                       slv_writer_text(&more));
        SLV_TRY(slv_writer_check(&more, err));
    }
    return SLV_OK;
}

static slv_status print_result(const slv_key_job *job, bool dry_run,
                               const slv_upgrade_result *result, slv_error *err)
{
    SLV_TRY(dry_run ? print_entries("To do", result->moved, err) : SLV_OK);
    SLV_TRY(print_entries("Left", result->left, err));
    if (wrote_request(job)) {
        SLV_TRY(slv_report_request(false, job, err));
    } else {
        slv_print_line("%s %zu key%s of %s%s.", dry_run ? "Would upgrade" : "Upgraded",
                       result->moved_count, slv_plural(result->moved_count),
                       job->channels->authority.msp_id,
                       job->channel_count > 1 ? ", counting each channel" : "");
    }
    slv_print_line("  already of version 2  %zu", result->standing_count);
    slv_print_line("  left                  %zu", result->left_count);
    return SLV_OK;
}

slv_status slv_report_upgraded(bool json, const slv_key_job *job, bool dry_run,
                               const slv_upgrade_result *result, slv_error *err)
{
    if (!job->signer && result->moved_count) {
        slv_log_warning("no signer is told: run this again with the --signer and --token-file of "
                        "each that holds these keys");
    }
    slv_error left = {0};
    if (result->left_count) {
        slv_error_set(&left, SLV_E_UNAVAILABLE,
                      SLV_HINT("each is listed with its reason: see to that, and run this again"),
                      "%zu key%s left at version 1", result->left_count,
                      result->left_count == 1 ? " is" : "s are");
    }
    cJSON *report = NULL;
    SLV_TRY(json ? result_json(job, dry_run, result, &report, err)
                 : print_result(job, dry_run, result, err));
    return slv_report_conclude(json, job, "the upgrade is still to do", &left, report, err);
}
