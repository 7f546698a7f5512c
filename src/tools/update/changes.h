/* What an update does to a channel's configuration, by Fabric's own reckoning: an element of the
 * write set changes unless the read set has it with the same version, and a group that changes
 * keeps only the members that the write set lists. See common/configtx/update.go. */
#ifndef SLV_TOOLS_UPDATE_CHANGES_H
#define SLV_TOOLS_UPDATE_CHANGES_H

#include "base/json.h"

#define SLV_UPDATE_MAX_BYTES    ((size_t)16 << 20) /* of its file, and of its description */
#define SLV_UPDATE_MEMBERS_MAX  1024               /* of each kind, in one group */
#define SLV_UPDATE_ELEMENTS_MAX 20000
#define SLV_UPDATE_DEPTH_MAX    8
#define SLV_UPDATE_LINES_MAX    200000

/* `update` is a ConfigUpdate. `current` is the channel's outermost ConfigGroup, or has no `data`.
 * `changes` gets a list of {action, what, path, was, now}, which the caller releases. The last two
 * are lists of the lines that go and that come.
 *
 * SLV_E_FORMAT wherever Fabric might read the update otherwise, and SLV_E_REJECTED if it was not
 * made from `current`. */
SLV_MUST_CHECK slv_status slv_update_describe(slv_view update, slv_view current, cJSON **changes,
                                              slv_error *err);

#endif
