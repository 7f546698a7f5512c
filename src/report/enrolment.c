#include "report/enrolment.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"
#include "fabric/name.h"
#include "report/output.h"

#define WHOLE(view) (int)(view).len, (const char *)(view).data

typedef struct channel_phrase {
    char text[260];
} channel_phrase;

/* " on NAME" if the command has several channels, and empty otherwise. */
static channel_phrase on_channel(const slv_key_job *job, const slv_job_channel *channel)
{
    channel_phrase phrase = {""};
    if (job->channel_count > 1) {
        (void)snprintf(phrase.text, sizeof phrase.text, " on %s", channel->trust.channel);
    }
    return phrase;
}

static cJSON *unreached_json(const slv_key_job *job)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        const slv_error *why = &channel->failure;
        if (why->status != SLV_OK) {
            list = slv_json_appended(
                list, slv_json_pack("{s:s, s:o, s:o}", "channel", channel->trust.channel, "genesis",
                                    slv_json_hex(slv_key_job_genesis(channel)), "error",
                                    slv_json_error(why->status, why)));
        }
    }
    const cJSON *name;
    cJSON_ArrayForEach (name, job->left_out) {
        list = slv_json_appended(list, slv_json_pack("{s:O, s:s, s:n}", "channel", name, "genesis",
                                                     name->string, "error"));
    }
    return list;
}

static void write_names(slv_writer *out, const cJSON *unreached)
{
    for (size_t i = 0; i < slv_json_count(unreached); i++) {
        const cJSON *entry = slv_json_at(unreached, i);
        slv_view name = slv_json_view(slv_json_get(entry, "channel"));
        slv_write_text(out, i ? ", " : "");
        slv_write_text(out, name.len ? "" : "the channel with genesis ");
        slv_write(out, name.len ? name : slv_json_view(slv_json_get(entry, "genesis")));
    }
}

static void describe_unreached(const slv_key_job *job, const char *undone, const cJSON *unreached,
                               slv_error *why)
{
    slv_error first;
    bool failed = slv_key_job_failure(job, &first) != SLV_OK;
    SLV_AUTO(slv_writer_clear) slv_writer names = {0};
    write_names(&names, unreached);
    if (!failed) {
        slv_error_set(why, SLV_E_UNAVAILABLE,
                      SLV_HINT("run this again, with a --trust for each channel"), "%s on %s",
                      undone, slv_writer_text(&names));
    } else if (job->channel_count == 1 && !job->left_out) {
        slv_error_set(why, SLV_E_UNAVAILABLE, first.hint, "%s", first.message);
    } else {
        slv_error_set(why, SLV_E_UNAVAILABLE, first.hint, "%s on %s; %s", undone,
                      slv_writer_text(&names), first.message);
    }
}

slv_status slv_report_conclude(bool json, const slv_key_job *job, const char *undone,
                               const slv_error *trouble, cJSON *result, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *report = result;
    SLV_AUTO(slv_json_freep) cJSON *unreached = unreached_json(job);
    if (!unreached) {
        return slv_fail_memory(err);
    }
    slv_error why = {0};
    if (slv_json_count(unreached)) {
        describe_unreached(job, undone, unreached, &why);
    }
    if (trouble && trouble->status != SLV_OK && why.status != SLV_OK) {
        slv_log_error("%s", trouble->message);
    } else if (trouble && trouble->status != SLV_OK) {
        why = *trouble;
    }
    if (json) {
        SLV_AUTO(slv_json_freep) cJSON *whole = slv_json_pack("{s:b}", "ok", why.status == SLV_OK);
        cJSON *ending = slv_json_pack("{s:O, s:o*}", "unreached", unreached, "error",
                                      why.status ? slv_json_error(why.status, &why) : NULL);
        bool failed = slv_json_merge(whole, slv_json_copy(report)) != 0;
        failed |= slv_json_merge(whole, ending) != 0;
        SLV_TRY(slv_print_json(failed ? NULL : SLV_TAKE(whole), err));
    }
    return why.status == SLV_OK ? SLV_OK : slv_fail(err, why.status, why.hint, "%s", why.message);
}

static slv_hex_string id_of(const slv_record_item *item)
{
    return slv_hex(SLV_VIEW_OF(item->draft.key_id));
}

static slv_status algorithm_of(const slv_record_item *item, const char **name, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY_IN(slv_key_decode_public(item->draft.enrolment.public_key, &key, err), err, "key %s",
               id_of(item).text);
    *name = slv_algorithm_name(slv_key_algorithm(key));
    return SLV_OK;
}

