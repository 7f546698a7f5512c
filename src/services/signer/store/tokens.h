/* Bearer tokens. The keystore holds a token's hash, never the token. */
#ifndef SLV_SERVICES_SIGNER_STORE_TOKENS_H
#define SLV_SERVICES_SIGNER_STORE_TOKENS_H

#include "client/signer/name.h"
#include "services/signer/policy/policy.h"
#include "services/signer/store/keystore.h"

/* What a token stands for. Start from {0}. */
typedef struct slv_token_info {
    slv_name name;
    cJSON *policy;
    int64_t created_s;
} slv_token_info;

void slv_token_info_clear(slv_token_info *token_info);

/* Appends a new token with 256 random bits, and marks `token` as secret. */
SLV_MUST_CHECK slv_status slv_token_generate(slv_writer *token, slv_error *err);

/* SLV_E_EXISTS when the name is taken; SLV_E_USAGE for a policy that fails its check. */
SLV_MUST_CHECK slv_status slv_keystore_add_token(slv_keystore *store,
                                                 const slv_token_info *token_info, slv_view token,
                                                 slv_error *err);
/* The same, made now and with slv_policy_admin. */
SLV_MUST_CHECK slv_status slv_keystore_add_admin_token(slv_keystore *store, const char *name,
                                                       slv_view token, slv_error *err);

/* SLV_E_UNAUTHENTICATED for a token that is not there. */
SLV_MUST_CHECK slv_status slv_keystore_find_token(slv_keystore *store, slv_view token,
                                                  slv_token_info *token_info, slv_error *err);

typedef slv_status slv_token_info_visitor(void *context, const slv_token_info *token_info,
                                          slv_error *err);
/* In the order of their names. */
SLV_MUST_CHECK slv_status slv_keystore_each_token(slv_keystore *store,
                                                  slv_token_info_visitor *visit, void *context,
                                                  slv_error *err);

/* SLV_E_NOT_FOUND when no token has that name. */
SLV_MUST_CHECK slv_status slv_keystore_remove_token(slv_keystore *store, const slv_name *name,
                                                    slv_error *err);

#endif
