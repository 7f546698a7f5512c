#include "fabric/loose.h"

#include "base/text.h"

enum {
    GROUP_START = 3, /* the wire types that the strict reader refuses */
    GROUP_END = 4,
    FIELD_NUMBER_BITS = 29,
    VARINT_MAX_BYTES = 10,
    GROUP_DEPTH_MAX = 10001, /* Go's: it counts down from 10,000, and refuses below 0 */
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

bool slv_loose_read_pair(slv_view message, slv_view *first, slv_view *second)
{
    return find_bytes(message, 1, first) && find_bytes(message, 2, second);
}

static bool next_copy(slv_reader *in, uint32_t number, slv_view *bytes)
{
    for (slv_pb_field field; !slv_reader_done(in) && slv_loose_read_field(in, &field);) {
        if (field.number == number && field.wire == SLV_PB_DELIMITED) {
            *bytes = field.bytes;
            return true;
        }
    }
    return false;
}

/* The copies of a nested message are merged, so this looks in them all. `message` is whole. */
static bool gather_within(slv_view message, uint32_t outer, uint32_t inner, copies *found)
{
    slv_reader in = slv_reader_of(message);
    for (slv_view copy; next_copy(&in, outer, &copy);) {
        if (!gather(copy, inner, SLV_PB_DELIMITED, found)) {
            return false;
        }
    }
    return true;
}

bool slv_loose_read_creator(slv_view signature_header, slv_creator *creator)
{
    slv_view bytes;
    return find_bytes(signature_header, 1, &bytes) &&
           slv_loose_read_pair(bytes, &creator->msp_id, &creator->certificate);
}

static bool read_header(slv_view payload, slv_header *header)
{
    copies channel = {0};
    copies signature = {0};
    copies type = {0};
    if (!gather_within(payload, 1, 1, &channel) || !gather_within(payload, 1, 2, &signature) ||
        !gather(channel.last.bytes, 1, SLV_PB_VARINT, &type)) {
        return false;
    }
    *header = (slv_header){.channel_header = channel.last.bytes,
                           .signature_header = signature.last.bytes,
                           .type = (uint32_t)type.last.value};
    return find_bytes(header->channel_header, 4, &header->channel) &&
           find_bytes(header->channel_header, 5, &header->tx_id) &&
           slv_loose_read_pair(header->signature_header, &header->creator_bytes, &header->nonce) &&
           slv_loose_read_creator(header->signature_header, &header->creator);
}

bool slv_loose_read_envelope(slv_view bytes, slv_envelope *envelope)
{
    return slv_loose_read_pair(bytes, &envelope->payload, &envelope->signature) &&
           find_bytes(envelope->payload, 2, &envelope->data) &&
           read_header(envelope->payload, &envelope->header) &&
           envelope->header.type == SLV_HEADER_TRANSACTION;
}

bool slv_loose_read_transaction(const slv_envelope *envelope, slv_transaction *transaction,
                                slv_loose_endorsements *endorsements)
{
    slv_view payload;
    copies actions = {0};
    copies response = {0};
    copies signed_by = {0};
    *transaction = (slv_transaction){0};
    if (!gather(envelope->data, 1, SLV_PB_DELIMITED, &actions) || actions.count != 1 ||
        !slv_loose_read_pair(actions.last.bytes, &transaction->action_header, &payload) ||
        !find_bytes(payload, 1, &transaction->proposal_bytes) ||
        !gather_within(payload, 2, 1, &response) || !gather_within(payload, 2, 2, &signed_by)) {
        return false;
    }
    transaction->response = response.last.bytes;
    *endorsements = (slv_loose_endorsements){signed_by.count, .actions = slv_reader_of(payload)};
    return true;
}

bool slv_loose_next_endorsement(slv_loose_endorsements *endorsements, slv_view *item)
{
    while (!next_copy(&endorsements->action, 2, item)) {
        slv_view action;
        if (!next_copy(&endorsements->actions, 2, &action)) {
            return false;
        }
        endorsements->action = slv_reader_of(action);
    }
    return true;
}

/* Go refuses one whose tenth byte holds more than bit 63. */
static bool starts_with_varint(slv_reader in)
{
    uint64_t value;
    const slv_view start = in.rest;
    return read_padded_varint(&in, &value) &&
           (start.len - in.rest.len < VARINT_MAX_BYTES || start.data[VARINT_MAX_BYTES - 1] <= 1);
}

/* Go also wants each field's number in range, and each group closed by its own number. */
static bool has_sound_fields(slv_view message)
{
    uint32_t groups[GROUP_DEPTH_MAX];
    size_t depth = 0;
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        uint64_t tag;
        if (!starts_with_varint(in) || !read_padded_varint(&in, &tag)) {
            return false;
        }
        const uint64_t number = tag >> 3;
        const uint64_t wire = tag & 7;
        if (number == 0 || number > INT32_MAX || (depth == 0 && number >> FIELD_NUMBER_BITS)) {
            return false;
        }
        if (wire == GROUP_START) {
            if (depth == GROUP_DEPTH_MAX) {
                return false;
            }
            groups[depth] = (uint32_t)number;
        }
        if (wire == GROUP_END && (depth == 0 || groups[depth - 1] != number)) {
            return false;
        }
        if ((wire == SLV_PB_VARINT || wire == SLV_PB_DELIMITED) && !starts_with_varint(in)) {
            return false;
        }
        if (!read_value(&in, wire, &(slv_pb_field){0}, &depth)) {
            return false;
        }
    }
    return depth == 0;
}

static bool holds_of_each(slv_view message, uint32_t number, bool (*holds)(slv_view))
{
    slv_reader in = slv_reader_of(message);
    for (slv_view copy; next_copy(&in, number, &copy);) {
        if (!holds(copy)) {
            return false;
        }
    }
    return true;
}

bool slv_loose_is_decodable(slv_view bytes, const slv_envelope *envelope)
{
    const slv_view channel_header = envelope->header.channel_header;
    return has_sound_fields(bytes) && has_sound_fields(envelope->payload) &&
           holds_of_each(envelope->payload, 1, has_sound_fields) && /* the Header */
           has_sound_fields(channel_header) &&
           holds_of_each(channel_header, 3, has_sound_fields) && /* the timestamp */
           holds_of_each(channel_header, 4, slv_is_utf8) &&
           holds_of_each(channel_header, 5, slv_is_utf8);
}
