#include "report/held_keys.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "enrol/held_keys.h"
#include "report/enrolment.h"
#include "report/output.h"

typedef struct listing {
    const slv_trust *trust;
    cJSON *report;
} listing;

static bool covers(const slv_rule *rule, const slv_enrolment *holder)
{
    for (size_t i = 0; i < rule->exempt_count; i++) {
        if (slv_view_is(holder->origin.msp_id, rule->exempt[i].msp_id) &&
            slv_name_matches(&rule->exempt[i].pattern, holder->cert_subject)) {
            return false;
        }
    }
    for (size_t i = 0; i < rule->msp_count; i++) {
        if (slv_view_is(holder->origin.msp_id, rule->msp_ids[i])) {
            return true;
        }
    }
    return !rule->msp_count;
}

/* In whichever blocks the rule holds: there is no peer here to say how far the channel is. */
static bool must_enrol_again(const slv_trust *trust, const slv_enrolment *enrolment)
{
    if (enrolment->version >= 2 || !slv_role_seals(enrolment->role)) {
        return false;
    }
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (trust->rules[i].level > SLV_SEAL_REQUESTS && covers(&trust->rules[i], enrolment)) {
            return true;
        }
    }
    return false;
}

static slv_status describe_enrolment(const slv_trust *trust, const slv_held_key *held,
                                     int64_t version, cJSON *key, slv_error *err)
{
    slv_view genesis = SLV_VIEW_OF(trust->genesis);
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_AUTO(slv_key_freep) slv_key *public_key = NULL;
    slv_enrolment enrolment;
    SLV_TRY(slv_held_key_enrolment_on(held, version, genesis, &record, &enrolment, err));
    SLV_TRY(slv_held_key_public(held, version, &public_key, err));
    bool again = !slv_held_key_has_ended(held, version) && must_enrol_again(trust, &enrolment);
    /* clang-format off */
    SLV_AUTO(slv_json_freep) cJSON *entry = slv_json_pack("{s:o, s:s, s:s, s:b}",
                     "key_id", slv_json_hex(slv_key_id(public_key)),
                     "state", slv_held_key_state_on(held, version, genesis),
                     "expires", slv_time_text(enrolment.expires_s).text,
                     "must_enrol_again", again);
    /* clang-format on */
    bool failed = slv_json_merge(entry, slv_enrolment_terms_json(&enrolment)) != 0 ||
                  slv_json_set(key, "enrolment", SLV_TAKE(entry)) != 0;
    return failed ? slv_fail_memory(err) : SLV_OK;
}

static slv_status add_key(void *context, const char *name, const slv_held_key *held, slv_error *err)
{
    const listing *list = context;
    SLV_AUTO(slv_json_freep) cJSON *key = slv_json_copy(slv_json_get(held->reply, "data"));
    cJSON_DeleteItemFromObjectCaseSensitive(key,
                                            "keys"); /* its versions, with 10 KB of records each */
    if (slv_json_set(key, "enrolment", cJSON_CreateNull()) != 0) {
        return slv_fail_memory(err);
    }
    int64_t version = slv_held_key_version_on(held, SLV_VIEW_OF(list->trust->genesis));
    SLV_TRY_IN(version ? describe_enrolment(list->trust, held, version, key, err) : SLV_OK, err,
               "key %s", name);
    /* Names are distinct, and slv_json_set would compare each with all before it. */
    if (slv_json_append(slv_json_get(list->report, "keys"), slv_json_string(name)) != 0 ||
        !cJSON_AddItemToObject(slv_json_get(list->report, "key_info"), name, key)) {
        return slv_fail_memory(err);
    }
    key = NULL;
    return SLV_OK;
}

static const char *shown(const cJSON *object, const char *field)
{
    const char *text = cJSON_GetStringValue(slv_json_get(object, field));
    return text ? text : "-";
}

static void print_keys(const cJSON *keys)
{
    size_t due = 0;
    slv_print_line("%-32s %-9s %-13s %-8s %-28s %s", "NAME", "ROLE", "STATE", "VERSION", "ADDRESS",
                   "ATTRIBUTES");
    const cJSON *key;
    cJSON_ArrayForEach (key, keys) {
        const cJSON *enrolment = slv_json_get(key, "enrolment");
        if (!cJSON_IsObject(enrolment)) {
            slv_print_line("%-32s %-9s not_enrolled", key->string, shown(key, "role"));
            continue;
        }
        bool again = cJSON_IsTrue(slv_json_get(enrolment, "must_enrol_again"));
        due += again;
        slv_print_line("%-32s %-9s %-13s %-8" PRId64 " %-28s %s%s", key->string, shown(key, "role"),
                       shown(enrolment, "state"),
                       slv_json_integer_value(slv_json_get(enrolment, "enrolment_version")),
                       shown(enrolment, "address"), shown(enrolment, "cert_attributes"),
                       again ? "  must enrol again" : "");
    }
    if (due) {
        slv_print_line(
            "The trust file's rules need version 2 of %zu key%s: run `selvage upgrade-keys`.", due,
            slv_plural(due));
    }
}

slv_status slv_report_held_keys(slv_signer_client *signer, const slv_trust *trust, bool json,
                                slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *report = slv_json_pack("{s:b, s:s, s:[], s:{}}", "ok", true, "channel", trust->channel,
                                  "keys", "key_info");
    if (!report) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_visit_held_keys(signer, "Reading keys", add_key, &(listing){trust, report}, err));
    if (json) {
        return slv_print_json(SLV_TAKE(report), err);
    }
    print_keys(slv_json_get(report, "key_info"));
    return SLV_OK;
}
