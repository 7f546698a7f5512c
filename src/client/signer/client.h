/* A client of the signer's HTTP API (docs/http-api.md).
 *
 * A refusal comes back with the signer's own cause and hint, and the status that fits it:
 * SLV_E_UNAUTHENTICATED, SLV_E_DENIED, SLV_E_NOT_FOUND, SLV_E_EXISTS and so on. */
#ifndef SLV_CLIENT_SIGNER_CLIENT_H
#define SLV_CLIENT_SIGNER_CLIENT_H

#include "base/json.h"
#include "client/signer/refusal.h"
#include "crypto/keys/key.h"
#include "evidence/formats/envelope_seal.h"
#include "net/http/client.h"

/* For one thread at a time. */
typedef struct slv_signer_client slv_signer_client;

SLV_MUST_CHECK slv_status slv_signer_client_new(const slv_http_client_config *config,
                                                slv_signer_client **client, slv_error *err);
void slv_signer_client_free(slv_signer_client *client);
SLV_DEFINE_AUTO(slv_signer_client, slv_signer_client_free)

/* `role` is the name of one, or NULL. A key of that name, algorithm and role that is
 * already there is kept, so a retry is safe; any other key of that name is SLV_E_EXISTS. */
SLV_MUST_CHECK slv_status slv_signer_client_create_key(slv_signer_client *client, const char *name,
                                                       slv_algorithm algorithm, const char *role,
                                                       slv_error *err);

/* The public half of the key's latest version. The caller frees it. */
SLV_MUST_CHECK slv_status slv_signer_client_public_key(slv_signer_client *client, const char *name,
                                                       slv_key **key, slv_error *err);

/* Signs with a key that has no role, and appends the signature in base64. */
SLV_MUST_CHECK slv_status slv_signer_client_sign(slv_signer_client *client, const char *name,
                                                 slv_view message, slv_writer *signature,
                                                 slv_error *err);

/* `proposal` is an unsigned gateway.ProposedTransaction; the sealed one is appended to `sealed`.
 * `mode` is "inline", "rollup", "auto", or NULL for the key's own setting. SLV_E_VERIFY, with
 * nothing appended, unless the answer is that very proposal with a seal, as slv_seal_match has it.
 */
SLV_MUST_CHECK slv_status slv_signer_client_seal(slv_signer_client *client, const char *name,
                                                 slv_view proposal, const char *mode,
                                                 slv_writer *sealed, slv_error *err);

/* Appends a transaction's or an endorsement's Seal message, with its signature in either mode.
 * `name` may be NULL for the key that is enrolled to the creator or endorser, among those that the
 * token may seal with; SLV_E_NOT_FOUND then means that there is none. SLV_E_VERIFY, with nothing
 * appended, unless the answer is a seal in that mode and for that transient data. */
SLV_MUST_CHECK slv_status slv_signer_client_seal_subject(slv_signer_client *client,
                                                         const char *name,
                                                         const slv_seal_subject *subject,
                                                         const char *mode, slv_writer *seal,
                                                         slv_error *err);

typedef struct slv_drained {
    uint64_t block; /* the last with a roll-up of those keys since the signer started, or 0 */
    uint64_t lost;  /* their seals that can never be proven */
} slv_drained;

/* Has the signer post the roll-ups of one key or, for NULL, of all, and waits for their blocks.
 * SLV_E_TIMEOUT, with the cause, if seals still wait after a minute. */
SLV_MUST_CHECK slv_status slv_signer_client_drain_and_count(slv_signer_client *client,
                                                            const char *name, slv_drained *drained,
                                                            slv_error *err);
/* The same for a caller that goes on after a loss, which is logged as a warning. */
SLV_MUST_CHECK slv_status slv_signer_client_drain(slv_signer_client *client, const char *name,
                                                  uint64_t *block, slv_error *err);

/* Any route. Its path is `prefix`, then `name` unless that is NULL, then `suffix` likewise. */
typedef struct slv_signer_call {
    const char *method;
    const char *prefix;
    const char *name;
    const char *suffix;
    const cJSON *body; /* needed for POST and PUT, where NULL means that memory ran out */
} slv_signer_call;

/* `reply`, unless it is NULL, gets an object that the caller releases. */
SLV_MUST_CHECK slv_status slv_signer_client_call(slv_signer_client *client, slv_signer_call call,
                                                 cJSON **reply, slv_error *err);

/* What the answer to a call for a seal is held against. */
typedef struct slv_asked_seal {
    slv_writer *out; /* NULL for any other call */
    slv_seal_kind kind;
    slv_seal_mode mode; /* 0 if the signer chooses */
    slv_view proposal;
    uint8_t transient[SLV_SHA384_BYTES];
    size_t transient_len;
} slv_asked_seal;

/* A call on the loop that the client's configuration names. Set the first three members, and zero
 * the rest. It serves one call at a time, and must not move until that ends.
 *
 * After a start that gave SLV_OK, `done` is called once: from the loop, or when the client is
 * freed. `failure` is NULL for success, and `reply` lasts until `done` returns. `done` may start
 * another call or free this one, but not the client. */
typedef struct slv_signer_pending {
    slv_signer_client *client;
    void (*done)(const slv_error *failure, const cJSON *reply, void *user);
    void *user;

    slv_http_pending *http; /* NULL unless it is under way */
    slv_refusal refusal; /* for `done`: the code of its failure, if that is the signer's answer */
    slv_asked_seal asked;
} slv_signer_pending;

SLV_MUST_CHECK slv_status slv_signer_client_start(slv_signer_pending *pending, slv_signer_call call,
                                                  slv_error *err);
/* As slv_signer_client_seal. `proposal` and `sealed` must last until the call ends. */
SLV_MUST_CHECK slv_status slv_signer_client_start_seal(slv_signer_pending *pending,
                                                       const char *name, slv_view proposal,
                                                       const char *mode, slv_writer *sealed,
                                                       slv_error *err);
/* As slv_signer_client_seal_subject. Only `seal` must last until the call ends. */
SLV_MUST_CHECK slv_status slv_signer_client_start_seal_subject(slv_signer_pending *pending,
                                                               const char *name,
                                                               const slv_seal_subject *subject,
                                                               const char *mode, slv_writer *seal,
                                                               slv_error *err);
/* Abandons the call if one is under way. `done` does not follow. */
void slv_signer_client_cancel(slv_signer_pending *pending);

/* The latest version within the "data" that describes a key, or NULL. */
const cJSON *slv_signer_latest_version(const cJSON *key);

#endif
