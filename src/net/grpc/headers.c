#include "net/grpc/headers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"
#include "base/text.h"
#include "net/ingress.h"

/* Encoded, these two and the metadata stay under the 64 KiB that nghttp2 sends in one block of
 * headers. */
#define MESSAGE_MAX_BYTES ((size_t)4 << 10)
#define DETAILS_MAX_BYTES ((size_t)16 << 10)

#define TIMEOUT_MAX INT64_C(99999999) /* eight digits, then the unit */

/* Rounds up, as 0 would mean no deadline at all. 0 for malformed text. */
static int64_t read_timeout_ms(slv_view text)
{
    static const struct {
        uint8_t unit;
        int64_t times, over;
    } units[] = {{'H', 3600000, 1}, {'M', 60000, 1}, {'S', 1000, 1},
                 {'m', 1, 1},       {'u', 1, 1000},  {'n', 1, 1000000}};
    uint64_t count = 0;
    if (text.len < 2 || slv_u64_parse(slv_view_head(text, text.len - 1), &count, NULL) != SLV_OK ||
        count > TIMEOUT_MAX) {
        return 0;
    }
    for (size_t i = 0; i < SLV_COUNT(units); i++) {
        if (units[i].unit == text.data[text.len - 1]) {
            int64_t ms = ((int64_t)count * units[i].times + units[i].over - 1) / units[i].over;
            return ms > 0 ? ms : 1;
        }
    }
    return 0;
}

slv_grpc_timeout_string slv_grpc_timeout_text(int64_t timeout_ms)
{
    slv_grpc_timeout_string out;
    bool fits = timeout_ms <= TIMEOUT_MAX;
    int64_t count = fits ? timeout_ms : timeout_ms / 1000 + 1;
    (void)snprintf(out.text, sizeof out.text, "%" PRId64 "%c",
                   count < TIMEOUT_MAX ? count : TIMEOUT_MAX, fits ? 'm' : 'S');
    return out;
}

static void percent_decode(slv_view text, slv_writer *out)
{
    while (text.len > 0) {
        bool escape = text.len >= 3 && text.data[0] == '%' && isxdigit(text.data[1]) &&
                      isxdigit(text.data[2]);
        if (escape &&
            slv_hex_decode(slv_view_head(slv_view_skip(text, 1), 2), out, NULL) == SLV_OK) {
            text = slv_view_skip(text, 3);
        } else {
            slv_write_u8(out, text.data[0]);
            text = slv_view_skip(text, 1);
        }
    }
}

/* HTTP/2 forbids a space at either end of a value. */
static void percent_encode(slv_view text, slv_writer *out)
{
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = text.data[i];
        bool inner_space = byte == ' ' && i > 0 && i + 1 < text.len;
        if (inner_space || (byte > ' ' && byte <= '~' && byte != '%')) {
            slv_write_u8(out, byte);
        } else {
            slv_write_format(out, "%%%02X", byte);
        }
    }
}

static uint64_t number_or(slv_view text, uint64_t max, uint64_t otherwise)
{
    uint64_t value = 0;
    return slv_u64_parse(text, &value, NULL) == SLV_OK && value <= max ? value : otherwise;
}

static slv_writer *emptied(slv_writer *writer)
{
    slv_writer_clear(writer);
    return writer;
}

/* The rest of HTTP's and gRPC's own names describe one connection, and so are nobody's metadata. */
static void add_metadata(slv_grpc_headers *headers, slv_view name, slv_view value)
{
    static const char *const reserved[] = {"te", "host", "content-length", "grpc-encoding",
                                           "grpc-accept-encoding"};
    if (slv_view_starts_with(name, SLV_LITERAL(":"))) {
        return;
    }
    for (size_t i = 0; i < SLV_COUNT(reserved); i++) {
        if (slv_view_is(name, reserved[i])) {
            return;
        }
    }
    headers->metadata_size += name.len + value.len + SLV_GRPC_METADATA_ENTRY_BYTES;
    if (headers->metadata_size <= SLV_GRPC_METADATA_MAX_BYTES) {
        slv_write_grpc_metadata(&headers->metadata, name, value);
    }
}

