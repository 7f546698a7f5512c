#include "base/pb.h"

#include <assert.h>

#define FIELD_NUMBER_MAX ((UINT32_C(1) << 29) - 1)

static slv_status read_any_field(slv_reader *in, slv_pb_field *field, slv_error *err)
{
    slv_view start = in->rest;
    uint64_t tag;
    SLV_TRY(slv_read_varint(in, &tag, err));
    if (tag >> 3 == 0 || tag >> 3 > FIELD_NUMBER_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a field number is out of range");
    }
    *field = (slv_pb_field){.number = (uint32_t)(tag >> 3), .wire = (slv_pb_wire)(tag & 7)};
    switch (tag & 7) {
    case SLV_PB_VARINT:
        SLV_TRY(slv_read_varint(in, &field->value, err));
        break;
    case SLV_PB_DELIMITED:
        SLV_TRY(slv_read_delimited(in, &field->bytes, err));
        break;
    case SLV_PB_FIXED64:
    case SLV_PB_FIXED32:
        SLV_TRY(slv_read_view(in, field->wire == SLV_PB_FIXED64 ? 8 : 4, &field->bytes, err));
        break;
    default:
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "field %u has the unknown wire type %u",
                        field->number, (unsigned)(tag & 7));
    }
    field->raw = slv_view_head(start, start.len - in->rest.len);
    return SLV_OK;
}

/* Most fields are delimited and under 16 KiB. The others go through copies, which lets the compiler
 * keep the caller's reader and field in registers. */
__attribute__((always_inline)) static inline slv_status
read_field(slv_reader *in, slv_pb_field *field, slv_error *err)
{
    slv_reader ahead = *in;
    uint64_t tag;
    slv_view bytes;
    if (slv_try_varint(&ahead, &tag) && (tag & 7) == SLV_PB_DELIMITED && tag >> 3 != 0 &&
        slv_try_delimited(&ahead, &bytes)) {
        *field = (slv_pb_field){(uint32_t)(tag >> 3), SLV_PB_DELIMITED, 0, bytes,
                                slv_view_head(in->rest, in->rest.len - ahead.rest.len)};
        *in = ahead;
        return SLV_OK;
    }
    slv_reader copy = *in;
    slv_pb_field other;
    SLV_TRY(read_any_field(&copy, &other, err));
    *field = other;
    in->rest = slv_view_skip(in->rest, other.raw.len);
    return SLV_OK;
}

slv_status slv_pb_read_field(slv_reader *in, slv_pb_field *field, slv_error *err)
{
    return read_field(in, field, err);
}

bool slv_pb_list_next(slv_pb_list *list, slv_view *item)
{
    slv_pb_field field;
    while (!slv_reader_done(&list->rest) && read_field(&list->rest, &field, NULL) == SLV_OK) {
        if (field.number == list->number) {
            *item = field.bytes;
            return true;
        }
    }
    return false;
}

static void reset(const slv_pb_slot *slot, slv_view message)
{
    if (slot->bytes) {
        *slot->bytes = SLV_EMPTY;
    } else if (slot->value) {
        *slot->value = 0;
    } else {
        *slot->list = (slv_pb_list){.rest = slv_reader_of(message), .number = slot->number};
    }
}

static slv_status fill(const slv_pb_slot *slot, const slv_pb_field *field, bool again,
                       slv_error *err)
{
    if (field->wire != (slot->value ? SLV_PB_VARINT : SLV_PB_DELIMITED)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s has the wrong wire type", slot->name);
    }
    if (slot->list) {
        slot->list->count++;
    } else if (again) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s appears twice", slot->name);
    } else if (slot->value) {
        *slot->value = field->value;
    } else {
        *slot->bytes = field->bytes;
    }
    return SLV_OK;
}

slv_status slv_pb_parse(slv_view message, const char *type, const slv_pb_slot *slots, size_t count,
                        slv_error *err)
{
    assert(count <= 64);
    for (size_t i = 0; i < count; i++) {
        reset(&slots[i], message);
    }
    uint64_t seen = 0;
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        slv_pb_field field;
        SLV_TRY_IN(read_field(&in, &field, err), err, "malformed %s", type);
        for (size_t i = 0; i < count; i++) {
            if (slots[i].number == field.number) {
                SLV_TRY_IN(fill(&slots[i], &field, seen >> i & 1, err), err, "malformed %s", type);
                seen |= UINT64_C(1) << i;
                break;
            }
        }
    }
    return SLV_OK;
}

void slv_pb_write_number(slv_writer *out, uint32_t number, uint64_t value)
{
    if (value) {
        slv_write_varint(out, (uint64_t)number << 3 | SLV_PB_VARINT);
        slv_write_varint(out, value);
    }
}

void slv_pb_write_item(slv_writer *out, uint32_t number, slv_view bytes)
{
    slv_write_varint(out, (uint64_t)number << 3 | SLV_PB_DELIMITED);
    slv_write_delimited(out, bytes);
}

void slv_pb_write_bytes(slv_writer *out, uint32_t number, slv_view bytes)
{
    if (bytes.len) {
        slv_pb_write_item(out, number, bytes);
    }
}

void slv_pb_write_nested(slv_writer *out, uint32_t number, const slv_writer *nested)
{
    out->failed |= nested->failed;
    slv_pb_write_item(out, number, slv_writer_view(nested));
}

void slv_pb_wrap(slv_writer *message, uint32_t number)
{
    slv_writer outer = {0};
    slv_pb_write_nested(&outer, number, message);
    slv_writer_clear(message);
    *message = outer;
}

slv_status slv_pb_replace(slv_view message, uint32_t number, slv_view bytes, slv_writer *out,
                          slv_error *err)
{
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        slv_pb_field field;
        SLV_TRY(slv_pb_read_field(&in, &field, err));
        if (field.number != number) {
            slv_write(out, field.raw);
        }
    }
    slv_pb_write_bytes(out, number, bytes);
    return slv_writer_check(out, err);
}
