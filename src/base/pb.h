/* The strict, zero-copy protobuf reader, for bytes that are signed or hashed, and its writer.
 *
 * Protobuf lets a field come twice and has the last one win, or merges them. Two readers can then
 * disagree on what a signed message says, so this one refuses such messages. Unknown fields are
 * skipped, as Fabric skips them. Results borrow from the input. */
#ifndef SLV_BASE_PB_H
#define SLV_BASE_PB_H

#include "base/bytes.h"

typedef enum slv_pb_wire {
    SLV_PB_VARINT = 0,
    SLV_PB_FIXED64 = 1,
    SLV_PB_DELIMITED = 2,
    SLV_PB_FIXED32 = 5,
} slv_pb_wire;

typedef struct slv_pb_field {
    uint32_t number;
    slv_pb_wire wire;
    uint64_t value; /* of a varint */
    slv_view bytes; /* of any other type */
    slv_view raw;   /* the whole field, tag included */
} slv_pb_field;

SLV_MUST_CHECK slv_status slv_pb_read_field(slv_reader *in, slv_pb_field *field, slv_error *err);

/* The values of a repeated bytes or message field, already checked. Copy it to walk it again. */
typedef struct slv_pb_list {
    slv_reader rest;
    uint32_t number;
    size_t count;
} slv_pb_list;

bool slv_pb_list_next(slv_pb_list *list, slv_view *item);

/* Where one field goes: set exactly one destination. An absent field leaves its destination zero,
 * so `data` is NULL for absent bytes and not NULL for empty ones. */
typedef struct slv_pb_slot {
    uint32_t number;
    const char *name;
    slv_view *bytes;
    uint64_t *value;
    slv_pb_list *list;
} slv_pb_slot;

#define SLV_PB_BYTES(n, label, to)                                                                 \
    {                                                                                              \
        .number = (n), .name = (label), .bytes = (to)                                              \
    }
#define SLV_PB_NUMBER(n, label, to)                                                                \
    {                                                                                              \
        .number = (n), .name = (label), .value = (to)                                              \
    }
#define SLV_PB_LIST(n, label, to)                                                                  \
    {                                                                                              \
        .number = (n), .name = (label), .list = (to)                                               \
    }

/* Fills up to 64 slots. `type` names the message in an error. */
SLV_MUST_CHECK slv_status slv_pb_parse(slv_view message, const char *type, const slv_pb_slot *slots,
                                       size_t count, slv_error *err);

/* SLV_PB_PARSE(bytes, "Envelope", err, SLV_PB_BYTES(1, "payload", &payload), ...) */
#define SLV_PB_PARSE(message, type, err, ...)                                                      \
    slv_pb_parse(message, type, (const slv_pb_slot[]){__VA_ARGS__},                                \
                 SLV_COUNT(((const slv_pb_slot[]){__VA_ARGS__})), err)

/* A singular field. As in proto3, nothing is written for zero or for no bytes. */
void slv_pb_write_number(slv_writer *out, uint32_t number, uint64_t value);
void slv_pb_write_bytes(slv_writer *out, uint32_t number, slv_view bytes);
/* One value of a repeated field, written even when it is empty. */
void slv_pb_write_item(slv_writer *out, uint32_t number, slv_view bytes);
/* A nested message. A failure of `nested` becomes a failure of `out`. */
void slv_pb_write_nested(slv_writer *out, uint32_t number, const slv_writer *nested);

/* Makes `message` field `number` of a new message, which takes its place. */
void slv_pb_wrap(slv_writer *message, uint32_t number);

/* Appends `message` with `bytes` in place of any field of that number. The others stay as they are.
 */
SLV_MUST_CHECK slv_status slv_pb_replace(slv_view message, uint32_t number, slv_view bytes,
                                         slv_writer *out, slv_error *err);

#endif
