/* Keeps one channel's files among those of a node that has several. */
#include "audit/input/sources.h"

enum {
    CHANNELS_NAMED_MAX = 16
};

typedef struct channels {
    slv_view names[CHANNELS_NAMED_MAX];
    size_t count;
    slv_writer text; /* the names, for a message */
} channels;

static void channels_clear(channels *list)
{
    slv_writer_clear(&list->text);
}

static void note_channel(channels *list, slv_view name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (slv_view_equal(list->names[i], name)) {
            return;
        }
    }
    if (name.len && list->count < CHANNELS_NAMED_MAX) {
        slv_view shown = list->count + 1 < CHANNELS_NAMED_MAX ? name : SLV_LITERAL("...");
        slv_write_format(&list->text, "%s%.*s", list->count ? ", " : "", SLV_SHOW(shown));
        list->names[list->count++] = name;
    }
}

/* Drops the files of every other channel, and says whether any of this one is left. */
static bool keep_channel(slv_sources *sources, slv_view wanted, slv_audit_result *result)
{
    SLV_AUTO(channels_clear) channels others = {0};
    bool found = false;
    for (slv_source **link = &sources->first; *link;) {
        slv_view channel = (*link)->channel;
        found |= slv_view_equal(channel, wanted);
        if (channel.len && !slv_view_equal(channel, wanted)) {
            note_channel(&others, channel);
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
    if (others.count) {
        slv_audit_add_notice(result, SLV_NOTICE_OTHER_CHANNELS,
                             "the files of other channels are left out: %s",
                             slv_writer_text(&others.text));
    }
    return found;
}

slv_status slv_sources_choose_channel(slv_sources *sources, const char *asked,
                                      const char *preferred, slv_audit_result *result,
                                      slv_error *err)
{
    SLV_TRY(slv_sources_identify(sources, err));
    SLV_AUTO(channels_clear) channels present = {0};
    for (const slv_source *source = sources->first; source; source = source->next) {
        note_channel(&present, source->channel);
    }
    if (present.count == 0 || (present.count == 1 && !asked)) {
        return SLV_OK;
    }
    if (!asked && !preferred) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("choose one with --channel NAME"),
                        "these blocks belong to several channels: %s",
                        slv_writer_text(&present.text));
    }
    slv_view wanted = slv_view_text(SLV_OR(asked, preferred));
    if (!keep_channel(sources, wanted, result)) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "there are no blocks of channel '%.*s' here, only of: %s", SLV_SHOW(wanted),
                        slv_writer_text(&present.text));
    }
    return SLV_OK;
}
