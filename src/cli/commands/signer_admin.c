/* The commands that manage a running signer's keys and tokens. With --json each prints the "data"
 * of the signer's answer. */
#include <inttypes.h>

#include "cli/args.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "client/signer/client.h"
#include "client/trust_file.h"
#include "report/held_keys.h"
#include "report/output.h"

/* Gives the answer's "data" to `show` or, with --json, prints it. */
static slv_status ask(const slv_args *args, slv_signer_call call, void (*show)(const cJSON *data),
                      slv_error *err)
{
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *client = NULL;
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    SLV_TRY(slv_signer_options_client(args, &client, err));
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));

    cJSON *given = slv_json_get(reply, "data");
    SLV_AUTO(slv_json_freep)
    cJSON *data = given ? slv_json_copy(given) : slv_json_pack("{s:s?}", "name", call.name);
    if (slv_args_has(args, "json")) {
        SLV_AUTO(slv_json_freep) cJSON *result = slv_json_pack("{s:b}", "ok", true);
        cJSON_DeleteItemFromObjectCaseSensitive(data, "ok");
        bool failed = slv_json_merge(result, SLV_TAKE(data)) != 0;
        return slv_print_json(failed ? NULL : SLV_TAKE(result), err);
    }
    show(data);
    return SLV_OK;
}

/* A field that holds a string, or else "-". */
static const char *shown_text(const cJSON *object, const char *field)
{
    const char *text = cJSON_GetStringValue(slv_json_get(object, field));
    return text ? text : "-";
}

#define KEYS_PATH "/v1/transit/keys/"

static const slv_option purpose_options[] = {
    {.name = "role",
     .value = "ROLE",
     .help = "client (default), endorser, issuer, witness or none; final"},
    {.name = "seal-mode", .value = "MODE", .help = "inline (default), rollup or auto"},
    {0},
};

static void show_key(const cJSON *key)
{
    slv_print_line("key %s: %s, role %s, id %s", shown_text(key, "name"), shown_text(key, "type"),
                   shown_text(key, "role"), shown_text(slv_signer_latest_version(key), "key_id"));
}

static slv_status run_create_key(const slv_args *args, slv_error *err)
{
    slv_algorithm algorithm;
    SLV_TRY(slv_args_algorithm(args, &algorithm, err));
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:s, s:s, s:s?}", "type", slv_algorithm_name(algorithm), "role",
                                SLV_OR(slv_args_value(args, "role"), "client"), "seal_mode",
                                slv_args_value(args, "seal-mode"));
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], .body = body},
               show_key, err);
}

static slv_status run_import_key(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_args_read_private_key(args, args->operands[1], &key, err));
    SLV_TRY(slv_key_encode_private_pem(key, &pem, err));
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:s, s:s, s:s?}", "private_key", slv_writer_text(&pem), "role",
                                SLV_OR(slv_args_value(args, "role"), "client"), "seal_mode",
                                slv_args_value(args, "seal-mode"));
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/import", body},
               show_key, err);
}

static void show_rotated(const cJSON *key)
{
    int64_t latest = slv_json_integer_value(slv_json_get(key, "latest_version"));
    int64_t in_use = slv_json_integer_value(slv_json_get(key, "sealing_version"));
    slv_print_line("key %s: version %" PRId64 ", id %s", shown_text(key, "name"), latest,
                   shown_text(slv_signer_latest_version(key), "key_id"));
    if (in_use != latest) {
        slv_print_line("version %" PRId64 " stays in use until this one is enrolled", in_use);
    }
}

static slv_status run_rotate_key(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *body = cJSON_CreateObject();
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/rotate", body},
               show_rotated, err);
}

static void show_mode(const cJSON *key)
{
    slv_print_line("key %s: mode %s", shown_text(key, "name"), shown_text(key, "seal_mode"));
}

static slv_status run_set_mode(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:s}", "seal_mode", args->operands[1]);
    return ask(args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/config", body},
               show_mode, err);
}

static slv_status run_drain(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *client = NULL;
    slv_drained drained = {0};
    SLV_TRY(slv_signer_options_client(args, &client, err));
    SLV_TRY(slv_signer_client_drain_and_count(
        client, args->operand_count ? args->operands[0] : NULL, &drained, err));
    if (slv_args_has(args, "json")) {
        SLV_TRY(slv_print_json(slv_json_pack("{s:b, s:I, s:I}", "ok", !drained.lost, "block",
                                             (int64_t)drained.block, "lost", (int64_t)drained.lost),
                               err));
    } else if (drained.block) {
        slv_print_line("drained; the last roll-up is in block %" PRIu64, drained.block);
    } else if (!drained.lost) {
        slv_print_line("drained; no seal was waiting");
    }
    if (drained.lost) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("the signer's log names their keys"),
                        "seals that were altered in the journal, and stay unproven: %" PRIu64,
                        drained.lost);
    }
    return SLV_OK;
}

