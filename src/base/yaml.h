/* YAML configuration as a tree, with errors that name the line.
 *
 * Files are read as people save them: UTF-8 or UTF-16, with or without a byte-order mark, any line
 * ending, and anchors. A key matches whatever its case, with '-' for '_'. An unknown or repeated
 * key is an error, since a mistyped rule must not pass silently. A key with no value is absent. */
#ifndef SLV_BASE_YAML_H
#define SLV_BASE_YAML_H

#include "base/arena.h"

#define SLV_YAML_MAX_BYTES ((size_t)4 << 20)
#define SLV_YAML_MAX_DEPTH 16
/* These two count an alias as all that it stands for, since that is what a reader goes through. */
#define SLV_YAML_MAX_VALUES     100000
#define SLV_YAML_MAX_TEXT_BYTES ((size_t)16 << 20)

typedef enum slv_yaml_kind {
    SLV_YAML_NULL,
    SLV_YAML_SCALAR,
    SLV_YAML_LIST,
    SLV_YAML_MAP,
} slv_yaml_kind;

/* Both count from 0, and columns in characters. */
typedef struct slv_yaml_mark {
    size_t line;
    size_t column;
} slv_yaml_mark;

typedef struct slv_yaml {
    slv_yaml_kind kind;
    size_t line;            /* from 1 */
    const char *key;        /* in a map, its own key; in a list, the list's */
    const char *text;       /* of a scalar, trimmed */
    struct slv_yaml *first; /* the members of a list or a map */
    struct slv_yaml *next;
    /* Where the value stands, for yaml_edit.h. */
    slv_yaml_mark start, end;
    size_t key_column;
    bool flow; /* a list or a map in brackets */
} slv_yaml;

/* YAML 1.1 has five. */
static inline bool slv_yaml_is_line_break(uint32_t point)
{
    return point == '\r' || point == '\n' || point == 0x85 || point == 0x2028 || point == 0x2029;
}

/* The tree lives in `arena`, and its root is a map. */
SLV_MUST_CHECK slv_status slv_yaml_parse(slv_view text, slv_arena *arena, const slv_yaml **root,
                                         slv_error *err);

/* Checks that `node` is a map with no key outside `allowed`, which ends in NULL, and none twice. */
SLV_MUST_CHECK slv_status slv_yaml_check_keys(const slv_yaml *node, const char *const *allowed,
                                              slv_error *err);
#define SLV_YAML_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The same for the root of a file in which `version` is optional, and 1 if absent. A later version
 * than `newest` is refused first, as slv_format_version_check does. `allowed` has "version". */
SLV_MUST_CHECK slv_status slv_yaml_check_versioned(const slv_yaml *root, const char *name,
                                                   uint64_t newest, const char *const *allowed,
                                                   slv_error *err);

/* NULL when it is absent. */
const slv_yaml *slv_yaml_find(const slv_yaml *map, const char *key);

/* The members of the list under `key`. A lone value reads as a list of one, and its `next` is its
 * neighbour in the map: follow `next` for `count` nodes, not until NULL. */
typedef struct slv_yaml_items {
    const slv_yaml *node;
    size_t count;
} slv_yaml_items;
slv_yaml_items slv_yaml_list(const slv_yaml *map, const char *key);

SLV_MUST_CHECK slv_status slv_yaml_scalar(const slv_yaml *node, const char **text, slv_error *err);
SLV_MUST_CHECK slv_status slv_yaml_require_text(const slv_yaml *map, const char *key,
                                                const char **text, slv_error *err);

/* These leave `*value` as it is when the key is absent. */
SLV_MUST_CHECK slv_status slv_yaml_get_text(const slv_yaml *map, const char *key,
                                            const char **value, slv_error *err);
SLV_MUST_CHECK slv_status slv_yaml_get_u64(const slv_yaml *map, const char *key, uint64_t *value,
                                           slv_error *err);
SLV_MUST_CHECK slv_status slv_yaml_get_bool(const slv_yaml *map, const char *key, bool *value,
                                            slv_error *err);
SLV_MUST_CHECK slv_status slv_yaml_get_duration(const slv_yaml *map, const char *key,
                                                int64_t *value_ms, slv_error *err);

/* As SLV_TRY, and says which line and key the failure is about. */
#define SLV_TRY_AT(call, node, err) SLV_TRY_IN(call, err, "line %zu: %s", (node)->line, (node)->key)

/* Writes `text` as a scalar, quoted where it needs to be. Trimmed UTF-8 reads back the same. */
void slv_yaml_write_scalar(slv_writer *out, slv_view text);
/* The same, always in quotes. That is JSON too. */
void slv_yaml_write_quoted(slv_writer *out, slv_view text);

#endif
