/* Bearer tokens. The keystore holds a token's hash, never the token. */
#ifndef SLV_SIGNER_STORED_TOKENS_H
#define SLV_SIGNER_STORED_TOKENS_H

#include "client/signer/name.h"
#include "signer/keystore.h"
#include "signer/policy.h"

/* What a token stands for. Start from {0}. */
typedef struct slv_grant {
    slv_name name;
    cJSON *policy;
    int64_t created_s;
} slv_grant;

void slv_grant_clear(slv_grant *grant);

/* Appends a new token with 256 random bits, and marks `token` as secret. */
SLV_MUST_CHECK slv_status slv_token_generate(slv_writer *token, slv_error *err);

/* SLV_E_EXISTS when the name is taken; SLV_E_USAGE for a policy that fails its check. */
SLV_MUST_CHECK slv_status slv_keystore_add_token(slv_keystore *store, const slv_grant *grant,
                                                 slv_view token, slv_error *err);
/* The same, made now and with slv_policy_admin. */
SLV_MUST_CHECK slv_status slv_keystore_add_admin_token(slv_keystore *store, const char *name,
                                                       slv_view token, slv_error *err);

/* SLV_E_UNAUTHENTICATED for a token that is not there. */
SLV_MUST_CHECK slv_status slv_keystore_find_token(slv_keystore *store, slv_view token,
                                                  slv_grant *grant, slv_error *err);

typedef slv_status slv_grant_visitor(void *context, const slv_grant *grant, slv_error *err);
/* In the order of their names. */
SLV_MUST_CHECK slv_status slv_keystore_each_token(slv_keystore *store, slv_grant_visitor *visit,
                                                  void *context, slv_error *err);

/* SLV_E_NOT_FOUND when no token has that name. */
SLV_MUST_CHECK slv_status slv_keystore_remove_token(slv_keystore *store, const slv_name *name,
                                                    slv_error *err);

#endif
