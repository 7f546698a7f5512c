/* The commands that manage a running signer's keys and tokens. With --json each prints the "data"
 * of the signer's answer. */
#include "cli/key_options.h"
#include "cli/output.h"
#include "cli/signer_options.h"

#define KEYS_PATH   "/v1/transit/keys/"
#define TOKENS_PATH "/v1/tokens/"

static const slv_option role_option[] = {
    {.name = "role", .value = "ROLE", .help = "client (default), issuer, witness or none; final"},
    {0},
};

static const slv_option policy_options[] = {
    {.name = "key",
     .value = "NAME",
     .help = "a key that it may use; 'app-*' is every name that starts so",
     .repeatable = true},
    {.name = "allow",
     .value = "OPERATION",
     .help = "seal (default), sign, verify, read, create, rotate, import, enrol or admin",
     .repeatable = true},
    {0},
};

static slv_status ask(const slv_args *args, slv_signer_call call, void (*show)(const json_t *data),
                      slv_error *err)
{
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *client = NULL;
    json_auto_t *reply = NULL;
    SLV_TRY(slv_signer_options_client(args, &client, err));
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));

    json_t *given = json_object_get(reply, "data");
    json_auto_t *data = given ? json_incref(given) : json_pack("{s:s?}", "name", call.name);
    if (slv_args_has(args, "json")) {
        return slv_print_json(json_incref(data), err);
    }
    show(data);
    return SLV_OK;
}

static const char *text_of(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text ? text : "-";
}

static json_t *role_json(const slv_args *args)
{
    const char *role = slv_args_value(args, "role");
    return slv_json_text(slv_view_text(role ? role : "client"));
}

static void show_key(const json_t *key)
{
    slv_print_line("key %s: %s, role %s, id %s", text_of(key, "name"), text_of(key, "type"),
                   text_of(key, "role"), text_of(slv_signer_latest_version(key), "key_id"));
}

static slv_status run_create_key(const slv_args *args, slv_error *err)
{
    slv_algorithm algorithm;
    SLV_TRY(slv_args_algorithm(args, &algorithm, err));
    json_auto_t *body =
        json_pack("{s:s, s:o}", "type", slv_algorithm_name(algorithm), "role", role_json(args));
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], .body = body},
               show_key, err);
}

static slv_status run_import_key(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_args_read_private_key(args, args->operands[1], &key, err));
    SLV_TRY(slv_key_encode_private_pem(key, &pem, err));
    json_auto_t *body =
        json_pack("{s:s, s:o}", "private_key", slv_writer_text(&pem), "role", role_json(args));
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/import", body},
               show_key, err);
}

static void show_rotated(const json_t *key)
{
    json_int_t latest = json_integer_value(json_object_get(key, "latest_version"));
    json_int_t in_use = json_integer_value(json_object_get(key, "sealing_version"));
    slv_print_line("key %s: version %" JSON_INTEGER_FORMAT ", id %s", text_of(key, "name"), latest,
                   text_of(slv_signer_latest_version(key), "key_id"));
    if (in_use != latest) {
        slv_print_line("version %" JSON_INTEGER_FORMAT " stays in use until this one is enrolled",
                       in_use);
    }
}

static slv_status run_rotate_key(const slv_args *args, slv_error *err)
{
    json_auto_t *body = json_object();
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/rotate", body},
               show_rotated, err);
}

static void show_keys(const json_t *data)
{
    json_t *keys = json_object_get(data, "key_info");
    slv_print_line("%-32s %-21s %s", "NAME", "ALGORITHM", "ROLE");
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
        const json_t *key = json_object_iter_value(at);
        slv_print_line("%-32s %-21s %s", text_of(key, "name"), text_of(key, "type"),
                       text_of(key, "role"));
    }
}

static slv_status run_list_keys(const slv_args *args, slv_error *err)
{
    return ask(args, (slv_signer_call){"GET", .prefix = KEYS_PATH}, show_keys, err);
}

