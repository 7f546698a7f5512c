#include "harness/stencil.h"

#include <ctype.h>

#include "base/encoding.h"
#include "base/pb.h"
#include "crypto/encoding/der.h"
#include "harness/cast.h"
#include "harness/fuzz.h"

enum {
    MARK_OPEN = 0xf8,
    MARK_CLOSE = 0xf9,
    MARK_USE = 0xfa,
    MARK_QUOTE = 0xfb,
    MARK_STEP = 0xfc,

    STEPS_MAX = 48,
    DEPTH_MAX = 32,
    SIGNATURES_MAX = 12,
    STEP_MAX_BYTES = 1 << 18,
    WORK_MAX_BYTES = 1 << 22, /* of all groups together */
    MAC_KEY_BYTES = 32,
    FRAME_HEAD_BYTES = 6,
};

/* The writers keep their memory from one input to the next. */
static struct {
    slv_writer out; /* the step so far; an open group is its end */
    slv_writer made;
    slv_writer kept['Z' - 'A' + 1];
    size_t opened[DEPTH_MAX];
    size_t depth;
    size_t signatures;
    size_t work_bytes;
} state;

/* Also takes the separator after it. Too many digits wrap around. */
static uint64_t take_number(slv_view *body)
{
    uint64_t number = 0;
    for (; body->len && isdigit(body->data[0]); *body = slv_view_skip(*body, 1)) {
        number = number * 10 + (uint64_t)(body->data[0] - '0');
    }
    *body = slv_view_skip(*body, 1);
    return number;
}

static void write_hash(slv_writer *out, slv_hash_kind kind, slv_view body)
{
    MUST(slv_hash_once(kind, body, slv_write_space(out, slv_hash_bytes(kind)), ERR));
}

static void write_mac(slv_writer *out, slv_view body)
{
    if (body.len > MAC_KEY_BYTES) {
        MUST(slv_hmac(SLV_SHA384, slv_view_head(body, MAC_KEY_BYTES),
                      slv_view_skip(body, MAC_KEY_BYTES), slv_write_space(out, SLV_SHA384_BYTES),
                      ERR));
    }
}

static void write_frame(slv_writer *out, slv_view body)
{
    size_t len = slv_view_skip(body, FRAME_HEAD_BYTES).len;
    const uint8_t prefix[] = {(uint8_t)(len >> 16), (uint8_t)(len >> 8), (uint8_t)len};
    slv_write(out, SLV_VIEW_OF(prefix));
    slv_write(out, body);
}

static void write_repeated(slv_writer *out, slv_view body)
{
    for (uint64_t left = take_number(&body); left && body.len && out->len < STEP_MAX_BYTES;
         left--) {
        slv_write(out, body);
    }
}

static void write_patched(slv_writer *out, slv_view body)
{
    uint64_t offset = take_number(&body);
    uint64_t len = take_number(&body);
    slv_view patch = slv_view_head(body, len);
    slv_write(out, slv_view_skip(body, len));
    for (size_t i = 0; i < patch.len && out->len; i++) {
        out->data[(offset + i) % out->len] ^= patch.data[i];
    }
}

static void write_signature(slv_writer *out, slv_view body)
{
    uint64_t key = take_number(&body);
    const uint8_t *end = body.len ? memchr(body.data, ':', body.len) : NULL;
    slv_view context = slv_view_head(body, end ? (size_t)(end - body.data) : 0);
    if (context.len <= SLV_CONTEXT_MAX_BYTES && state.signatures++ < SIGNATURES_MAX) {
        slv_write(out, cast_sign(key, slv_view_skip(body, context.len + 1), context));
    }
}

static void write_group(slv_writer *out, uint8_t how, slv_view body)
{
    slv_view rest = body;
    uint64_t number = take_number(&rest);
    switch (how) {
    case 'f':
        slv_pb_write_item(out, (uint32_t)number, rest);
        break;
    case 'n':
        slv_pb_write_number(out, (uint32_t)number, take_number(&rest));
        break;
    case 'l':
        slv_write_delimited(out, body);
        break;
    case 'w':
        slv_write_u32_be(out, (uint32_t)body.len);
        slv_write(out, body);
        break;
    case 'd':
        slv_der_write(out, body.len ? body.data[0] : SLV_DER_END, slv_view_skip(body, 1));
        break;
    case 'h':
        write_frame(out, body);
        break;
    case 'b':
        slv_write_base64(out, body);
        break;
    case 'x':
        slv_write_hex(out, body);
        break;
    case '2':
    case '3':
        write_hash(out, how == '2' ? SLV_SHA256 : SLV_SHA384, body);
        break;
    case 'm':
        write_mac(out, body);
        break;
    case '*':
        write_repeated(out, body);
        break;
    case 'c':
        slv_write(out, slv_view_head(rest, number));
        break;
    case 'p':
        write_patched(out, body);
        break;
    case 'g':
        slv_write(out, SLV_VIEW_OF(cast_trust()->genesis));
        break;
    case 'k':
        slv_write(out, slv_key_public_der(cast_key(number)));
        break;
    case 'i':
        slv_write(out, slv_key_id(cast_key(number)));
        break;
    case 'r':
        slv_write(out, slv_key_public_raw(cast_key(number)));
        break;
    case 'e':
        slv_write(out, cast_expanded_key(number));
        break;
    case 's':
        write_signature(out, body);
        break;
    default:
        slv_write(out, body);
    }
}

