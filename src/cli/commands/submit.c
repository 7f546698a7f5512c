/* selvage submit, query and commit-status. */
#include <inttypes.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/text.h"
#include "cli/args.h"
#include "cli/options/gateway.h"
#include "cli/options/request.h"
#include "cli/options/seal.h"
#include "cli/options/signer.h"
#include "fabric/validation.h"
#include "report/output.h"

/* Adds the chaincode's answer: always in base64, and as text too when it is text. */
static cJSON *with_result(cJSON *report, slv_view result)
{
    cJSON *text = slv_is_utf8(result) ? slv_json_text(result) : cJSON_CreateNull();
    cJSON *both =
        slv_json_pack("{s:o, s:o}", "result", text, "result_base64", slv_json_base64(result));
    if (slv_json_merge(report, both) != 0) {
        cJSON_Delete(report);
        return NULL;
    }
    return report;
}

static cJSON *outcome_json(const slv_outcome *outcome, slv_status status, const slv_error *err)
{
    cJSON *failure = status == SLV_OK ? NULL : slv_json_error(status, err);
    if (outcome->stage != SLV_OUTCOME_IN_BLOCK) {
        return slv_json_pack("{s:b, s:s, s:s, s:o*}", "ok", false, "outcome", "unknown", "tx_id",
                             outcome->tx_id, "error", failure);
    }
    return slv_json_pack("{s:b, s:s, s:s, s:I, s:i, s:s, s:o*}", "ok", status == SLV_OK, "outcome",
                         status == SLV_OK ? "valid" : "invalid", "tx_id", outcome->tx_id, "block",
                         (int64_t)outcome->block, "validation_code", outcome->validation_code,
                         "validation", slv_validation_name(outcome->validation_code), "error",
                         failure);
}

static void print_commit(const slv_outcome *outcome)
{
    slv_print_line("transaction %s is %s (%d) in block %" PRIu64, outcome->tx_id,
                   slv_validation_name(outcome->validation_code), outcome->validation_code,
                   outcome->block);
}

/* Escapes all but the line feeds, so that indented JSON stays readable, and ends the last line. */
static slv_status print_as_text(const char *label, slv_view bytes, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    for (; bytes.len; label = "") {
        const uint8_t *feed = memchr(bytes.data, '\n', bytes.len);
        slv_view line = slv_view_head(bytes, feed ? (size_t)(feed - bytes.data) : bytes.len);
        slv_write_text(&text, label);
        slv_write_escaped(&text, line);
        slv_write_u8(&text, '\n');
        bytes = slv_view_skip(bytes, line.len + 1);
    }
    SLV_TRY(slv_writer_check(&text, err));
    slv_print_raw(slv_writer_view(&text));
    return SLV_OK;
}

static slv_status run_submit(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_gateway_freep) slv_gateway *gateway = NULL;
    SLV_AUTO(slv_sealer_clear) slv_sealer sealer = SLV_SEALER_INIT;
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *signer = NULL;
    slv_request request;
    SLV_TRY(slv_args_read_sealer(args, false, &sealer, err));
    SLV_TRY(slv_args_request(args, &arena, &request, err));
    SLV_TRY(slv_args_open_gateway(args, &gateway, err));
    SLV_TRY(slv_args_choose_seals(args, gateway, request.chaincode, &sealer, err));
    SLV_TRY(slv_sealer_uses_signer(&sealer) ? slv_signer_options_client(args, &signer, err)
                                            : SLV_OK);

    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    slv_status status = slv_sealer_invoke(&sealer, signer, gateway, &request, &outcome, err);
    slv_view result = slv_writer_view(&outcome.result);
    if (slv_args_has(args, "json") && outcome.stage != SLV_OUTCOME_NOT_SENT) {
        SLV_TRY(slv_print_json(with_result(outcome_json(&outcome, status, err), result), err));
    } else if (status == SLV_OK) {
        print_commit(&outcome);
        SLV_TRY(print_as_text("result: ", result, err));
    }
    return status;
}

static slv_status run_query(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_gateway_freep) slv_gateway *gateway = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer result = {0};
    slv_request request;
    SLV_TRY(slv_args_request(args, &arena, &request, err));
    SLV_TRY(slv_args_open_gateway(args, &gateway, err));
    SLV_TRY(slv_gateway_query(gateway, &request, &result, err));

    if (slv_args_has(args, "json")) {
        return slv_print_json(
            with_result(slv_json_pack("{s:b}", "ok", true), slv_writer_view(&result)), err);
    }
    if (isatty(STDOUT_FILENO)) {
        return print_as_text("", slv_writer_view(&result), err);
    }
    slv_print_raw(slv_writer_view(&result));
    return SLV_OK;
}

static slv_status run_commit_status(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_AUTO(slv_gateway_freep) slv_gateway *gateway = NULL;
    slv_hex_string tx_id;
    SLV_TRY(slv_read_tx_id(args->operands[0], &tx_id, err));
    memcpy(outcome.tx_id, tx_id.text, sizeof outcome.tx_id);
    SLV_TRY(slv_args_open_gateway(args, &gateway, err));

    slv_status status = slv_gateway_await_commit(gateway, &outcome, err);
    if (slv_args_has(args, "json")) {
        SLV_TRY(slv_print_json(outcome_json(&outcome, status, err), err));
    } else if (status == SLV_OK) {
        print_commit(&outcome);
    }
    return status;
}

const slv_command slv_submit_commands[] = {
    {
        .name = "submit",
        .summary = "Send a transaction, and wait for its commit",
        .operands = "CHAINCODE FUNCTION [ARG...]",
        .options = {slv_seal_options, slv_request_options, slv_gateway_options, slv_signer_options,
                    slv_json_option},
        .details =
            "Exits with 0 only for a valid commit, and with 1 when the chaincode refuses or\n"
            "the transaction is invalid. Put -- before arguments that start with a dash.",
        .example = "selvage submit --profile org1-user1.yaml --seal shop asset CreateAsset a1 "
                   "shop hello",
        .run = run_submit,
    },
    {
        .name = "query",
        .summary = "Ask a chaincode, without a transaction",
        .operands = "CHAINCODE FUNCTION [ARG...]",
        .options = {slv_request_options, slv_gateway_options, slv_json_option},
        .details = "A pipe or a file gets the answer byte for byte; a terminal gets it escaped.",
        .example = "selvage query --profile org1-user1.yaml asset ReadAsset a1",
        .run = run_query,
    },
    {
        .name = "commit-status",
        .summary = "Find out what became of a transaction",
        .operands = "TX_ID",
        .options = {slv_gateway_options, slv_json_option},
        .details = "Waits, up to the timeout, for a transaction that is not yet in a block.",
        .example = "selvage commit-status --profile org1-user1.yaml \"$TX_ID\"",
        .run = run_commit_status,
    },
    {0},
};
