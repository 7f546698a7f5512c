#include "tools/sandbox/orderer.h"

#include "base/pb.h"
#include "fabric/origin.h"
#include "fabric/proposal.h"

enum {
    GROUPS = 2, /* the two maps of a ConfigGroup that are used here */
    VALUES = 3,
};

static void write_entry(slv_writer *group, uint32_t map, const char *key, const slv_writer *value)
{
    SLV_AUTO(slv_writer_clear) slv_writer entry = {0};
    slv_pb_write_bytes(&entry, 1, slv_view_text(key));
    slv_pb_write_nested(&entry, 2, value);
    slv_pb_write_nested(group, map, &entry);
}

static void write_value(slv_writer *group, const char *key, const slv_writer *message)
{
    SLV_AUTO(slv_writer_clear) slv_writer value = {0};
    slv_pb_write_nested(&value, 2, message);
    write_entry(group, VALUES, key, &value);
}

static void write_member(slv_writer *section, const char *msp_id, const slv_writer *authority)
{
    SLV_AUTO(slv_writer_clear) slv_writer fabric_msp = {0};
    slv_pb_write_bytes(&fabric_msp, 1, slv_view_text(msp_id));
    slv_pb_write_nested(&fabric_msp, 2, authority);
    SLV_AUTO(slv_writer_clear) slv_writer msp = {0};
    slv_pb_write_nested(&msp, 2, &fabric_msp);
    SLV_AUTO(slv_writer_clear) slv_writer group = {0};
    write_value(&group, "MSP", &msp);
    write_entry(section, GROUPS, msp_id, &group);
}

static void write_config_envelope(slv_writer *out, const slv_channel *channel)
{
    SLV_AUTO(slv_writer_clear) slv_writer application = {0};
    for (size_t i = 0; i < SLV_CHANNEL_MEMBERS; i++) {
        write_member(&application, slv_sandbox_members[i].msp_id, &channel->authorities[i]);
    }
    /* The peer signs the blocks too, so its organisation is also the one that orders. */
    SLV_AUTO(slv_writer_clear) slv_writer orderer = {0};
    write_member(&orderer, slv_sandbox_members->msp_id, channel->authorities);
    SLV_AUTO(slv_writer_clear) slv_writer hashing = {0};
    slv_pb_write_bytes(&hashing, 1, SLV_LITERAL("SHA256"));

    SLV_AUTO(slv_writer_clear) slv_writer root = {0};
    write_entry(&root, GROUPS, "Application", &application);
    write_entry(&root, GROUPS, "Orderer", &orderer);
    write_value(&root, "HashingAlgorithm", &hashing);
    SLV_AUTO(slv_writer_clear) slv_writer config = {0};
    slv_pb_write_nested(&config, 2, &root);
    slv_pb_write_nested(out, 1, &config);
}

static slv_status pack_header(const slv_channel *channel, slv_arena *arena,
                              ProtobufCBinaryData *header, slv_error *err)
{
    slv_origin origin;
    char tx_id[SLV_TX_ID_CHARS + 1];
    SLV_TRY(slv_origin_now(slv_channel_name(channel), SLV_EMPTY, &origin, err));
    SLV_TRY(slv_tx_id_compute(SLV_VIEW_OF(origin.nonce), origin.creator, tx_id, err));
    Fabric__ChannelHeader purpose = FABRIC__CHANNEL_HEADER__INIT;
    purpose.type = FABRIC__HEADER_TYPE__CONFIG;
    purpose.tx_id = slv_proto_text(tx_id);
    return slv_origin_pack_header(&origin, purpose, arena, header, err);
}

slv_status slv_configuration_write(const slv_channel *channel, slv_writer *envelope, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    ProtobufCBinaryData header;
    SLV_TRY(pack_header(channel, &arena, &header, err));
    SLV_AUTO(slv_writer_clear) slv_writer data = {0};
    write_config_envelope(&data, channel);
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_pb_write_bytes(&payload, 1, slv_proto_view(header));
    slv_pb_write_nested(&payload, 2, &data);
    slv_pb_write_nested(envelope, 1, &payload);
    return slv_writer_check(envelope, err);
}

slv_status slv_block_signatures_write(slv_writer *out, const slv_identity *orderer,
                                      const slv_block *block, slv_error *err)
{
    slv_view value = SLV_LITERAL("\x0a\x00"); /* OrdererBlockMetadata{LastConfig{index: 0}} */
    slv_pb_write_bytes(out, 1, value);
    if (block->number == 0) {
        return slv_writer_check(out, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    slv_pb_write_bytes(&header, 1, slv_identity_creator(orderer));
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write(&message, value);
    slv_write(&message, slv_writer_view(&header));
    slv_block_write_header_der(&message, block);
    SLV_TRY(slv_writer_check(&message, err));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_identity_sign(orderer, slv_writer_view(&message), &signature, err));

    SLV_AUTO(slv_writer_clear) slv_writer item = {0};
    slv_pb_write_nested(&item, 1, &header);
    slv_pb_write_nested(&item, 2, &signature);
    slv_pb_write_nested(out, 2, &item);
    return slv_writer_check(out, err);
}
