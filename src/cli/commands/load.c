/* selvage load */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/progress.h"
#include "base/secret.h"
#include "cli/options/gateway.h"
#include "cli/options/request.h"
#include "cli/options/seal.h"
#include "cli/options/signer.h"
#include "report/load.h"
#include "tools/load/load.h"

#define RATE_MIN        0.001
#define RATE_MAX        1e6
#define DURATION_MAX_MS INT64_C(604800000) /* a week */

enum {
    DURATION_MS = 10000,
    PAYLOAD_BYTES = 256,
    IN_FLIGHT = 2000,
    IN_FLIGHT_MAX = 100000,
    SIGN_DELAY_MAX_US = 100000,
};

static slv_status read_rates(const char *list, slv_workload *work, slv_error *err)
{
    for (const char *at = list; at;) {
        char *end;
        double rate = strtod(at, &end);
        if (!(rate >= RATE_MIN && rate <= RATE_MAX) || (*end && *end != ',')) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("such as 20, or 0.5,10,40 for three steps"),
                            "'%.40s' is not a rate from %g to %.0f", at, RATE_MIN, RATE_MAX);
        }
        SLV_TRY(slv_workload_add_step(work, rate, err));
        at = *end ? end + 1 : NULL;
    }
    return SLV_OK;
}

static slv_status read_schedule(const slv_args *args, slv_workload *work, slv_error *err)
{
    int64_t duration_ms = DURATION_MS;
    SLV_TRY(slv_args_duration(args, "duration", &duration_ms, err));
    if (duration_ms < 1 || duration_ms > DURATION_MAX_MS) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--duration must be from 1ms to 7d");
    }
    work->step_ns = duration_ms * 1000000;
    return slv_args_blame("rate", read_rates(slv_args_value(args, "rate"), work, err), err);
}

static slv_status read_payload(const slv_args *args, slv_workload *work, slv_error *err)
{
    static const char *const kinds[] = {[SLV_PAYLOAD_TEXT] = "text",
                                        [SLV_PAYLOAD_BINARY] = "binary",
                                        [SLV_PAYLOAD_UNICODE] = "unicode"};
    const char *kind = SLV_OR(slv_args_value(args, "payload-kind"), "text");
    uint64_t bytes = PAYLOAD_BYTES;
    SLV_TRY(slv_args_u64(args, "payload-bytes", 0, SLV_REQUEST_MAX_BYTES, &bytes, err));
    work->payload_bytes = bytes;
    for (work->payload_kind = 0; work->payload_kind < SLV_COUNT(kinds); work->payload_kind++) {
        if (strcmp(kind, kinds[work->payload_kind]) == 0) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                    "--payload-kind must be text, binary or unicode");
}

/* An option without its slot would measure something other than what was meant. */
static slv_status check_slots(const slv_args *args, const slv_workload *work, slv_error *err)
{
    static const char *const needs[][2] = {{"payload-bytes", SLV_SLOT_PAYLOAD},
                                           {"payload-kind", SLV_SLOT_PAYLOAD},
                                           {"sign", SLV_SLOT_SIGNATURE}};
    for (size_t i = 0; i < SLV_COUNT(needs); i++) {
        if (slv_args_has(args, needs[i][0]) && !slv_workload_has_slot(work, needs[i][1])) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s needs %s in an argument",
                            needs[i][0], needs[i][1]);
        }
    }
    if (!slv_args_has(args, "sign") && (slv_workload_has_slot(work, SLV_SLOT_SIGNATURE) ||
                                        slv_workload_has_slot(work, SLV_SLOT_PUBLIC_KEY))) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        SLV_SLOT_SIGNATURE " and " SLV_SLOT_PUBLIC_KEY " need --sign KEY");
    }
    if (work->key_count != 1 && !slv_workload_has_slot(work, SLV_SLOT_KEY)) {
        return slv_fail(
            err, SLV_E_USAGE,
            SLV_HINT("put it where the chaincode takes a key, or pass --keys 1 to allow conflicts"),
            "no argument has " SLV_SLOT_KEY ", so every transaction would touch the same state");
    }
    return SLV_OK;
}

