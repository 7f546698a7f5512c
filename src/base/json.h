/* Jansson values from views. Each gives a new reference, or NULL when memory is out. */
#ifndef SLV_BASE_JSON_H
#define SLV_BASE_JSON_H

#include <jansson.h>

#include "base/bytes.h"

#define SLV_JSON_DEPTH_MAX 16

/* UTF-8 stays as it is. Anything else goes through slv_write_escaped, as JSON cannot hold it. */
json_t *slv_json_text(slv_view text);
json_t *slv_json_hex(slv_view bytes);
json_t *slv_json_base64(slv_view bytes);
/* {"code", "message", "hint"} */
json_t *slv_json_error(slv_status status, const slv_error *err);

/* Gives `array` with `value` at its end. It takes over both, and gives NULL if either is. */
json_t *slv_json_appended(json_t *array, json_t *value);

/* The bytes of a string value; empty, with `data` NULL, for any other value. */
slv_view slv_json_view(const json_t *value);

/* Appends `value` as text. `flags` are json_dumps's. NULL makes the writer fail. */
void slv_write_json(slv_writer *out, const json_t *value, size_t flags);
/* The same bytes as JSON_COMPACT gives, and much sooner when strings are long. */
void slv_write_json_compact(slv_writer *out, const json_t *value);

/* Jansson spends up to 80 times a small value's text on it, so call this before parsing what others
 * wrote. SLV_E_LIMIT beyond `max_values` or SLV_JSON_DEPTH_MAX. The syntax is not judged. */
SLV_MUST_CHECK slv_status slv_json_check_shape(slv_view text, size_t max_values, slv_error *err);

/* Reads {"name": "value", ...} with distinct names and nothing but printable ASCII without escapes.
 * For any other text it gives NULL, which says nothing about that text: ask json_loadb. */
json_t *slv_json_load_plain(slv_view text);

#endif