static slv_status print_name(const char *label, slv_view der, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    if (der.len) {
        slv_write_name(&text, der);
        slv_print_line("  %-8s %s", label, slv_writer_text(&text));
    }
    return slv_writer_check(&text, err);
}

static slv_status print_terms(const slv_record_item *item, slv_error *err)
{
    const slv_enrolment *enrolment = &item->draft.enrolment;
    slv_print_line("  role     %s of %.*s", slv_role_name(enrolment->role),
                   WHOLE(enrolment->origin.msp_id));
    SLV_TRY(print_name("subject", enrolment->cert_subject, err));
    SLV_TRY(print_name("its CA", enrolment->cert_issuer, err));
    if (enrolment->version >= 2 && slv_role_seals(enrolment->role)) {
        SLV_AUTO(slv_writer_clear) slv_writer attributes = {0};
        slv_write_escaped(&attributes, enrolment->cert_attributes); /* printf would stop at a NUL */
        slv_print_line("  attrs    %s", attributes.len ? slv_writer_text(&attributes) : "none");
        SLV_TRY(slv_writer_check(&attributes, err));
    }
    if (enrolment->address.len) {
        slv_print_line("  address  %.*s", WHOLE(enrolment->address));
    }
    slv_print_line("  expires  %s%s", slv_time_text(item->expires_s).text,
                   item->expires_s < enrolment->expires_s ? ", with its issuer" : "");
    return SLV_OK;
}

static slv_status print_draft(const slv_record_item *item, slv_error *err)
{
    if (!slv_draft_enrols(&item->draft)) {
        const slv_revocation *revocation = &item->draft.revocation;
        slv_print_line("Revoke key %s of %.*s for good, from block %" PRIu64 ".", id_of(item).text,
                       WHOLE(revocation->origin.msp_id), revocation->from_block);
        if (revocation->reason.len) {
            SLV_AUTO(slv_writer_clear) slv_writer reason = {0};
            slv_write_escaped(&reason, revocation->reason); /* printf would stop at a NUL */
            slv_print_line("  reason   %s", slv_writer_text(&reason));
            SLV_TRY(slv_writer_check(&reason, err));
        }
        return SLV_OK;
    }
    const char *algorithm;
    SLV_TRY(algorithm_of(item, &algorithm, err));
    slv_print_line("Enrol %s key %s.", algorithm, id_of(item).text);
    SLV_TRY(print_terms(item, err));
    if (item->draft.enrolment.role == SLV_ROLE_ISSUER) {
        slv_print_line("  An issuer can enrol and revoke any client, endorser or witness of its "
                       "organisation.");
    }
    return SLV_OK;
}

slv_status slv_report_drafts(const slv_record_list *list, slv_error *err)
{
    assert(list->items);
    size_t issuers = 0;
    for (const slv_record_item *item = list->items; item; item = item->next) {
        SLV_TRY(print_draft(item, err));
        issuers += item->draft.enrolment.role == SLV_ROLE_ISSUER;
    }
    const slv_record_origin *origin = &list->items->draft.origin;
    slv_hex_string print;
    SLV_TRY(slv_record_list_fingerprint(list, &print, err));
    /* The count is there so that an issuer cannot hide among thousands of clients. */
    slv_print_line("In all: %zu record%s, with %zu new issuer%s, for key %s to sign.", list->count,
                   slv_plural(list->count), issuers, slv_plural(issuers),
                   slv_hex(origin->signer_id).text);
    slv_print_line("  channel      genesis %s", slv_hex(origin->genesis).text);
    slv_print_line("  fingerprint  %s", print.text);
    return SLV_OK;
}

slv_status slv_report_request(bool json, const slv_key_job *job, slv_error *err)
{
    const char *path = job->request_path;
    const slv_record_list *list = &job->channels->records;
    if (json) {
        slv_hex_string print;
        SLV_TRY(slv_record_list_fingerprint(list, &print, err));
        return slv_print_json(slv_json_pack("{s:b, s:o, s:I, s:s}", "ok", true, "request",
                                            slv_json_text(slv_view_text(path)), "records",
                                            (int64_t)list->count, "fingerprint", print.text),
                              err);
    }
    SLV_TRY(slv_report_drafts(list, err));
    slv_print_line("Wrote %s. Take it to the root, and run `selvage root sign` there.", path);
    return SLV_OK;
}

static cJSON *text_or_null(slv_view text)
{
    return text.len ? slv_json_text(text) : cJSON_CreateNull();
}