static slv_status read_workload(const slv_args *args, slv_arena *arena, slv_workload *work,
                                slv_error *err)
{
    uint8_t random[5];
    char text[32]; /* with a word in front, or a spreadsheet might take a key for a number */
    SLV_TRY(slv_random(random, sizeof random, err));
    (void)snprintf(text, sizeof text, "load%.10s", slv_hex(SLV_VIEW_OF(random)).text);
    const char *prefix = SLV_OR(slv_args_value(args, "key-prefix"), text);
    SLV_TRY(slv_arena_copy_text(arena, slv_view_text(prefix), &work->key_prefix, err));
    if (strlen(work->key_prefix) > SLV_LOAD_PREFIX_MAX_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--key-prefix may have %d bytes",
                        SLV_LOAD_PREFIX_MAX_BYTES);
    }
    SLV_TRY(slv_args_u64(args, "keys", 1, SLV_LOAD_TRANSACTIONS_MAX, &work->key_count, err));
    SLV_TRY(slv_args_u64(args, "seed", 0, UINT64_MAX, &work->seed, err));
    SLV_TRY(read_schedule(args, work, err));
    SLV_TRY(read_payload(args, work, err));
    SLV_TRY(slv_args_request(args, arena, &work->call, err));
    return check_slots(args, work, err);
}

static slv_status read_sign_delay(const slv_args *args, slv_load *load, slv_error *err)
{
    const char *text = slv_args_value(args, "sign-delay");
    int64_t delay_us = 0;
    if (text) {
        SLV_TRY(slv_args_blame("sign-delay", slv_duration_parse_us(text, &delay_us, err), err));
    }
    if (delay_us > SIGN_DELAY_MAX_US) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--sign-delay must be at most %dms",
                        SIGN_DELAY_MAX_US / 1000);
    }
    load->sign_delay_ns = delay_us * 1000;
    return SLV_OK;
}

static slv_status read_signing(const slv_args *args, slv_load *load, slv_error *err)
{
    load->sign_key = slv_args_value(args, "sign");
    if (load->sign_key && slv_args_may_seal(args)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "give --seal or --sign, not both");
    }
    if (slv_args_has(args, "sign-delay") && !load->sign_key && !slv_args_may_seal(args)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--sign-delay needs --sign or --seal");
    }
    SLV_TRY(read_sign_delay(args, load, err));
    return slv_args_read_sealer(args, load->sign_key, &load->sealer, err);
}

