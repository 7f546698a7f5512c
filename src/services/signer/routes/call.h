/* One request on its way through a route, and how a route reads it and refuses it. */
#ifndef SLV_SERVICES_SIGNER_ROUTES_CALL_H
#define SLV_SERVICES_SIGNER_ROUTES_CALL_H

#include "client/signer/refusal.h"
#include "services/signer/signer.h"
#include "services/signer/store/tokens.h"

#define SLV_JSON_VALUES_MAX 100000 /* in a body */

typedef struct slv_call slv_call;

/* For a route that must wait: once it has returned, `begin` gets the call's `wait`, and when that
 * is over, `finish` goes on as a route would. No thread is held meanwhile. */
typedef struct slv_continuation {
    void (*begin)(slv_rollup_service *rollups, slv_rollups_wait *wait);
    slv_status (*finish)(slv_call *call, slv_error *err);
} slv_continuation;

struct slv_call {
    const slv_signer *signer;
    const slv_http_request *request;
    int64_t now_s;
    slv_token_info token_info;
    slv_name name;      /* from the path */
    slv_view qualifier; /* the path's second variable, unchecked; mostly empty */
    cJSON *body;        /* an object */
    cJSON *reply;       /* left NULL for 204 */
    /* Set with a failure that is the caller's. One without it is the signer's own, and a 5xx. */
    slv_refusal refusal;
    slv_continuation continuation;
    slv_rollups_wait wait;
    slv_seal_kind seal_kind; /* for the continuation of a seal */
};

void slv_call_clear(slv_call *call);

/* Passes `status` through. A failure becomes `refusal`, unless memory or a library is at fault. */
SLV_MUST_CHECK slv_status slv_blame(slv_call *call, slv_refusal refusal, slv_status status);
/* Only the status that `refusal` stands for becomes it: for calls that can also fail on the disk.
 */
SLV_MUST_CHECK slv_status slv_blame_if(slv_call *call, slv_refusal refusal, slv_status status);

#define slv_refuse(call, why, err, hint, ...)                                                      \
    ((call)->refusal = (why),                                                                      \
     slv_never_ok(slv_fail(err, slv_refusal_describe(why).status, hint, __VA_ARGS__)))

/* No bytes, and the `null` that Vault's own client sends for them, read as {}. */
SLV_MUST_CHECK slv_status slv_call_parse_body(slv_call *call, slv_view text, slv_error *err);

/* Refuses any other field: ignoring one would let a caller believe that it had an effect. */
SLV_MUST_CHECK slv_status slv_call_check_fields(slv_call *call, const char *const *allowed,
                                                slv_error *err);
#define SLV_FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Leaves `text` as it is when the field is absent, null or empty. It ends in a NUL. */
SLV_MUST_CHECK slv_status slv_call_get_text(slv_call *call, const char *field, slv_view *text,
                                            slv_error *err);
SLV_MUST_CHECK slv_status slv_call_require_text(slv_call *call, const char *field, slv_view *text,
                                                slv_error *err);
SLV_MUST_CHECK slv_status slv_call_get_base64(slv_call *call, const char *field, slv_writer *bytes,
                                              slv_error *err);
SLV_MUST_CHECK slv_status slv_call_require_base64(slv_call *call, const char *field,
                                                  slv_writer *bytes, slv_error *err);

/* Both also take their value in quotes, which is all that the `vault` command can send. */
SLV_MUST_CHECK slv_status slv_call_get_flag(slv_call *call, const char *field, bool *flag,
                                            slv_error *err);
SLV_MUST_CHECK slv_status slv_call_get_count(slv_call *call, const char *field, int64_t *count,
                                             slv_error *err);

/* Takes over `reply`, where NULL means that memory ran out. The second wraps it as Vault does. */
SLV_MUST_CHECK slv_status slv_call_reply(slv_call *call, cJSON *reply, slv_error *err);
SLV_MUST_CHECK slv_status slv_call_reply_data(slv_call *call, cJSON *data, slv_error *err);

#endif
