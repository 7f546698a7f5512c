#include "cli/conclusion.h"

#include <stdio.h>

#include "base/log.h"
#include "cli/output.h"

slv_channel_phrase slv_on_channel(const slv_desk *desk, const slv_desk_channel *channel)
{
    slv_channel_phrase phrase = {""};
    if (desk->channel_count > 1) {
        (void)snprintf(phrase.text, sizeof phrase.text, " on %s", channel->trust.channel);
    }
    return phrase;
}

slv_status slv_conclude_failed(const slv_desk *desk, slv_error *err)
{
    slv_status status = SLV_OK;
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        slv_error why = channel->failure;
        if (why.status != SLV_OK && desk->channel_count > 1) {
            slv_error_prefix(&why, "channel %s", channel->trust.channel);
        }
        if (why.status != SLV_OK && status != SLV_OK) {
            slv_log_error("%s", why.message);
        } else if (why.status != SLV_OK) {
            status = slv_fail(err, why.status, why.hint, "%s", why.message);
        }
    }
    return status;
}

static cJSON *unreached_json(const slv_desk *desk)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        const slv_error *why = &channel->failure;
        if (why->status != SLV_OK) {
            list = slv_json_appended(
                list, slv_json_pack("{s:s, s:o, s:o}", "channel", channel->trust.channel, "genesis",
                                    slv_json_hex(slv_desk_genesis(channel)), "error",
                                    slv_json_error(why->status, why)));
        }
    }
    const cJSON *name;
    cJSON_ArrayForEach (name, desk->left_out) {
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

static void describe_unreached(const slv_desk *desk, const char *undone, const cJSON *unreached,
                               slv_error *why)
{
    slv_error first;
    bool failed = slv_conclude_failed(desk, &first) != SLV_OK;
    SLV_AUTO(slv_writer_clear) slv_writer names = {0};
    write_names(&names, unreached);
    if (!failed) {
        slv_error_set(why, SLV_E_UNAVAILABLE,
                      SLV_HINT("run this again, with a --trust for each channel"), "%s on %s",
                      undone, slv_writer_text(&names));
    } else if (desk->channel_count == 1 && !desk->left_out) {
        slv_error_set(why, SLV_E_UNAVAILABLE, first.hint, "%s", first.message);
    } else {
        slv_error_set(why, SLV_E_UNAVAILABLE, first.hint, "%s on %s; %s", undone,
                      slv_writer_text(&names), first.message);
    }
}

slv_status slv_conclude(const slv_args *args, const slv_desk *desk, const char *undone,
                        const slv_error *trouble, cJSON *result, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *report = result;
    SLV_AUTO(slv_json_freep) cJSON *unreached = unreached_json(desk);
    if (!unreached) {
        return slv_fail_memory(err);
    }
    slv_error why = {0};
    if (slv_json_count(unreached)) {
        describe_unreached(desk, undone, unreached, &why);
    }
    if (trouble && trouble->status != SLV_OK && why.status != SLV_OK) {
        slv_log_error("%s", trouble->message);
    } else if (trouble && trouble->status != SLV_OK) {
        why = *trouble;
    }
    if (slv_args_has(args, "json")) {
        SLV_AUTO(slv_json_freep) cJSON *whole = slv_json_pack("{s:b}", "ok", why.status == SLV_OK);
        cJSON *ending = slv_json_pack("{s:O, s:o*}", "unreached", unreached, "error",
                                      why.status ? slv_json_error(why.status, &why) : NULL);
        bool failed = slv_json_merge(whole, slv_json_copy(report)) != 0;
        failed |= slv_json_merge(whole, ending) != 0;
        SLV_TRY(slv_print_json(failed ? NULL : SLV_TAKE(whole), err));
    }
    return why.status == SLV_OK ? SLV_OK : slv_fail(err, why.status, why.hint, "%s", why.message);
}