cJSON *slv_enrolment_terms_json(const slv_enrolment *enrolment)
{
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (enrolment->cert_subject.len) {
        slv_write_name(&subject, enrolment->cert_subject);
    }
    /* clang-format off */
    return subject.failed ? NULL : slv_json_pack("{s:o, s:s, s:I, s:o, s:o, s:o}",
                     "msp_id", slv_json_text(enrolment->origin.msp_id),
                     "role", slv_role_name(enrolment->role),
                     "enrolment_version", (int64_t)enrolment->version,
                     "cert_subject", text_or_null(slv_writer_view(&subject)),
                     "cert_attributes", text_or_null(enrolment->cert_attributes),
                     "address", text_or_null(enrolment->address));
    /* clang-format on */
}

static cJSON *enrolment_json(const slv_job_channel *channel, const slv_record_item *item)
{
    const char *algorithm;
    if (algorithm_of(item, &algorithm, NULL) != SLV_OK) {
        return NULL;
    }
    /* clang-format off */
    SLV_AUTO(slv_json_freep) cJSON *entry = slv_json_pack("{s:s, s:s?, s:s, s:s, s:s, s:s, s:I}",
                     "channel", channel->trust.channel,
                     "key", item->key_name,
                     "key_id", id_of(item).text,
                     "algorithm", algorithm,
                     "expires", slv_time_text(item->expires_s).text,
                     "tx_id", item->commit.tx_id,
                     "block", (int64_t)item->commit.block);
    /* clang-format on */
    return slv_json_merge(entry, slv_enrolment_terms_json(&item->draft.enrolment))
               ? NULL
               : SLV_TAKE(entry);
}

static const slv_record_item *enrolled_on(const slv_job_channel *channel)
{
    return channel->failure.status == SLV_OK ? channel->records.items : NULL;
}

static cJSON *enrolments_json(const slv_key_job *job)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        for (const slv_record_item *item = enrolled_on(channel); item; item = item->next) {
            list = slv_json_appended(list, enrolment_json(channel, item));
        }
    }
    return list;
}

static slv_status print_enrolled(const slv_key_job *job, slv_error *err)
{
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        for (const slv_record_item *item = enrolled_on(channel); item; item = item->next) {
            const char *algorithm;
            SLV_TRY(algorithm_of(item, &algorithm, err));
            slv_print_line("Enrolled %s key %s in block %" PRIu64 "%s.", algorithm,
                           id_of(item).text, item->commit.block, on_channel(job, channel).text);
            SLV_TRY(print_terms(item, err));
        }
    }
    return SLV_OK;
}

/* The list is always there, so that a script need not know how many it holds. The fields of the
 * first are also at the top if `single`. */
static cJSON *listing(const char *name, cJSON *list, bool single)
{
    SLV_AUTO(slv_json_freep) cJSON *result = slv_json_pack("{s:o}", name, list);
    bool failed =
        !result || (single && slv_json_merge(result, slv_json_copy(slv_json_at(list, 0))));
    return failed ? NULL : SLV_TAKE(result);
}

slv_status slv_report_enrolled(bool json, const slv_key_job *job, slv_error *err)
{
    if (job->request_path) {
        return slv_report_request(json, job, err);
    }
    cJSON *result = NULL;
    if (json) {
        result = listing("keys", enrolments_json(job), job->channels->records.count == 1);
    } else {
        SLV_TRY(print_enrolled(job, err));
    }
    return slv_report_conclude(json, job, "the enrolment is still to do", NULL, result, err);
}

static const slv_record_item *revoked_on(const slv_job_channel *channel)
{
    const slv_record_item *item = channel->records.items;
    return item && item->commit.ordered ? item : NULL;
}

static cJSON *revoked_json(const slv_key_job *job, const slv_revoked *revoked)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        const slv_record_item *item = revoked_on(channel);
        if (item) {
            /* clang-format off */
            list = slv_json_appended(list, slv_json_pack("{s:s, s:s, s:o, s:I, s:s, s:I, s:b}",
                                     "channel", channel->trust.channel,
                                     "key_id", id_of(item).text,
                                     "msp_id", slv_json_text(item->draft.origin.msp_id),
                                     "from_block", (int64_t)item->from_block,
                                     "tx_id", item->commit.tx_id,
                                     "block", (int64_t)item->commit.block,
                                     "valid", item->commit.valid));
            /* clang-format on */
        }
    }
    SLV_AUTO(slv_json_freep) cJSON *result = listing("channels", list, true);
    cJSON *more = slv_json_pack("{s:b, s:b}", "checked", revoked->checked, "signer_told",
                                *revoked->stopped.text != 0);
    return slv_json_merge(result, more) ? NULL : SLV_TAKE(result);
}