static void show_keys(const cJSON *data)
{
    cJSON *keys = slv_json_get(data, "key_info");
    slv_print_line("%-32s %-21s %s", "NAME", "ALGORITHM", "ROLE");
    const cJSON *key;
    cJSON_ArrayForEach (key, keys) {
        const cJSON *stopped = slv_json_get(key, "stopped_versions");
        SLV_AUTO(slv_writer_clear) slv_writer note = {0};
        for (size_t i = 0; i < slv_json_count(stopped); i++) {
            slv_write_format(&note, "%s%" PRId64,
                             i ? ", " : "  stopped and not yet revoked: version ",
                             slv_json_integer_value(slv_json_at(stopped, i)));
        }
        slv_print_line("%-32s %-21s %s%s", shown_text(key, "name"), shown_text(key, "type"),
                       shown_text(key, "role"), slv_writer_text(&note));
    }
}

static slv_status run_list_keys(const slv_args *args, slv_error *err)
{
    const char *path = slv_args_value(args, "trust");
    if (!path) {
        return ask(args, (slv_signer_call){"GET", .prefix = KEYS_PATH}, show_keys, err);
    }
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *client = NULL;
    SLV_TRY(slv_trust_file_read(path, &trust, err));
    SLV_TRY(slv_signer_options_client(args, &client, err));
    return slv_report_held_keys(client, &trust, slv_args_has(args, "json"), err);
}

static const slv_option list_options[] = {
    {.name = "trust", .value = "FILE", .help = "show each key's enrolment on that channel"},
    {0},
};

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
    cJSON *list = cJSON_CreateArray();
    const char *value;
    for (size_t i = 0; (value = slv_args_nth(args, option, i)); i++) {
        list = slv_json_appended(list, slv_json_string(value));
    }
    return list;
}

static void show_new_token(const cJSON *token)
{
    slv_signer_print_token(shown_text(token, "name"), shown_text(token, "token"));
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
    return ask(args, (slv_signer_call){"POST", TOKENS_PATH, args->operands[0], .body = body},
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
        slv_print_line("%-24s %-21s %-24s %s", shown_text(token, "name"),
                       shown_text(token, "creation_time"),
                       join(&operations, slv_json_get(token, "operations")),
                       join(&keys, slv_json_get(token, "keys")));
        show_scope(token);
    }
}

static slv_status run_list_tokens(const slv_args *args, slv_error *err)
{
    return ask(args, (slv_signer_call){"GET", .prefix = TOKENS_PATH}, show_tokens, err);
}

static void show_revoked(const cJSON *token)
{
    slv_print_line("revoked token %s", shown_text(token, "name"));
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
        .options = {slv_algorithm_option, purpose_options, slv_signer_options, slv_json_option},
        .details = "A key of that name, algorithm and role that is already there is kept.",
        .example = "selvage signer create-key shop --token-file admin.token",
        .run = run_create_key,
    },
    {
        .name = "signer import-key",
        .summary = "Put the private key from a file into the signer",
        .operands = "NAME FILE",
        .options = {purpose_options, slv_passphrase_option, slv_signer_options, slv_json_option},
        .example = "selvage signer import-key shop shop.key --token-file admin.token",
        .run = run_import_key,
    },
    {
        .name = "signer rotate-key",
        .summary = "Add a new version to a key",
        .operands = "NAME",
        .options = {slv_signer_options, slv_json_option},
        .details = "Earlier versions are kept. A key with a role goes on with its newest enrolled\n"
                   "version until the new one is enrolled.",
        .example = "selvage signer rotate-key shop --token-file admin.token",
        .run = run_rotate_key,
    },
    {
        .name = "signer set-mode",
        .summary = "Set how a key seals: inline, rollup or auto",
        .operands = "NAME MODE",
        .options = {slv_signer_options, slv_json_option},
        .details = "Seals that already wait for a roll-up still get it.",
        .example = "selvage signer set-mode alice auto --token-file admin.token",
        .run = run_set_mode,
    },
    {
        .name = "signer drain",
        .summary = "Post the waiting roll-ups of one key, or of all, now",
        .operands = "[NAME]",
        .options = {slv_signer_options, slv_json_option},
        .details =
            "It returns once every earlier seal is proven on the ledger, and fails with the\n"
            "cause after a minute. Each replica must be drained by itself.",
        .example = "selvage signer drain alice --token-file admin.token",
        .run = run_drain,
    },
    {
        .name = "signer list-keys",
        .summary = "List the keys that the token may read",
        .options = {list_options, slv_signer_options, slv_json_option},
        .details = "With --trust it also marks the keys that must be enrolled again, since a rule\n"
                   "there needs an enrolment of version 2.",
        .example = "selvage signer list-keys --token-file admin.token",
        .run = run_list_keys,
    },
    {
        .name = "signer create-token",
        .summary = "Make a token for some keys and operations, and print it",
        .operands = "NAME",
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
        .options = {slv_signer_options, slv_json_option},
        .example = "selvage signer revoke-token shop --token-file admin.token",
        .run = run_revoke_token,
    },
    {0},
};
