#include "fabric/envelope.h"

static slv_status parse_frame(slv_view bytes, slv_envelope *envelope, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "Envelope", err, SLV_PB_BYTES(1, "payload", &envelope->payload),
                        SLV_PB_BYTES(2, "signature", &envelope->signature));
}

slv_status slv_envelope_parse(slv_view bytes, slv_envelope *envelope, slv_error *err)
{
    slv_view header;
    SLV_TRY(parse_frame(bytes, envelope, err));
    SLV_TRY(SLV_PB_PARSE(envelope->payload, "Payload", err, SLV_PB_BYTES(1, "header", &header),
                         SLV_PB_BYTES(2, "data", &envelope->data)));
    return slv_header_parse(header, &envelope->header, err);
}

static slv_status fail_encoding(const char *why, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed Envelope: %s", why);
}

enum {
    PAYLOAD_TAG = 1 << 3 | SLV_PB_DELIMITED,
    SIGNATURE_TAG = 2 << 3 | SLV_PB_DELIMITED,
    GROUP_START = 3, /* the wire types that the strict reader refuses */
    GROUP_END = 4,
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

static bool skip_value(slv_reader *in, uint64_t wire, size_t *open_groups)
{
    uint64_t number;
    slv_view skipped;
    switch (wire) {
    case SLV_PB_VARINT:
        return read_padded_varint(in, &number);
    case SLV_PB_DELIMITED:
        return read_padded_varint(in, &number) &&
               slv_read_view(in, number, &skipped, NULL) == SLV_OK;
    case SLV_PB_FIXED64:
    case SLV_PB_FIXED32:
        return slv_read_view(in, wire == SLV_PB_FIXED64 ? 8 : 4, &skipped, NULL) == SLV_OK;
    case GROUP_START:
        ++*open_groups;
        return true;
    case GROUP_END:
        return (*open_groups)-- > 0;
    default:
        return false;
    }
}

/* Go writes unknown fields back after the known ones, so Fabric lets them pass there, even in forms
 * that the strict reader refuses. Any member can send those, and must not make an honest ledger
 * look rewritten by that. But each must be whole, or an envelope could be cut out of one, or the
 * next envelope be hidden behind it. */
static slv_status check_unknown_fields(slv_reader in, slv_error *err)
{
    for (size_t open_groups = 0; open_groups || !slv_reader_done(&in);) {
        uint64_t tag;
        if (!read_padded_varint(&in, &tag) || !skip_value(&in, tag & 7, &open_groups)) {
            return fail_encoding("what follows the signature is not whole fields", err);
        }
        if (!open_groups && (tag == PAYLOAD_TAG || tag == SIGNATURE_TAG)) {
            return fail_encoding("a payload or a signature appears twice", err);
        }
    }
    return SLV_OK;
}

slv_status slv_envelope_check_encoding(slv_view bytes, slv_error *err)
{
    slv_reader in = slv_reader_of(bytes);
    slv_pb_field field;
    for (uint32_t number = 1; number <= 2; number++) {
        field = (slv_pb_field){.number = number};
        if (!slv_reader_done(&in)) {
            SLV_TRY_IN(slv_pb_read_field(&in, &field, err), err, "malformed Envelope");
        }
        if (field.number != number) {
            return fail_encoding("its fields are missing or out of order", err);
        }
        if (field.wire != SLV_PB_DELIMITED || !field.bytes.len) {
            return fail_encoding(number == 1 ? "no payload" : "no signature", err);
        }
    }
    return check_unknown_fields(in, err);
}

slv_view slv_envelope_tx_id(slv_view bytes)
{
    slv_envelope envelope;
    return slv_envelope_parse(bytes, &envelope, NULL) == SLV_OK ? envelope.header.tx_id : SLV_EMPTY;
}

static bool find_first_readable(const slv_block *block, slv_envelope *envelope)
{
    slv_view bytes;
    for (slv_block_list rest = block->envelopes; slv_block_list_next(&rest, &bytes);) {
        if (slv_envelope_parse(bytes, envelope, NULL) == SLV_OK) {
            return true;
        }
    }
    return false;
}

slv_view slv_block_channel(const slv_block *block)
{
    slv_envelope envelope;
    return find_first_readable(block, &envelope) ? envelope.header.channel : SLV_EMPTY;
}

bool slv_block_is_config(const slv_block *block)
{
    slv_envelope envelope;
    return block->envelopes.count == 1 && find_first_readable(block, &envelope) &&
           envelope.header.type == SLV_HEADER_CONFIG;
}