static void print_revoked(const slv_key_job *job, const slv_revoked *revoked)
{
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        const slv_record_item *item = revoked_on(channel);
        if (item) {
            slv_print_line("%s key %s of %.*s%s from block %" PRIu64
                           "; the record is in block %" PRIu64 ".",
                           revoked->checked ? "Revoked" : "Posted a revocation of",
                           id_of(item).text, WHOLE(item->draft.origin.msp_id),
                           on_channel(job, channel).text, item->from_block, item->commit.block);
        }
    }
    if (!revoked->checked) {
        slv_print_line("Its effect was not checked: see that `selvage audit` does not ignore it.");
    }
    if (*revoked->stopped.text) {
        slv_print_line("The signer no longer uses this version of %s.", revoked->stopped.text);
    }
}

slv_status slv_report_revoked(bool json, const slv_key_job *job, const slv_revoked *revoked,
                              slv_error *err)
{
    if (job->request_path) {
        return slv_report_request(json, job, err);
    }
    if (!*revoked->stopped.text && revoked->signer_trouble.status == SLV_OK) {
        slv_log_warning("%s: one that holds the key and has no peer goes on sealing, and each seal "
                        "is a finding; run this again with that signer's --signer and --token-file",
                        job->signer
                            ? "no signer was told, as this one has no such key for this token"
                            : "no signer was told");
    }
    cJSON *result = NULL;
    if (json) {
        result = revoked_json(job, revoked);
    } else {
        print_revoked(job, revoked);
    }
    return slv_report_conclude(json, job, "the revocation is not finished",
                               &revoked->signer_trouble, result, err);
}

slv_status slv_report_folder(bool json, const slv_key_job *job, const slv_folder_counts *counts,
                             slv_error *err)
{
    if (job->request_path && job->channels->records.count) {
        return slv_report_request(json, job, err);
    }
    cJSON *result = NULL;
    if (json) {
        /* clang-format off */
        result = slv_json_pack("{s:I, s:I, s:I, s:I, s:o}",
                           "enrolled", (int64_t)counts->enrolled,
                           "already_enrolled", (int64_t)counts->standing,
                           "revoked", (int64_t)counts->revoked,
                           "files_passed_over", (int64_t)counts->passed_over,
                           "keys", enrolments_json(job));
        /* clang-format on */
    } else {
        slv_print_line("Enrolled %zu key%s of %s%s.", counts->enrolled,
                       slv_plural(counts->enrolled), job->channels->authority.msp_id,
                       job->channel_count > 1 ? ", counting each channel" : "");
        slv_print_line("  already enrolled   %zu", counts->standing);
        slv_print_line("  revoked            %zu", counts->revoked);
        slv_print_line("  files passed over  %zu", counts->passed_over);
    }
    return slv_report_conclude(json, job, "the enrolments are still to do", NULL, result, err);
}

static cJSON *retired_json(const slv_key_job *job)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        for (const slv_record_item *item = channel->records.items;
             item && slv_record_item_is_committed(item); item = item->next) {
            /* clang-format off */
            list = slv_json_appended(list, slv_json_pack("{s:s, s:o, s:I, s:s, s:I}",
                                     "channel", channel->trust.channel,
                                     "key_id", slv_json_hex(SLV_VIEW_OF(item->draft.key_id)),
                                     "from_block", (int64_t)item->from_block,
                                     "tx_id", item->commit.tx_id,
                                     "block", (int64_t)item->commit.block));
            /* clang-format on */
        }
    }
    return list;
}

static void print_rotated(const slv_key_job *job, const char *name, const slv_held_key *held,
                          const char *key_id)
{
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        channel_phrase where = on_channel(job, channel);
        if (slv_held_key_version_on(held, slv_key_job_genesis(channel)) == held->sealing_version) {
            slv_print_line("%s now seals with version %" PRId64 "%s, key %s.", name,
                           held->sealing_version, where.text, key_id);
        }
        for (const slv_record_item *item = channel->records.items;
             item && slv_record_item_is_committed(item); item = item->next) {
            slv_print_line("Revoked key %s%s from block %" PRIu64 ".",
                           slv_hex(SLV_VIEW_OF(item->draft.key_id)).text, where.text,
                           item->from_block);
        }
    }
}

slv_status slv_report_rotated(bool json, const slv_key_job *job, const char *name,
                              const slv_held_key *held, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(held, held->sealing_version, &key, err));
    slv_hex_string id = slv_hex(slv_key_id(key));
    cJSON *result = NULL;
    if (json) {
        result = slv_json_pack("{s:s, s:I, s:s, s:o}", "key", name, "version",
                               (int64_t)held->sealing_version, "key_id", id.text, "revoked",
                               retired_json(job));
    } else {
        print_rotated(job, name, held, id.text);
    }
    return slv_report_conclude(json, job, "the rotation is not finished", NULL, result, err);
}
