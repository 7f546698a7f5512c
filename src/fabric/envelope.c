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

static bool starts_known_field(const slv_reader *in)
{
    return slv_view_starts_with(in->rest, SLV_LITERAL("\x0a")) ||
           slv_view_starts_with(in->rest, SLV_LITERAL("\x12"));
}

/* Go writes unknown fields back after the known ones, so Fabric lets them pass there, even in forms
 * that the strict reader refuses. Any member can send those, and must not make an honest ledger
 * look rewritten by that. A moved boundary leaves a known field out of its place. */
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
    do {
        if (starts_known_field(&in)) {
            return fail_encoding("a payload or a signature appears twice", err);
        }
    } while (!slv_reader_done(&in) && slv_pb_read_field(&in, &field, NULL) == SLV_OK);
    return SLV_OK;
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
