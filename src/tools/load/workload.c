#include "tools/load/workload.h"

#include <inttypes.h>
#include <math.h>

#define NS_PER_S 1e9

slv_status slv_workload_add_step(slv_workload *work, double rate, slv_error *err)
{
    double count = fmax(1, round(rate * (double)work->step_ns / NS_PER_S));
    if (work->step_count == SLV_LOAD_STEPS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "there may be %d steps", SLV_LOAD_STEPS_MAX);
    }
    if (count > (double)(SLV_LOAD_TRANSACTIONS_MAX - work->count)) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("lower the rate or the duration"),
                        "a load may have %d transactions", SLV_LOAD_TRANSACTIONS_MAX);
    }
    work->steps[work->step_count] = (slv_load_step){rate, work->step_ns * (int64_t)work->step_count,
                                                    work->count, (size_t)count};
    work->step_count++;
    work->count += (size_t)count;
    return SLV_OK;
}

const slv_load_step *slv_workload_step_of(const slv_workload *work, size_t number)
{
    const slv_load_step *step = work->steps;
    while (number >= step->first + step->count) {
        step++;
    }
    return step;
}

int64_t slv_workload_due_ns(const slv_workload *work, size_t number)
{
    const slv_load_step *step = slv_workload_step_of(work, number);
    return step->start_ns + (int64_t)((double)(number - step->first) / step->rate * NS_PER_S);
}

bool slv_workload_has_slot(const slv_workload *work, const char *slot)
{
    bool found = false;
    for (size_t i = 0; i < work->call.arg_count; i++) {
        found |= slv_view_contains(work->call.args[i], slv_view_text(slot));
    }
    for (size_t i = 0; i < work->call.transient_count; i++) {
        found |= slv_view_contains(work->call.transient[i].value, slv_view_text(slot));
    }
    return found;
}

/* SplitMix64. The data need only not compress, and must cost the generator next to nothing. */
static uint64_t draw(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t state_of(const slv_workload *work, size_t number)
{
    uint64_t state = work->seed;
    state = draw(&state) ^ number;
    return draw(&state);
}

void slv_workload_write_key(slv_writer *out, const slv_workload *work, size_t number)
{
    uint64_t which = work->key_count ? state_of(work, number) % work->key_count : number;
    slv_write_format(out, "%s-%07" PRIu64, work->key_prefix, which);
}

/* Each turns random bytes into its own kind, in place. */
static void make_text(uint8_t *bytes, size_t len)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    for (size_t i = 0; i < len; i++) {
        bytes[i] = (uint8_t)alphabet[bytes[i] * (sizeof alphabet - 1) >> 8];
    }
}

/* A Cyrillic letter, a CJK ideograph and an emoji in turn: their leading bytes, and 0 for any
 * continuation byte. Text fills what is left. */
static void make_unicode(uint8_t *bytes, size_t len)
{
    static const uint8_t pattern[] = {0xd1, 0, 0xe5, 0, 0, 0xf0, 0x9f, 0x98, 0};
    size_t whole = len - len % sizeof pattern;
    for (size_t i = 0; i < whole; i++) {
        uint8_t fixed = pattern[i % sizeof pattern];
        bytes[i] = fixed ? fixed : (uint8_t)(0x80 | (bytes[i] & 0x3f));
    }
    make_text(bytes + whole, len - whole);
}

void slv_workload_write_payload(slv_writer *out, const slv_workload *work, size_t number)
{
    size_t start = out->len;
    size_t len = work->payload_bytes;
    uint64_t state = state_of(work, number);
    uint8_t *bytes = slv_write_space(out, len + sizeof state);
    if (!bytes) {
        return;
    }
    for (size_t at = 0; at < len; at += sizeof state) {
        uint64_t bits = draw(&state);
        memcpy(bytes + at, &bits, sizeof bits);
    }
    slv_writer_truncate(out, start + len);
    if (work->payload_kind == SLV_PAYLOAD_TEXT) {
        make_text(bytes, len);
    } else if (work->payload_kind == SLV_PAYLOAD_UNICODE) {
        make_unicode(bytes, len);
    }
}

static bool take(slv_view *text, const char *slot)
{
    bool found = slv_view_starts_with(*text, slv_view_text(slot));
    *text = slv_view_skip(*text, found ? strlen(slot) : 0);
    return found;
}

/* `rest` starts with a brace. What goes into a slot is not looked at again. */
static void fill_one(slv_writer *out, slv_view *rest, const slv_workload *work,
                     const slv_filling *filling)
{
    if (take(rest, SLV_SLOT_KEY)) {
        slv_workload_write_key(out, work, filling->number);
    } else if (take(rest, SLV_SLOT_NUMBER)) {
        slv_write_format(out, "%zu", filling->number);
    } else if (take(rest, SLV_SLOT_PAYLOAD)) {
        slv_write(out, filling->payload);
    } else if (take(rest, SLV_SLOT_SIGNATURE)) {
        slv_write(out, filling->signature);
    } else if (take(rest, SLV_SLOT_PUBLIC_KEY)) {
        slv_write(out, filling->public_key);
    } else if (take(rest, "{")) {
        slv_write_u8(out, '{');
    }
}

static slv_status fill(slv_view rest, const slv_workload *work, const slv_filling *filling,
                       slv_arena *arena, slv_view *filled, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    while (rest.len) {
        const uint8_t *brace = memchr(rest.data, '{', rest.len);
        slv_view plain = slv_view_head(rest, brace ? (size_t)(brace - rest.data) : rest.len);
        slv_write(&text, plain);
        rest = slv_view_skip(rest, plain.len);
        fill_one(&text, &rest, work, filling);
        SLV_TRY(slv_request_check_size(arena->used + text.len, err));
    }
    SLV_TRY(slv_writer_check(&text, err));
    return slv_arena_copy(arena, slv_writer_view(&text), filled, err);
}

slv_status slv_workload_request(const slv_workload *work, const slv_filling *filling,
                                slv_arena *arena, slv_request *request, slv_error *err)
{
    const slv_request *call = &work->call;
    slv_view *args = SLV_ARENA_NEW(arena, slv_view, call->arg_count);
    slv_request_transient *transient =
        SLV_ARENA_NEW(arena, slv_request_transient, call->transient_count);
    if (!args || !transient) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < call->arg_count; i++) {
        SLV_TRY(fill(call->args[i], work, filling, arena, &args[i], err));
    }
    for (size_t i = 0; i < call->transient_count; i++) {
        transient[i].key = call->transient[i].key;
        SLV_TRY(fill(call->transient[i].value, work, filling, arena, &transient[i].value, err));
    }
    *request = *call;
    request->args = args;
    request->transient = transient;
    return SLV_OK;
}