static slv_status open_clients(const slv_args *args, slv_load *load, slv_error *err)
{
    SLV_TRY(slv_args_open_gateway(args, &load->gateway, err));
    SLV_TRY(
        slv_args_choose_seals(args, load->gateway, load->work->call.chaincode, &load->sealer, err));
    if (slv_sealer_owes_rollups(&load->sealer)) {
        return slv_args_open_gateway(args, &load->rollup_gateway, err);
    }
    if (!load->sign_key && !slv_sealer_uses_signer(&load->sealer)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer token = {.secret = true};
    slv_http_client_config config;
    SLV_TRY(slv_signer_options_config(args, &token, &config, err));
    for (size_t i = 0; i < SLV_LOAD_SENDERS; i++) {
        SLV_TRY(slv_signer_client_new(&config, &load->signers[i], err));
    }
    config.loop = slv_grpc_channel_loop(slv_gateway_grpc(load->gateway));
    return slv_signer_client_new(&config, &load->signers[SLV_LOAD_SENDERS], err);
}

static void show_progress(size_t settled, size_t total)
{
    slv_progress_bar("sending", settled, total);
}

static slv_status open_samples(const slv_args *args, slv_report_file **samples, slv_error *err)
{
    const char *path = slv_args_value(args, "samples");
    SLV_TRY(path ? slv_report_file_open(path, SLV_LOAD_SAMPLES_HEADING, samples, err) : SLV_OK);
    if (path && slv_report_file_is_stdout(*samples)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--samples needs a file of its own");
    }
    return SLV_OK;
}

/* The figures are printed even if the samples or the last roll-ups are lost, as a load cannot be
 * undone. */
static slv_status report(const slv_args *args, slv_load *load, const slv_load_results *results,
                         slv_report_file *samples, slv_error *err)
{
    slv_error lost;
    slv_status saved = samples ? slv_write_load_samples(results, samples, &lost) : SLV_OK;
    slv_status posted = slv_load_finish_rollups(load, &lost);
    saved = SLV_OR(posted, saved);
    SLV_TRY(slv_args_has(args, "json")
                ? slv_print_load_json(results, saved == SLV_OK ? NULL : &lost, err)
                : slv_print_load(results, err));
    return saved == SLV_OK ? slv_load_conclude(results, err)
                           : slv_fail(err, saved, lost.hint, "%s", lost.message);
}

static slv_status run_load(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_report_file_freep) slv_report_file *samples = NULL;
    SLV_AUTO(slv_load_results_clear) slv_load_results results = {0};
    slv_workload work = {0};
    SLV_AUTO(slv_load_clear)
    slv_load load = {&work, .sealer = SLV_SEALER_INIT, .progress = show_progress};
    uint64_t in_flight = IN_FLIGHT;
    SLV_TRY(slv_args_u64(args, "max-in-flight", 1, IN_FLIGHT_MAX, &in_flight, err));
    load.in_flight_max = in_flight;
    SLV_TRY(read_workload(args, &arena, &work, err));
    SLV_TRY(read_signing(args, &load, err));
    SLV_TRY(open_samples(args, &samples, err));
    load.hashes_payloads = samples != NULL;
    SLV_TRY(open_clients(args, &load, err));

    slv_status status = slv_load_run(&load, &results, err);
    slv_progress_end();
    SLV_TRY(status);
    return report(args, &load, &results, samples, err);
}

static const slv_option load_options[] = {
    {.name = "rate",
     .value = "N[,N...]",
     .help = "transactions a second; several make steps",
     .required = true},
    {.name = "duration", .value = "DURATION", .help = "of each step (default: 10s)"},
    {.name = "payload-bytes",
     .value = "N",
     .help = "the size of " SLV_SLOT_PAYLOAD " (default: 256)"},
    {.name = "payload-kind", .value = "KIND", .help = "text (default), binary or unicode"},
    {.name = "key-prefix",
     .value = "TEXT",
     .help = "what each " SLV_SLOT_KEY " starts with (default: random)"},
    {.name = "keys",
     .value = "N",
     .help = "draw from N keys, so that some conflict (default: all new)"},
    {.name = "seed", .value = "N", .help = "of the payloads and of that draw (default: 0)"},
    {.name = "max-in-flight",
     .value = "N",
     .help = "beyond this, count as failed and do not send (default: 2000)"},
    {.name = "samples", .value = "FILE", .help = "write a CSV row for each transaction"},
    {.name = "sign",
     .value = "KEY",
     .help = "have the signer sign each payload, for " SLV_SLOT_SIGNATURE},
    {.name = "sign-delay",
     .value = "DURATION",
     .help = "add this to each call of the signer, such as 135us"},
    {0},
};

const slv_command slv_load_commands[] = {
    {
        .name = "load",
        .summary = "Send transactions on a schedule, and measure throughput and latency",
        .operands = "CHAINCODE FUNCTION [ARG...]",
        .options = {load_options, slv_seal_options, slv_request_options, slv_gateway_options,
                    slv_signer_options, slv_json_option},
        .details =
            "It fills {key}, {number}, {payload}, {signature} and {public_key} in the arguments.\n"
            "What it commits stays on the ledger. Exits with 1 if a transaction failed.",
        .example = "selvage load --profile org1-user1.yaml --rate 20 asset CreateAsset {key} shop "
                   "{payload}",
        .run = run_load,
    },
    {0},
};
