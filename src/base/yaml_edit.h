/* Changes a YAML file that people edit too. Its comments, layout, line endings and encoding stay.
 */
#ifndef SLV_BASE_YAML_EDIT_H
#define SLV_BASE_YAML_EDIT_H

#include "base/bytes.h"

/* A new member of a list, in both of YAML's styles. Its lines are not indented. */
typedef struct slv_yaml_addition {
    slv_view block; /* starts with "- ", and ends with a newline */
    slv_view flow;
} slv_yaml_addition;

/* Appends `saved` to `out`, with one more member at the end of the list under the top-level `key`,
 * which may be absent or empty. Parse the result before relying on it: anchors and tags can make it
 * mean something else. */
SLV_MUST_CHECK slv_status slv_yaml_append(slv_view saved, const char *key, slv_yaml_addition member,
                                          slv_writer *out, slv_error *err);

/* The same, with `value` in place of the scalar under the top-level `key`. */
SLV_MUST_CHECK slv_status slv_yaml_replace(slv_view saved, const char *key, const char *value,
                                           slv_writer *out, slv_error *err);

#endif
