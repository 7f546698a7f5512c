#include "services/signer/store/tokens.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/secret.h"
#include "crypto/hash.h"
#include "services/signer/store/rows.h"

#define TOKEN_RANDOM_BYTES 32

#define TOKENS        "tokens"
#define SELECT_TOKENS "SELECT hash, name, policy, created_s, tag FROM tokens "
enum {
    HASH,
    NAME,
    POLICY,
    CREATED
};

void slv_token_info_clear(slv_token_info *token_info)
{
    cJSON_Delete(SLV_TAKE(token_info->policy));
}

slv_status slv_token_generate(slv_writer *token, slv_error *err)
{
    uint8_t random[TOKEN_RANDOM_BYTES];
    SLV_TRY(slv_random(random, sizeof(random), err));
    token->secret = true;
    slv_write_text(token, SLV_TOKEN_PREFIX);
    slv_write_hex(token, SLV_VIEW_OF(random));
    slv_wipe(random, sizeof(random));
    return slv_writer_check(token, err);
}

/* A plain hash is enough: a token is random, so there is nothing to guess from a list. */
static slv_status hash_token(slv_view token, uint8_t hash[SLV_SHA384_BYTES], slv_error *err)
{
    return slv_hash_once(SLV_SHA384, token, hash, err);
}

slv_status slv_keystore_add_token(slv_keystore *store, const slv_token_info *token_info,
                                  slv_view token, slv_error *err)
{
    SLV_TRY(slv_policy_check(token_info->policy, err));
    SLV_AUTO(slv_writer_clear) slv_writer policy = {0};
    slv_write_json(&policy, token_info->policy, SLV_JSON_COMPACT);
    SLV_TRY(slv_writer_check(&policy, err));
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(hash_token(token, hash, err));

    slv_row row = SLV_ROW(SLV_BYTES(SLV_VIEW_OF(hash)), SLV_TEXT(token_info->name.text),
                          SLV_TEXT(slv_writer_text(&policy)), SLV_NUMBER(token_info->created_s));
    slv_status status =
        slv_keystore_put(store, TOKENS, "INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", row, err);
    if (status == SLV_E_EXISTS) {
        return slv_fail(err, status, SLV_HINT("revoke it first, or choose another name"),
                        "there is already a token named '%s'", token_info->name.text);
    }
    return status;
}

slv_status slv_keystore_add_admin_token(slv_keystore *store, const char *name, slv_view token,
                                        slv_error *err)
{
    SLV_AUTO(slv_token_info_clear)
    slv_token_info token_info = {.policy = slv_policy_admin(), .created_s = slv_clock_unix_s()};
    if (!token_info.policy) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_name_parse(slv_view_text(name), &token_info.name, err));
    return slv_keystore_add_token(store, &token_info, token, err);
}

static slv_status read_token_info(void *context, slv_row row, slv_error *err)
{
    slv_token_info *token_info = context;
    slv_token_info_clear(token_info);
    SLV_TRY(slv_name_parse(row.at[NAME].bytes, &token_info->name, err));
    token_info->created_s = row.at[CREATED].number;
    SLV_TRY_IN(slv_json_parse(slv_view_text(slv_cell_text(row.at[POLICY])), SIZE_MAX,
                              &token_info->policy, err),
               err, "a token's stored policy");
    return token_info->policy ? SLV_OK : slv_fail_memory(err);
}

slv_status slv_keystore_find_token(slv_keystore *store, slv_view token, slv_token_info *token_info,
                                   slv_error *err)
{
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(hash_token(token, hash, err));
    slv_query query = {SELECT_TOKENS "WHERE hash = ?", SLV_ROW(SLV_BYTES(SLV_VIEW_OF(hash))),
                       read_token_info, token_info};
    slv_status status = slv_keystore_find(store, TOKENS, query, err);
    if (status == SLV_E_NOT_FOUND) {
        return slv_fail(err, SLV_E_UNAUTHENTICATED,
                        SLV_HINT("an admin gets a new one from `selvage signer create-token`"),
                        "the token is wrong, or was revoked");
    }
    SLV_TRY(status);
    SLV_TRY_IN(slv_policy_check(token_info->policy, err), err, "token '%s'", token_info->name.text);
    return SLV_OK;
}

typedef struct token_listing {
    slv_token_info_visitor *visit;
    void *context;
} token_listing;

static slv_status visit_token_info(void *context, slv_row row, slv_error *err)
{
    const token_listing *list = context;
    SLV_AUTO(slv_token_info_clear) slv_token_info token_info = {0};
    SLV_TRY(read_token_info(&token_info, row, err));
    return list->visit(list->context, &token_info, err);
}

slv_status slv_keystore_each_token(slv_keystore *store, slv_token_info_visitor *visit,
                                   void *context, slv_error *err)
{
    slv_query query = {SELECT_TOKENS "ORDER BY name", .visit = visit_token_info,
                       .context = &(token_listing){visit, context}};
    return slv_keystore_select(store, TOKENS, query, err);
}

slv_status slv_keystore_remove_token(slv_keystore *store, const slv_name *name, slv_error *err)
{
    uint64_t removed;
    SLV_TRY(slv_database_ask(store->writer, "DELETE FROM tokens WHERE name = ? RETURNING 1",
                             SLV_ROW(SLV_TEXT(name->text)), &removed, err));
    if (!removed) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT("`selvage signer list-tokens` names them"),
                        "there is no token named '%s'", name->text);
    }
    return SLV_OK;
}
