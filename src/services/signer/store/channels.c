#include "services/signer/store/channels.h"

#include <stdlib.h>

#include "base/pb.h"
#include "services/signer/store/rows.h"

#define CHANNELS "channels"

void slv_key_channels_clear(slv_key_channels *channels)
{
    free(channels->at);
    slv_writer_clear(&channels->encoded);
    *channels = (slv_key_channels){0};
}

const slv_key_channel *slv_key_channels_find(const slv_key_channels *channels, slv_view genesis)
{
    for (size_t i = 0; i < channels->count; i++) {
        if (slv_view_equal(channels->at[i].genesis, genesis)) {
            return &channels->at[i];
        }
    }
    return NULL;
}

static void write_channel(slv_writer *list, const slv_key_channel *channel)
{
    SLV_AUTO(slv_writer_clear) slv_writer item = {0};
    slv_pb_write_bytes(&item, 1, channel->genesis);
    slv_pb_write_bytes(&item, 2, channel->name);
    slv_pb_write_bytes(&item, 3, channel->msp_id);
    slv_pb_write_number(&item, 4, (uint64_t)channel->version);
    slv_pb_write_nested(list, 1, &item);
}

static slv_status parse_list(void *context, slv_row row, slv_error *err)
{
    slv_key_channels *channels = context;
    slv_pb_list list;
    slv_write(&channels->encoded, row.at[1].bytes);
    SLV_TRY(slv_writer_check(&channels->encoded, err));
    SLV_TRY(SLV_PB_PARSE(slv_writer_view(&channels->encoded), "list of channels", err,
                         SLV_PB_LIST(1, "channels", &list)));
    channels->at = calloc(list.count, sizeof(*channels->at));
    if (!channels->at) {
        return slv_fail_memory(err);
    }
    for (slv_view item; slv_pb_list_next(&list, &item); channels->count++) {
        slv_key_channel *channel = &channels->at[channels->count];
        uint64_t version;
        SLV_TRY(SLV_PB_PARSE(item, "channel", err, SLV_PB_BYTES(1, "genesis", &channel->genesis),
                             SLV_PB_BYTES(2, "name", &channel->name),
                             SLV_PB_BYTES(3, "msp_id", &channel->msp_id),
                             SLV_PB_NUMBER(4, "version", &version)));
        channel->version = (int64_t)version;
    }
    return SLV_OK;
}

slv_status slv_keystore_read_channels(slv_keystore *store, const slv_name *key,
                                      slv_key_channels *channels, slv_error *err)
{
    slv_query query = {"SELECT name, list, tag FROM channels WHERE name = ? LIMIT 1",
                       SLV_ROW(SLV_TEXT(key->text)), parse_list, channels};
    return slv_keystore_select(store, CHANNELS, query, err);
}

slv_status slv_keystore_note_channel(slv_keystore *store, const slv_name *key,
                                     slv_key_channel channel, slv_error *err)
{
    SLV_AUTO(slv_key_channels_clear) slv_key_channels known = {0};
    SLV_TRY(slv_keystore_read_channels(store, key, &known, err));
    const slv_key_channel *earlier = slv_key_channels_find(&known, channel.genesis);
    if (!earlier && known.count >= SLV_KEY_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("create a key under a new name"),
                        "key '%s' is enrolled on %d channels, which is the limit", key->text,
                        SLV_KEY_CHANNELS_MAX);
    }
    if (earlier && !channel.name.len) {
        channel.name = earlier->name;
    }
    if (earlier && earlier->version > channel.version) {
        channel.version = earlier->version;
        channel.msp_id = earlier->msp_id;
    }
    SLV_AUTO(slv_writer_clear) slv_writer list = {0};
    write_channel(&list, &channel);
    for (size_t i = 0; i < known.count; i++) {
        if (&known.at[i] != earlier) {
            write_channel(&list, &known.at[i]);
        }
    }
    SLV_TRY(slv_writer_check(&list, err));
    return slv_keystore_put(store, CHANNELS, "INSERT OR REPLACE INTO channels VALUES (?, ?, ?)",
                            SLV_ROW(SLV_TEXT(key->text), SLV_BYTES(slv_writer_view(&list))), err);
}
