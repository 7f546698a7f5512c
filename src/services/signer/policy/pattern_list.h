/* The lists that a policy is made of. An entry is a name, or the start of one and then '*'. */
#ifndef SLV_SERVICES_SIGNER_POLICY_PATTERN_LIST_H
#define SLV_SERVICES_SIGNER_POLICY_PATTERN_LIST_H

#include "base/json.h"

typedef slv_status slv_entry_check(slv_view entry, slv_error *err);

/* SLV_E_USAGE unless `member` is a list of 1 to `max` strings that pass `check_entry`. */
SLV_MUST_CHECK slv_status slv_pattern_list_check(const cJSON *policy, const char *member,
                                                 size_t max, slv_entry_check *check_entry,
                                                 slv_error *err);

/* Whether it has exactly this entry. */
bool slv_pattern_list_has(const cJSON *list, const char *text);

/* A '*' never stands for a ':'. That ends a contract's name, so "Read*" would otherwise reach
 * "Reader:Delete". */
bool slv_pattern_list_covers(const cJSON *list, slv_view name);

/* Takes the '*' off the end of a pattern, and says whether there was one. */
bool slv_pattern_strip_wildcard(slv_view *pattern);

#endif