static void append(slv_view bytes)
{
    state.work_bytes += bytes.len;
    if (state.out.len + bytes.len <= STEP_MAX_BYTES && state.work_bytes <= WORK_MAX_BYTES) {
        slv_write(&state.out, bytes);
    }
}

static slv_writer *kept_under(uint8_t name)
{
    return name >= 'A' && name <= 'Z' ? &state.kept[name - 'A'] : NULL;
}

static void close_group(uint8_t how)
{
    size_t start = state.opened[--state.depth];
    slv_writer *kept = kept_under(how);
    slv_writer *made = kept ? kept : &state.made;
    slv_writer_truncate(made, 0);
    write_group(made, how, slv_view_skip(slv_writer_view(&state.out), start));
    slv_writer_truncate(&state.out, start);
    append(kept ? SLV_EMPTY : slv_writer_view(made));
}

/* Fills `state.out` with what comes before the next step, whose letter is then the first byte. */
static void fill_step(slv_view *rest)
{
    slv_writer_truncate(&state.out, 0);
    state.depth = 0;
    while (rest->len) {
        size_t plain = 0;
        while (plain < rest->len &&
               (rest->data[plain] < MARK_OPEN || rest->data[plain] > MARK_STEP)) {
            plain++;
        }
        append(slv_view_head(*rest, plain));
        if (plain + 1 >= rest->len) {
            *rest = SLV_EMPTY;
            return;
        }
        uint8_t mark = rest->data[plain];
        uint8_t letter = rest->data[plain + 1];
        *rest = slv_view_skip(*rest, plain + (mark == MARK_OPEN || mark == MARK_STEP ? 1 : 2));
        if (mark == MARK_STEP) {
            return;
        }
        if (mark == MARK_OPEN && state.depth < DEPTH_MAX) {
            state.opened[state.depth++] = state.out.len;
        } else if (mark == MARK_CLOSE && state.depth) {
            close_group(letter);
        } else if (mark == MARK_USE && kept_under(letter)) {
            append(slv_writer_view(kept_under(letter)));
        } else if (mark == MARK_QUOTE) {
            append(SLV_VIEW(&letter, 1));
        }
    }
}

void stencil_fill(slv_view stencil, void (*take)(uint8_t letter, slv_view bytes))
{
    state.signatures = state.work_bytes = 0;
    for (size_t i = 0; i < SLV_COUNT(state.kept); i++) {
        slv_writer_truncate(&state.kept[i], 0);
    }
    fill_step(&stencil); /* what comes before the first step can only KEEP */
    for (size_t steps = 0; stencil.len && steps < STEPS_MAX; steps++) {
        uint8_t letter = stencil.data[0];
        stencil = slv_view_skip(stencil, 1);
        fill_step(&stencil);
        SLV_AUTO(fuzz_copy_clear) fuzz_copy bytes = fuzz_copy_of(slv_writer_view(&state.out));
        take(letter, SLV_VIEW(bytes.data, bytes.len));
    }
}

void stencil_write_quoted(slv_writer *out, slv_view bytes)
{
    for (size_t i = 0; i < bytes.len; i++) {
        if (bytes.data[i] >= MARK_OPEN && bytes.data[i] <= MARK_STEP) {
            slv_write_u8(out, MARK_QUOTE);
        }
        slv_write_u8(out, bytes.data[i]);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a recorded message */
void stencil_write_protobuf(slv_writer *out, slv_view bytes)
{
    slv_pb_field field;
    slv_reader in = slv_reader_of(bytes);
    while (!slv_reader_done(&in) && slv_pb_read_field(&in, &field, NULL) == SLV_OK) {
        if (field.wire == SLV_PB_DELIMITED && field.bytes.len) {
            slv_write_format(out, "%c%u:", MARK_OPEN, field.number);
            stencil_write_protobuf(out, field.bytes);
            slv_write_format(out, "%cf", MARK_CLOSE);
        } else {
            stencil_write_quoted(out, field.raw);
        }
    }
    stencil_write_quoted(out, in.rest);
}
