/* Views, readers and writers. Offset arithmetic lives here and nowhere else. */
#ifndef SLV_BASE_BYTES_H
#define SLV_BASE_BYTES_H

#include <string.h>

#include <selvage/bytes.h>

#include "base/error.h"

#define SLV_VIEW(pointer, length) ((slv_view){(const uint8_t *)(pointer), (length)})
#define SLV_VIEW_OF(array)        SLV_VIEW(array, sizeof(array))
#define SLV_LITERAL(text)         SLV_VIEW("" text, sizeof(text) - 1)
#define SLV_EMPTY                 ((slv_view){0})

/* The two arguments of "%.*s". Cut short, so that hostile text cannot crowd out the message. */
#define SLV_SHOW(view)                                                                             \
    (int)((view).len < 200 ? (view).len : 200), (view).data ? (const char *)(view).data : ""

static inline slv_view slv_view_text(const char *text)
{
    return SLV_VIEW(text, text ? strlen(text) : 0);
}

/* These take time that depends on the bytes: not for secrets. */
bool slv_view_equal(slv_view a, slv_view b);
bool slv_view_is(slv_view view, const char *text);
int slv_view_compare(slv_view a, slv_view b);
bool slv_view_starts_with(slv_view view, slv_view prefix);
bool slv_view_contains(slv_view view, slv_view part);
/* The first `len` bytes, and what follows them. Both stop at the end of the view. */
static inline slv_view slv_view_head(slv_view view, size_t len)
{
    return SLV_VIEW(view.data, len < view.len ? len : view.len);
}

static inline slv_view slv_view_skip(slv_view view, size_t len)
{
    size_t skipped = len < view.len ? len : view.len;
    return skipped ? SLV_VIEW(view.data + skipped, view.len - skipped) : view;
}

/* Consumes a view from the front. A failed read is SLV_E_FORMAT and consumes nothing. */
typedef struct slv_reader {
    slv_view rest;
} slv_reader;

static inline slv_reader slv_reader_of(slv_view view)
{
    return (slv_reader){view};
}

static inline bool slv_reader_done(const slv_reader *in)
{
    return in->rest.len == 0;
}

SLV_MUST_CHECK slv_status slv_read_view(slv_reader *in, uint64_t len, slv_view *out,
                                        slv_error *err);
SLV_MUST_CHECK slv_status slv_read_u8(slv_reader *in, uint8_t *out, slv_error *err);
SLV_MUST_CHECK slv_status slv_read_u32_be(slv_reader *in, uint32_t *out, slv_error *err);
/* Protobuf's base-128 integer, in its shortest form only. */
SLV_MUST_CHECK slv_status slv_read_varint(slv_reader *in, uint64_t *out, slv_error *err);
/* A varint length, then that many bytes. */
SLV_MUST_CHECK slv_status slv_read_delimited(slv_reader *in, slv_view *out, slv_error *err);

/* The usual case of those two, inline, for loops that an audit runs a hundred times for each
 * transaction. False consumes nothing, and means only that the full function must decide. */
static inline bool slv_try_varint(slv_reader *in, uint64_t *out)
{
    const uint8_t *at = in->rest.data;
    size_t len = 0;
    if (in->rest.len >= 1 && at[0] < 0x80) {
        *out = at[0];
        len = 1;
    } else if (in->rest.len >= 2 && at[1] < 0x80 && at[1] != 0) {
        *out = (at[0] & 0x7fU) | (uint64_t)at[1] << 7;
        len = 2;
    }
    in->rest = slv_view_skip(in->rest, len);
    return len != 0;
}

static inline bool slv_try_delimited(slv_reader *in, slv_view *out)
{
    slv_reader ahead = *in;
    uint64_t len;
    if (!slv_try_varint(&ahead, &len) || len > ahead.rest.len) {
        return false;
    }
    *out = slv_view_head(ahead.rest, len);
    in->rest = slv_view_skip(ahead.rest, len);
    return true;
}

/* Writes cannot fail one by one: a writer remembers, and slv_writer_check reports it at the end. */
void slv_write(slv_writer *out, slv_view bytes);
/* Makes a writer `locked` and `secret`, whatever it already holds. */
void slv_writer_lock(slv_writer *out);
void slv_write_text(slv_writer *out, const char *text);
void slv_write_format(slv_writer *out, const char *format, ...) SLV_PRINTF(2, 3);
void slv_write_u8(slv_writer *out, uint8_t value);
void slv_write_u32_be(slv_writer *out, uint32_t value);
void slv_write_u64_be(slv_writer *out, uint64_t value);
void slv_write_varint(slv_writer *out, uint64_t value);
void slv_write_delimited(slv_writer *out, slv_view bytes);
/* Appends `len` bytes for the caller to fill, or gives NULL once the writer has failed. */
uint8_t *slv_write_space(slv_writer *out, size_t len);
/* Drops what was written past `len`, and keeps the memory. */
void slv_writer_truncate(slv_writer *out, size_t len);
SLV_MUST_CHECK slv_status slv_writer_check(const slv_writer *out, slv_error *err);

/* Both last until the next write. The text is NUL-terminated, and empty after a failure. */
static inline slv_view slv_writer_view(const slv_writer *out)
{
    return SLV_VIEW(out->data, out->len);
}
const char *slv_writer_text(slv_writer *out);

#endif
