/* JSON on cJSON. Use its own calls for null, booleans, types and empty containers, and these for
 * the rest, as they add two things that it lacks:
 *  - A number is a raw item that holds its digits, since a double would round a 64-bit integer.
 *  - A string holds U+0000 as SLV_JSON_NUL, since cJSON's strings end at a zero byte.
 * Whatever makes a value gives NULL when memory is out, and whatever takes one accepts NULL. */
#ifndef SLV_BASE_JSON_H
#define SLV_BASE_JSON_H

#include <cjson/cJSON.h>
#include <inttypes.h>

#include "base/bytes.h"

#define SLV_JSON_DEPTH_MAX 16
#define SLV_JSON_NUL       "\xc0\x80" /* valid UTF-8 never has these bytes */

static inline void slv_json_freep(cJSON **value)
{
    cJSON_Delete(*value);
}

/* From now on cJSON wipes what it frees, in the whole process. */
void slv_json_wipe_on_free(void);

/* UTF-8 stays as it is. Anything else goes through slv_write_escaped, as JSON cannot hold it. */
cJSON *slv_json_text(slv_view text);
cJSON *slv_json_string(const char *text);
cJSON *slv_json_hex(slv_view bytes);
cJSON *slv_json_base64(slv_view bytes);
cJSON *slv_json_integer(int64_t number);
cJSON *slv_json_real(double number); /* to six digits */
/* {"code", "message", "hint"} */
cJSON *slv_json_error(slv_status status, const slv_error *err);

/* Builds a value as printf does text: slv_json_pack("{s:s, s:[I]}", "name", name, "ids", id).
 *   s  const char *    b  bool      i  int    I  int64_t    f  double    n  null, with no argument
 *   o  cJSON *, taken over even on failure    O  const cJSON *, copied
 * After s, o or O, `?` gives null for NULL, and `*` leaves the member out. */
cJSON *slv_json_pack(const char *format, ...);

/* These take over their last argument, also when they fail. They give 0, or -1 on failure. A member
 * that is set again keeps its place. */
int slv_json_append(cJSON *array, cJSON *value);
int slv_json_set(cJSON *object, const char *name, cJSON *value);
int slv_json_merge(cJSON *object, cJSON *members);
/* Gives `array` with `value` at its end. It takes over both, and gives NULL if either is. */
cJSON *slv_json_appended(cJSON *array, cJSON *value);

#define slv_json_copy(value)       cJSON_Duplicate(value, true)
#define slv_json_get(object, name) cJSON_GetObjectItemCaseSensitive(object, name)

/* An array's first item, or NULL for any other value. */
cJSON *slv_json_first(const cJSON *array);
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define SLV_JSON_EACH(item, array)                                                                 \
    for (cJSON *item = slv_json_first(array); item; item = item->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* An array is a list, so these two walk it: go through a long one with SLV_JSON_EACH. */
size_t slv_json_count(const cJSON *array);
cJSON *slv_json_at(const cJSON *array, size_t index);

bool slv_json_is_integer(const cJSON *value);
int64_t slv_json_integer_value(const cJSON *value); /* 0 for any other value */
/* The bytes of a string value; empty, with `data` NULL, for any other value. */
slv_view slv_json_view(const cJSON *value);
/* Appends them, with a zero byte for each SLV_JSON_NUL. */
void slv_write_json_string(slv_writer *out, const cJSON *value);

/* Reads RFC 8259, and refuses repeated names, U+0000 and integers beyond 64 bits. SLV_E_LIMIT
 * beyond `max_values` or SLV_JSON_DEPTH_MAX, before a value is built. SLV_E_FORMAT reads "line L,
 * column C: cause" and never quotes the text, which may hold a key. */
SLV_MUST_CHECK slv_status slv_json_parse(slv_view text, size_t max_values, cJSON **value,
                                         slv_error *err);
/* The same for what Selvage wrote: takes one value off the front of `text`, and allows U+0000. */
SLV_MUST_CHECK slv_status slv_json_parse_next(slv_view *text, size_t max_values, cJSON **value,
                                              slv_error *err);

/* An indent is two spaces. With neither of the first two, a space follows each comma and colon. */
enum {
    SLV_JSON_COMPACT = 1,
    SLV_JSON_INDENTED = 2,
    SLV_JSON_ASCII = 4, /* the rest of Unicode as \uXXXX */
};

/* Appends `value` as text. NULL makes the writer fail. */
void slv_write_json(slv_writer *out, const cJSON *value, unsigned flags);

#endif
