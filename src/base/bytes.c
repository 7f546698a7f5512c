#include "base/bytes.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/secret.h"

enum {
    VARINT_MAX_BYTES = 10, /* ceil(64 / 7) */
    FIRST_CAPACITY = 256,
    FORMAT_GUESS_BYTES = 160,
};

bool slv_view_equal(slv_view a, slv_view b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

bool slv_view_is(slv_view view, const char *text)
{
    return slv_view_equal(view, slv_view_text(text));
}

int slv_view_compare(slv_view a, slv_view b)
{
    size_t common = a.len < b.len ? a.len : b.len;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool slv_view_starts_with(slv_view view, slv_view prefix)
{
    return slv_view_equal(slv_view_head(view, prefix.len), prefix);
}

bool slv_view_contains(slv_view view, slv_view part)
{
    return part.len == 0 ||
           (view.len >= part.len && memmem(view.data, view.len, part.data, part.len));
}

slv_status slv_read_view(slv_reader *in, uint64_t len, slv_view *out, slv_error *err)
{
    if (len > in->rest.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "cut short: %" PRIu64 " bytes are needed and %zu are left", len,
                        in->rest.len);
    }
    *out = slv_view_head(in->rest, (size_t)len);
    in->rest = slv_view_skip(in->rest, (size_t)len);
    return SLV_OK;
}

slv_status slv_read_u8(slv_reader *in, uint8_t *out, slv_error *err)
{
    if (slv_reader_done(in)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "cut short: a byte is missing");
    }
    *out = in->rest.data[0];
    in->rest = slv_view_skip(in->rest, 1);
    return SLV_OK;
}

slv_status slv_read_u32_be(slv_reader *in, uint32_t *out, slv_error *err)
{
    slv_view bytes;
    SLV_TRY(slv_read_view(in, sizeof *out, &bytes, err));
    *out = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        *out = *out << 8 | bytes.data[i];
    }
    return SLV_OK;
}

slv_status slv_read_varint(slv_reader *in, uint64_t *out, slv_error *err)
{
    uint64_t value = 0;
    for (size_t i = 0; i < in->rest.len; i++) {
        uint8_t byte = in->rest.data[i];
        if (i == VARINT_MAX_BYTES - 1 && byte > 1) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a number does not fit in 64 bits");
        }
        value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte & 0x80) {
            continue;
        }
        if (byte == 0 && i > 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a number is not in its shortest form");
        }
        *out = value;
        in->rest = slv_view_skip(in->rest, i + 1);
        return SLV_OK;
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "cut short inside a number");
}

slv_status slv_read_delimited(slv_reader *in, slv_view *out, slv_error *err)
{
    slv_reader ahead = *in;
    uint64_t len;
    SLV_TRY(slv_read_varint(&ahead, &len, err));
    SLV_TRY(slv_read_view(&ahead, len, out, err));
    *in = ahead;
    return SLV_OK;
}

static void release(slv_writer *out)
{
    if (out->locked) {
        slv_secret_free(out->data, out->capacity);
        return;
    }
    if (out->secret && out->data) {
        slv_wipe(out->data, out->capacity);
    }
    free(out->data);
}

void slv_writer_clear(slv_writer *writer)
{
    release(writer);
    *writer = (slv_writer){.secret = writer->secret, .locked = writer->locked};
}

void slv_writer_lock(slv_writer *out)
{
    out->secret = true;
    if (!out->locked) {
        SLV_AUTO(slv_writer_clear) slv_writer before = *out;
        *out = (slv_writer){.secret = true, .locked = true, .failed = before.failed};
        if (before.len) {
            slv_write(out, slv_writer_view(&before));
        }
    }
}

static uint8_t *allocate(const slv_writer *out, size_t capacity)
{
    if (out->locked) {
        return slv_secret_alloc(capacity);
    }
    /* realloc would leave a secret behind in the block that it frees. */
    return out->secret ? malloc(capacity) : realloc(out->data, capacity);
}

static bool grow(slv_writer *out, size_t needed)
{
    size_t capacity = out->capacity ? 2 * out->capacity : FIRST_CAPACITY;
    capacity = capacity < needed ? needed : capacity;
    uint8_t *data = allocate(out, capacity);
    if (!data) {
        return false;
    }
    if ((out->secret || out->locked) && out->data) {
        memcpy(data, out->data, out->len);
        release(out);
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}

uint8_t *slv_write_space(slv_writer *out, size_t len)
{
    /* One byte always stays spare, for the NUL of slv_writer_text. */
    if (out->failed || len >= SIZE_MAX / 2 - out->len ||
        ((!out->data || out->len + len >= out->capacity) && !grow(out, out->len + len + 1))) {
        out->failed = true;
        return NULL;
    }
    uint8_t *space = out->data + out->len;
    out->len += len;
    return space;
}

void slv_write(slv_writer *out, slv_view bytes)
{
    uint8_t *space = slv_write_space(out, bytes.len);
    if (space && bytes.len) {
        memcpy(space, bytes.data, bytes.len);
    }
}

void slv_write_text(slv_writer *out, const char *text)
{
    slv_write(out, slv_view_text(text));
}

void slv_write_format(slv_writer *out, const char *format, ...)
{
    /* Most texts fit into the first guess, and are then formatted only once. */
    size_t start = out->len;
    for (size_t room = FORMAT_GUESS_BYTES;;) {
        uint8_t *space = slv_write_space(out, room);
        if (!space) {
            return;
        }
        va_list args;
        va_start(args, format);
        int len = vsnprintf((char *)space, room + 1, format, args);
        va_end(args);
        out->failed |= len < 0;
        bool fits = len >= 0 && (size_t)len <= room;
        out->len = fits ? start + (size_t)len : start;
        if (fits) {
            return;
        }
        room = (size_t)len;
    }
}

void slv_write_u8(slv_writer *out, uint8_t value)
{
    slv_write(out, SLV_VIEW(&value, 1));
}

void slv_write_u32_be(slv_writer *out, uint32_t value)
{
    const uint8_t bytes[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                             (uint8_t)value};
    slv_write(out, SLV_VIEW_OF(bytes));
}

void slv_write_u64_be(slv_writer *out, uint64_t value)
{
    slv_write_u32_be(out, (uint32_t)(value >> 32));
    slv_write_u32_be(out, (uint32_t)value);
}

void slv_write_varint(slv_writer *out, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    size_t len = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[len++] = (uint8_t)(value | 0x80);
    }
    bytes[len++] = (uint8_t)value;
    slv_write(out, SLV_VIEW(bytes, len));
}

void slv_write_delimited(slv_writer *out, slv_view bytes)
{
    slv_write_varint(out, bytes.len);
    slv_write(out, bytes);
}

void slv_writer_truncate(slv_writer *out, size_t len)
{
    if (len < out->len) {
        out->len = len;
    }
}

slv_status slv_writer_check(const slv_writer *out, slv_error *err)
{
    return out->failed ? slv_fail_memory(err) : SLV_OK;
}

const char *slv_writer_text(slv_writer *out)
{
    if (out->failed || !out->data) {
        return "";
    }
    out->data[out->len] = '\0';
    return (const char *)out->data;
}