/* Every value of an option, or else `fallback`. NULL when memory is out. */
static json_t *values_json(const slv_args *args, const char *option, const char *fallback)
{
    if (!slv_args_has(args, option)) {
        return json_pack("[s]", fallback);
    }
    json_auto_t *list = json_array();
    const char *value;
    for (size_t i = 0; (value = slv_args_nth(args, option, i)); i++) {
        if (json_array_append_new(list, slv_json_text(slv_view_text(value))) != 0) {
            return NULL;
        }
    }
    return json_incref(list);
}

static void show_new_token(const json_t *token)
{
    slv_signer_print_token(text_of(token, "name"), text_of(token, "token"));
}

static slv_status run_create_token(const slv_args *args, slv_error *err)
{
    bool admin = slv_view_is(slv_view_text(slv_args_value(args, "allow")), "admin");
    if (!admin && !slv_args_has(args, "key")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("add --key NAME, or --key '*' for all of them"),
                        "say which keys the token may use");
    }
    json_auto_t *body = json_pack("{s:o, s:o}", "operations", values_json(args, "allow", "seal"),
                                  "keys", values_json(args, "key", "*"));
    return ask(args, (slv_signer_call){"POST", TOKENS_PATH, args->operands[0], .body = body},
               show_new_token, err);
}

static const char *join(slv_writer *out, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        slv_write_text(out, i ? "," : "");
        slv_write(out, slv_json_view(json_array_get(list, i)));
    }
    return slv_writer_text(out);
}

static void show_tokens(const json_t *data)
{
    const json_t *tokens = json_object_get(data, "tokens");
    slv_print_line("%-24s %-21s %-24s %s", "NAME", "CREATED", "OPERATIONS", "KEYS");
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i);
        SLV_AUTO(slv_writer_clear) slv_writer operations = {0};
        SLV_AUTO(slv_writer_clear) slv_writer keys = {0};
        slv_print_line("%-24s %-21s %-24s %s", text_of(token, "name"),
                       text_of(token, "creation_time"),
                       join(&operations, json_object_get(token, "operations")),
                       join(&keys, json_object_get(token, "keys")));
    }
}

static slv_status run_list_tokens(const slv_args *args, slv_error *err)
{
    return ask(args, (slv_signer_call){"GET", .prefix = TOKENS_PATH}, show_tokens, err);
}

static void show_revoked(const json_t *token)
{
    slv_print_line("revoked token %s", text_of(token, "name"));
}

static slv_status run_revoke_token(const slv_args *args, slv_error *err)
{
    return ask(args, (slv_signer_call){"DELETE", TOKENS_PATH, .name = args->operands[0]},
               show_revoked, err);
}

const slv_command slv_signer_admin_commands[] = {
    {
        .name = "signer create-key",
        .summary = "Make a key inside the signer",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {slv_algorithm_option, role_option, slv_signer_options, slv_json_option},
        .details = "A key of that name, algorithm and role that is already there is kept.",
        .example = "selvage signer create-key alice --token-file admin.token",
        .run = run_create_key,
    },
    {
        .name = "signer import-key",
        .summary = "Put the private key from a file into the signer",
        .operands = "NAME FILE",
        .min_operands = 2,
        .max_operands = 2,
        .options = {role_option, slv_passphrase_option, slv_signer_options, slv_json_option},
        .example = "selvage signer import-key alice alice.key --token-file admin.token",
        .run = run_import_key,
    },
    {
        .name = "signer rotate-key",
        .summary = "Add a new version to a key",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {slv_signer_options, slv_json_option},
        .details = "Earlier versions are kept. A key with a role goes on with its newest enrolled\n"
                   "version until the new one is enrolled.",
        .example = "selvage signer rotate-key alice --token-file admin.token",
        .run = run_rotate_key,
    },
    {
        .name = "signer list-keys",
        .summary = "List the keys that the token may read",
        .options = {slv_signer_options, slv_json_option},
        .example = "selvage signer list-keys --token-file admin.token",
        .run = run_list_keys,
    },
    {
        .name = "signer create-token",
        .summary = "Make a token for some keys and operations, and print it",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {policy_options, slv_signer_options, slv_json_option},
        .example = "selvage signer create-token shop --key alice --token-file admin.token",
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
