#include "fabric/envelope.h"

#include "fabric/loose.h"

static slv_status parse_frame(slv_view bytes, slv_envelope *envelope, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "Envelope", err, SLV_PB_BYTES(1, "payload", &envelope->payload),
                        SLV_PB_BYTES(2, "signature", &envelope->signature));
}

slv_status slv_envelope_parse(slv_view bytes, slv_envelope *envelope, slv_error *err)
{
    slv_view header;
    envelope->bytes = bytes;
    SLV_TRY(parse_frame(bytes, envelope, err));
    SLV_TRY(SLV_PB_PARSE(envelope->payload, "Payload", err, SLV_PB_BYTES(1, "header", &header),
                         SLV_PB_BYTES(2, "data", &envelope->data)));
    return slv_header_parse(header, &envelope->header, err);
}

static slv_status fail_encoding(const char *why, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed Envelope: %s", why);
}

/* Go writes unknown fields back after the known ones, so Fabric lets them pass there, even in forms
 * that the strict reader refuses. Any member can send those, and must not make an honest ledger
 * look rewritten by that. But each must be whole, or an envelope could be cut out of one, or the
 * next envelope be hidden behind it. */
static slv_status check_unknown_fields(slv_reader in, slv_error *err)
{
    while (!slv_reader_done(&in)) {
        slv_pb_field field;
        if (!slv_loose_read_field(&in, &field)) {
            return fail_encoding("what follows the signature is not whole fields", err);
        }
        if (field.wire == SLV_PB_DELIMITED && (field.number == 1 || field.number == 2)) {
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
