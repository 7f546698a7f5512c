/* The commands that manage a running signer's tokens. */
#include "cli/commands/signer_ask.h"
#include "cli/options/signer.h"
#include "report/output.h"

#define TOKENS_PATH "/v1/tokens/"

static const slv_option policy_options[] = {
    {.name = "key",
     .value = "NAME",
     .help = "a key that it may use; 'app-*' is every name that starts so",
     .repeatable = true},
    {.name = "allow",
     .value = "OPERATION",
     .help = "seal (default), sign, verify, read, create, rotate, import, enrol, issue, checkpoint "
             "or admin",
     .repeatable = true},
    {0},
};

static const slv_option scope_options[] = {
    {.name = "channel", .value = "NAME", .help = "seal only on these channels", .repeatable = true},
    {.name = "chaincode",
     .value = "NAME",
     .help = "seal only for these chaincodes",
     .repeatable = true},
    {.name = "function",
     .value = "NAME",
     .help = "seal only these functions, spelt as the client sends them",
     .repeatable = true},
    {0},
};

/* The policy's list for each of those options. */
static const char *const scope_lists[] = {"channels", "chaincodes", "functions"};

/* Every value of an option, or else `fallback`. NULL when memory is out. */
static cJSON *values_json(const slv_args *args, const char *option, const char *fallback)
{
    if (!slv_args_has(args, option)) {
        return slv_json_pack("[s]", fallback);
    }
    SLV_AUTO(slv_json_freep) cJSON *list = cJSON_CreateArray();
    const char *value;
    for (size_t i = 0; (value = slv_args_nth(args, option, i)); i++) {
        if (slv_json_append(list, slv_json_text(slv_view_text(value))) != 0) {
            return NULL;
        }
    }
    return SLV_TAKE(list);
}

static void show_new_token(const cJSON *token)
{
    slv_signer_print_token(slv_shown_text(token, "name"), slv_shown_text(token, "token"));
}

static bool allows_admin(const slv_args *args)
{
    const char *operation;
    for (size_t i = 0; (operation = slv_args_nth(args, "allow", i)); i++) {
        if (strcmp(operation, "admin") == 0) {
            return true;
        }
    }
    return false;
}

static slv_status run_create_token(const slv_args *args, slv_error *err)
{
    if (!allows_admin(args) && !slv_args_has(args, "key")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("add --key NAME, or --key '*' for all of them"),
                        "say which keys the token may use");
    }
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:o, s:o}", "operations", values_json(args, "allow", "seal"),
                                "keys", values_json(args, "key", "*"));
    for (size_t i = 0; i < SLV_COUNT(scope_lists); i++) {
        const char *option = scope_options[i].name;
        if (slv_args_has(args, option) &&
            slv_json_set(body, scope_lists[i], values_json(args, option, "")) != 0) {
            return slv_fail_memory(err);
        }
    }
    return slv_signer_ask(args,
                          (slv_signer_call){"POST", TOKENS_PATH, args->operands[0], .body = body},
                          show_new_token, err);
}

static const char *join(slv_writer *out, const cJSON *list)
{
    for (size_t i = 0; i < slv_json_count(list); i++) {
        slv_write_text(out, i ? "," : "");
        slv_write(out, slv_json_view(slv_json_at(list, i)));
    }
    return slv_writer_text(out);
}

static void show_scope(const cJSON *token)
{
    for (size_t i = 0; i < SLV_COUNT(scope_lists); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer entries = {0};
        const cJSON *list = slv_json_get(token, scope_lists[i]);
        if (list) {
            slv_print_line("  only %s %s", scope_lists[i], join(&entries, list));
        }
    }
}

static void show_tokens(const cJSON *data)
{
    const cJSON *tokens = slv_json_get(data, "tokens");
    slv_print_line("%-24s %-21s %-24s %s", "NAME", "CREATED", "OPERATIONS", "KEYS");
    SLV_JSON_EACH (token, tokens) {
        SLV_AUTO(slv_writer_clear) slv_writer operations = {0};
        SLV_AUTO(slv_writer_clear) slv_writer keys = {0};
        slv_print_line("%-24s %-21s %-24s %s", slv_shown_text(token, "name"),
                       slv_shown_text(token, "creation_time"),
                       join(&operations, slv_json_get(token, "operations")),
                       join(&keys, slv_json_get(token, "keys")));
        show_scope(token);
    }
}

static slv_status run_list_tokens(const slv_args *args, slv_error *err)
{
    return slv_signer_ask(args, (slv_signer_call){"GET", .prefix = TOKENS_PATH}, show_tokens, err);
}

static void show_revoked(const cJSON *token)
{
    slv_print_line("revoked token %s", slv_shown_text(token, "name"));
}

static slv_status run_revoke_token(const slv_args *args, slv_error *err)
{
    return slv_signer_ask(args, (slv_signer_call){"DELETE", TOKENS_PATH, .name = args->operands[0]},
                          show_revoked, err);
}

const slv_command slv_signer_token_commands[] = {
    {
        .name = "signer create-token",
        .summary = "Make a token for some keys and operations, and print it",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {policy_options, scope_options, slv_signer_options, slv_json_option},
        .example = "selvage signer create-token app --key shop --token-file admin.token",
        .run = run_create_token,
    },
    {
        .name = "signer list-tokens",
        .summary = "List the tokens by name, with what each may do",
        .options = {slv_signer_options, slv_json_option},
        .example = "selvage signer list-tokens --token-file admin.token",
        .run = run_list_tokens,
    },
    {
        .name = "signer revoke-token",
        .summary = "Revoke a token, at once",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {slv_signer_options, slv_json_option},
        .example = "selvage signer revoke-token shop --token-file admin.token",
        .run = run_revoke_token,
    },
    {0},
};
