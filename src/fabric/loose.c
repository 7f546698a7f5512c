#include "fabric/loose.h"

enum {
    GROUP_START = 3, /* the wire types that the strict reader refuses */
    GROUP_END = 4,
    FIELD_NUMBER_BITS = 29,
};

static bool read_padded_varint(slv_reader *in, uint64_t *value)
{
    uint8_t byte = 0x80;
    *value = 0;
    for (unsigned shift = 0; shift < 64 && byte >= 0x80; shift += 7) {
        if (slv_read_u8(in, &byte, NULL) != SLV_OK) {
            return false;
        }
        *value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return byte < 0x80;
}

static bool read_value(slv_reader *in, uint64_t wire, slv_pb_field *field, size_t *open_groups)
{
    switch (wire) {
    case SLV_PB_VARINT:
        return read_padded_varint(in, &field->value);
    case SLV_PB_DELIMITED:
        return read_padded_varint(in, &field->value) &&
               slv_read_view(in, field->value, &field->bytes, NULL) == SLV_OK;
    case SLV_PB_FIXED64:
    case SLV_PB_FIXED32:
        return slv_read_view(in, wire == SLV_PB_FIXED64 ? 8 : 4, &field->bytes, NULL) == SLV_OK;
    case GROUP_START:
        ++*open_groups;
        return true;
    case GROUP_END:
        return (*open_groups)-- > 0;
    default:
        return false;
    }
}

bool slv_loose_read_field(slv_reader *in, slv_pb_field *field)
{
    size_t open_groups = 0;
    uint64_t tag;
    *field = (slv_pb_field){0};
    do {
        if (!read_padded_varint(in, &tag) || !read_value(in, tag & 7, field, &open_groups)) {
            return false;
        }
    } while (open_groups);
    /* A group gets no number, so that it is skipped like any unknown field. */
    if ((tag & 7) != GROUP_END && tag >> 3 >> FIELD_NUMBER_BITS == 0) {
        field->number = (uint32_t)(tag >> 3);
        field->wire = (slv_pb_wire)(tag & 7);
    }
    return true;
}

/* The copies of a field. One of another wire type is unknown to Go. */
typedef struct copies {
    slv_pb_field last;
    size_t count;
} copies;

static bool gather(slv_view message, uint32_t number, slv_pb_wire wire, copies *found)
{
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        slv_pb_field field;
        if (!slv_loose_read_field(&in, &field)) {
            return false;
        }
        if (field.number == number && field.wire == wire) {
            *found = (copies){field, found->count + 1};
        }
    }
    return true;
}

/* Of bytes, the last copy holds. */
static bool find_bytes(slv_view message, uint32_t number, slv_view *bytes)
{
    copies found = {0};
    bool whole = gather(message, number, SLV_PB_DELIMITED, &found);
    *bytes = found.last.bytes;
    return whole;
}

/* The copies of a nested message are merged, so this is the last field 1 in any of them. */
static bool find_first_field_in(slv_view message, uint32_t number, slv_view *bytes)
{
    copies found = {0};
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        slv_pb_field field;
        if (!slv_loose_read_field(&in, &field)) {
            return false;
        }
        if (field.number == number && field.wire == SLV_PB_DELIMITED &&
            !gather(field.bytes, 1, SLV_PB_DELIMITED, &found)) {
            return false;
        }
    }
    *bytes = found.last.bytes;
    return true;
}

static bool is_call(slv_view payload)
{
    slv_view channel_header;
    copies type = {0};
    return find_first_field_in(payload, 1, &channel_header) &&
           gather(channel_header, 1, SLV_PB_VARINT, &type) &&
           (uint32_t)type.last.value == SLV_HEADER_TRANSACTION;
}

bool slv_loose_read_effects(slv_view envelope, slv_effects *effects)
{
    slv_view payload;
    slv_view data;
    slv_view action_payload;
    copies actions = {0};
    slv_transaction transaction = {0};
    return find_bytes(envelope, 1, &payload) && is_call(payload) && find_bytes(payload, 2, &data) &&
           gather(data, 1, SLV_PB_DELIMITED, &actions) && actions.count == 1 &&
           find_bytes(actions.last.bytes, 2, &action_payload) &&
           find_first_field_in(action_payload, 2, &transaction.response) &&
           transaction.response.len && slv_effects_parse(&transaction, effects, NULL) == SLV_OK;
}
