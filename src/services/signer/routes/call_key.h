/* How a route finds the key that it is to use, and refuses one that may not sign. */
#ifndef SLV_SERVICES_SIGNER_ROUTES_CALL_KEY_H
#define SLV_SERVICES_SIGNER_ROUTES_CALL_KEY_H

#include "services/signer/routes/call.h"
#include "services/signer/sealing/key_standing.h"

slv_key_sources slv_call_sources(const slv_call *call);

/* The key that the path names, which must have this role. `deed` is as in "cannot issue". */
SLV_MUST_CHECK slv_status slv_call_find_key_in_role(slv_call *call, slv_role role, const char *deed,
                                                    slv_key_info *info, slv_error *err);

/* For a route whose path names no key; it gives the call its name. A key on which the token lacks
 * the operation `enrol` looks like one that is not there. */
SLV_MUST_CHECK slv_status slv_call_find_key_by_id(slv_call *call, slv_view key_id,
                                                  slv_key_info *info, int64_t *version,
                                                  slv_error *err);

/* Refuses while the signer holds that view's channel. `view` may be NULL. */
SLV_MUST_CHECK slv_status slv_call_check_hold(slv_call *call, const slv_key_view *view,
                                              slv_error *err);

/* Refuses unless the standing is good. */
SLV_MUST_CHECK slv_status slv_call_check_standing(slv_call *call, const slv_key_info *info,
                                                  const slv_key_standing *standing, slv_error *err);

/* The standing of the version that is to sign a record with this origin. `objection` is NULL, or
 * says why the record is not this key's to sign. */
SLV_MUST_CHECK slv_status slv_call_find_signer(slv_call *call, const slv_key_info *info,
                                               const slv_record_origin *origin,
                                               slv_key_standing *standing, const char **objection,
                                               slv_error *err);

#endif
