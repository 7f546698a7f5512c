#include "net/grpc/headers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"
#include "base/text.h"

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
    static const char *const reserved[] = {
        "te", "host", "user-agent", "content-length", "grpc-encoding", "grpc-accept-encoding"};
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

typedef struct http_meaning {
    uint64_t status;
    slv_grpc_code code;
    const char *hint;
} http_meaning;

#define ADMITS_NOT "a proxy in front of the service turns this client away; check its access rules"
#define UNREACHED                                                                                  \
    "a proxy cannot reach the service behind it; check that the service is running, and that the " \
    "proxy speaks gRPC to it, with TLS if the service does"

/* For an answer from a proxy or a web server. The codes are those of gRPC's own table, which has
 * none for 413. */
static http_meaning meaning_of_http(uint64_t status)
{
    static const http_meaning known[] = {
        {400, SLV_GRPC_INTERNAL,
         "a proxy in front of the service may want TLS, or a client certificate; its log says"},
        {401, SLV_GRPC_UNAUTHENTICATED, ADMITS_NOT},
        {403, SLV_GRPC_PERMISSION_DENIED, ADMITS_NOT},
        {404, SLV_GRPC_UNIMPLEMENTED,
         "check that the address is a gRPC service, or that its proxy has a route for this host"},
        {413, SLV_GRPC_RESOURCE_EXHAUSTED,
         "a proxy in front of the service limits the size of a request; raise that limit, which "
         "nginx calls client_max_body_size"},
        {429, SLV_GRPC_UNAVAILABLE,
         "a proxy in front of the service limits the rate of calls; try again, or raise it"},
        {502, SLV_GRPC_UNAVAILABLE, UNREACHED},
        {503, SLV_GRPC_UNAVAILABLE,
         "a proxy has no running service behind it, or is at its limit of calls; its log says"},
        {504, SLV_GRPC_UNAVAILABLE,
         "a proxy gave up waiting for the service; check the service, or raise the proxy's "
         "timeout, which nginx calls grpc_read_timeout"},
    };
    for (size_t i = 0; i < SLV_COUNT(known); i++) {
        if (known[i].status == status) {
            return known[i];
        }
    }
    return (http_meaning){status, SLV_GRPC_UNKNOWN, "check that the address is a gRPC service"};
}

bool slv_grpc_headers_say_unavailable(const slv_grpc_headers *headers)
{
    return (headers->has_code ? headers->code : meaning_of_http(headers->http_status).code) ==
           SLV_GRPC_UNAVAILABLE;
}

slv_grpc_result slv_grpc_headers_result(slv_grpc_headers *headers)
{
    slv_grpc_result result = {.code = headers->code,
                              .details = slv_writer_view(&headers->details),
                              .metadata = slv_writer_view(&headers->metadata)};
    if (!headers->has_code) {
        http_meaning meaning = meaning_of_http(headers->http_status);
        result = (slv_grpc_result){.code = meaning.code, .local = true, .hint = meaning.hint};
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
