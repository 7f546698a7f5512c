/* The commands that manage a running signer's keys. With --json each prints the "data"
 * of the signer's answer. */
#include <inttypes.h>

#include "cli/commands/signer_ask.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "report/output.h"

#define KEYS_PATH "/v1/transit/keys/"

static const slv_option purpose_options[] = {
    {.name = "role",
     .value = "ROLE",
     .help = "client (default), endorser, issuer, witness or none; final"},
    {.name = "seal-mode", .value = "MODE", .help = "inline (default), rollup or auto"},
    {0},
};

static cJSON *role_json(const slv_args *args)
{
    const char *role = slv_args_value(args, "role");
    return slv_json_text(slv_view_text(role ? role : "client"));
}

static cJSON *mode_json(const char *mode)
{
    return mode ? slv_json_text(slv_view_text(mode)) : cJSON_CreateNull();
}

static void show_key(const cJSON *key)
{
    slv_print_line("key %s: %s, role %s, id %s", slv_shown_text(key, "name"),
                   slv_shown_text(key, "type"), slv_shown_text(key, "role"),
                   slv_shown_text(slv_signer_latest_version(key), "key_id"));
}

static slv_status run_create_key(const slv_args *args, slv_error *err)
{
    slv_algorithm algorithm;
    SLV_TRY(slv_args_algorithm(args, &algorithm, err));
    SLV_AUTO(slv_json_freep)
    cJSON *body =
        slv_json_pack("{s:s, s:o, s:o}", "type", slv_algorithm_name(algorithm), "role",
                      role_json(args), "seal_mode", mode_json(slv_args_value(args, "seal-mode")));
    return slv_signer_ask(
        args, (slv_signer_call){"POST", KEYS_PATH, args->operands[0], .body = body}, show_key, err);
}

static slv_status run_import_key(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_args_read_private_key(args, args->operands[1], &key, err));
    SLV_TRY(slv_key_encode_private_pem(key, &pem, err));
    SLV_AUTO(slv_json_freep)
    cJSON *body =
        slv_json_pack("{s:s, s:o, s:o}", "private_key", slv_writer_text(&pem), "role",
                      role_json(args), "seal_mode", mode_json(slv_args_value(args, "seal-mode")));
    return slv_signer_ask(args,
                          (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/import", body},
                          show_key, err);
}

static void show_rotated(const cJSON *key)
{
    int64_t latest = slv_json_integer_value(slv_json_get(key, "latest_version"));
    int64_t in_use = slv_json_integer_value(slv_json_get(key, "sealing_version"));
    slv_print_line("key %s: version %" PRId64 ", id %s", slv_shown_text(key, "name"), latest,
                   slv_shown_text(slv_signer_latest_version(key), "key_id"));
    if (in_use != latest) {
        slv_print_line("version %" PRId64 " stays in use until this one is enrolled", in_use);
    }
}

static slv_status run_rotate_key(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *body = cJSON_CreateObject();
    return slv_signer_ask(args,
                          (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/rotate", body},
                          show_rotated, err);
}

static void show_mode(const cJSON *key)
{
    slv_print_line("key %s: mode %s", slv_shown_text(key, "name"),
                   slv_shown_text(key, "seal_mode"));
}

static slv_status run_set_mode(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:o}", "seal_mode", mode_json(args->operands[1]));
    return slv_signer_ask(args,
                          (slv_signer_call){"POST", KEYS_PATH, args->operands[0], "/config", body},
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
        slv_print_line("%-32s %-21s %s%s", slv_shown_text(key, "name"), slv_shown_text(key, "type"),
                       slv_shown_text(key, "role"), slv_writer_text(&note));
    }
}

static slv_status run_list_keys(const slv_args *args, slv_error *err)
{
    return slv_signer_ask(args, (slv_signer_call){"GET", .prefix = KEYS_PATH}, show_keys, err);
}

const slv_command slv_signer_admin_commands[] = {
    {
        .name = "signer create-key",
        .summary = "Make a key inside the signer",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {slv_algorithm_option, purpose_options, slv_signer_options, slv_json_option},
        .details = "A key of that name, algorithm and role that is already there is kept.",
        .example = "selvage signer create-key shop --token-file admin.token",
        .run = run_create_key,
    },
    {
        .name = "signer import-key",
        .summary = "Put the private key from a file into the signer",
        .operands = "NAME FILE",
        .min_operands = 2,
        .max_operands = 2,
        .options = {purpose_options, slv_passphrase_option, slv_signer_options, slv_json_option},
        .example = "selvage signer import-key shop shop.key --token-file admin.token",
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
        .example = "selvage signer rotate-key shop --token-file admin.token",
        .run = run_rotate_key,
    },
    {
        .name = "signer set-mode",
        .summary = "Set how a key seals: inline, rollup or auto",
        .operands = "NAME MODE",
        .min_operands = 2,
        .max_operands = 2,
        .options = {slv_signer_options, slv_json_option},
        .details = "Seals that already wait for a roll-up still get it.",
        .example = "selvage signer set-mode alice auto --token-file admin.token",
        .run = run_set_mode,
    },
    {
        .name = "signer drain",
        .summary = "Post the waiting roll-ups of one key, or of all, now",
        .operands = "[NAME]",
        .max_operands = 1,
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
        .options = {slv_signer_options, slv_json_option},
        .example = "selvage signer list-keys --token-file admin.token",
        .run = run_list_keys,
    },
    {0},
};