void slv_grpc_headers_add(slv_grpc_headers *headers, slv_view name, slv_view value)
{
    if (slv_view_is(name, ":path")) {
        slv_write(emptied(&headers->path), value);
    } else if (slv_view_is(name, ":status")) {
        headers->http_status = number_or(value, 999, 0);
    } else if (slv_view_is(name, "content-type")) {
        headers->is_grpc = slv_view_starts_with(value, SLV_LITERAL(SLV_GRPC_CONTENT_TYPE));
    } else if (slv_view_is(name, "grpc-timeout")) {
        headers->timeout_ms = read_timeout_ms(value);
    } else if (slv_view_is(name, "user-agent")) {
        headers->from_node_js = slv_view_contains(value, SLV_LITERAL("grpc-node"));
    } else if (slv_view_is(name, "grpc-status")) {
        headers->has_code = true;
        headers->code = (slv_grpc_code)number_or(value, SLV_GRPC_UNAUTHENTICATED, SLV_GRPC_UNKNOWN);
    } else if (slv_view_is(name, "grpc-message")) {
        percent_decode(value, emptied(&headers->message));
    } else if (!slv_view_is(name, "grpc-status-details-bin")) {
        add_metadata(headers, name, value);
    } else if (slv_base64_decode(value, emptied(&headers->details), NULL) != SLV_OK) {
        slv_writer_clear(&headers->details);
    }
}

void slv_grpc_headers_clear(slv_grpc_headers *headers)
{
    slv_writer_clear(&headers->path);
    slv_writer_clear(&headers->metadata);
    slv_writer_clear(&headers->message);
    slv_writer_clear(&headers->details);
}

/* For an answer from a proxy or a web server, by gRPC's own table, which has no row for 413. */
static slv_grpc_code code_of_http(uint64_t status)
{
    switch (status) {
    case 400:
        return SLV_GRPC_INTERNAL;
    case 401:
        return SLV_GRPC_UNAUTHENTICATED;
    case 403:
        return SLV_GRPC_PERMISSION_DENIED;
    case 404:
        return SLV_GRPC_UNIMPLEMENTED;
    case 413:
        return SLV_GRPC_RESOURCE_EXHAUSTED;
    case 429:
    case 502:
    case 503:
    case 504:
        return SLV_GRPC_UNAVAILABLE;
    default:
        return SLV_GRPC_UNKNOWN;
    }
}

bool slv_grpc_headers_say_unavailable(const slv_grpc_headers *headers)
{
    return (headers->has_code ? headers->code : code_of_http(headers->http_status)) ==
           SLV_GRPC_UNAVAILABLE;
}

slv_grpc_result slv_grpc_headers_result(slv_grpc_headers *headers)
{
    slv_grpc_result result = {.code = headers->code,
                              .details = slv_writer_view(&headers->details),
                              .metadata = slv_writer_view(&headers->metadata)};
    if (!headers->has_code) {
        unsigned status = (unsigned)headers->http_status;
        result = (slv_grpc_result){
            .code = code_of_http(status),
            .local = true,
            .hint = slv_ingress_hint(status, "check that the address is a gRPC service"),
            .http_status = status};
        slv_write_format(emptied(&headers->message),
                         "the server answered HTTP %" PRIu64 " with no gRPC status",
                         headers->http_status);
    }
    result.message = slv_writer_view(&headers->message);
    return result;
}

void slv_grpc_trailers_set(slv_grpc_trailers *trailers, const slv_grpc_result *result)
{
    (void)snprintf(trailers->code, sizeof trailers->code, "%u", (unsigned)result->code);
    percent_encode(slv_view_head(result->message, MESSAGE_MAX_BYTES), &trailers->message);
    slv_write(&trailers->metadata, result->metadata);
    if (result->details.len <= DETAILS_MAX_BYTES) {
        slv_write_base64(&trailers->details, result->details);
    }
}

void slv_grpc_trailers_clear(slv_grpc_trailers *trailers)
{
    slv_writer_clear(&trailers->message);
    slv_writer_clear(&trailers->details);
    slv_writer_clear(&trailers->metadata);
}
