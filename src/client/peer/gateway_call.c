#include "client/peer/gateway_call.h"

#include <stdio.h>

#include "client/peer/gateway_failure.h"
#include "fabric/gateway_messages.h"

static void on_reply(const slv_grpc_result *result, slv_view reply, void *user)
{
    slv_gateway_call *call = user;
    call->pending = NULL;
    slv_error why;
    slv_status status = slv_gateway_check_result(result, &why);
    if (status == SLV_OK && call->read) {
        status = call->read(call, reply, &why);
    }
    call->done(status == SLV_OK ? NULL : &why, call->user);
}

static slv_status send_proposal(slv_gateway_call *call, const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_TRY(slv_gateway_write_proposal(slv_gateway_identity(call->gateway), &call->proposed,
                                       &message, err));
    const slv_grpc_request request = {path, slv_writer_view(&message),
                                      slv_gateway_timeout_ms(call->gateway), .repeatable = true};
    return slv_grpc_unary(slv_gateway_grpc(call->gateway), &request, on_reply, call, &call->pending,
                          err);
}

static slv_status read_evaluation(slv_gateway_call *call, slv_view reply, slv_error *err)
{
    return slv_gateway_read_evaluation(reply, call->out, err);
}

slv_status slv_gateway_start_evaluate(slv_gateway_call *call, slv_view proposed, slv_writer *result,
                                      slv_error *err)
{
    SLV_TRY(slv_proposed_parse(proposed, &call->proposed, err));
    call->read = read_evaluation;
    call->out = result;
    return send_proposal(call, SLV_GATEWAY_EVALUATE, err);
}

static slv_status read_endorsement(slv_gateway_call *call, slv_view reply, slv_error *err)
{
    slv_prepared prepared;
    SLV_TRY(slv_gateway_read_prepared(reply, &call->proposed, &prepared, err));
    slv_write(&call->outcome->result, prepared.result);
    SLV_TRY(slv_writer_check(&call->outcome->result, err));
    return slv_gateway_write_submit(slv_gateway_identity(call->gateway), &call->proposed, &prepared,
                                    call->out, err);
}

slv_status slv_gateway_start_endorse(slv_gateway_call *call, slv_view proposed,
                                     slv_writer *submission, slv_outcome *outcome, slv_error *err)
{
    slv_outcome_clear(outcome);
    SLV_TRY(slv_proposed_parse(proposed, &call->proposed, err));
    (void)snprintf(outcome->tx_id, sizeof outcome->tx_id, "%.*s", SLV_SHOW(call->proposed.tx_id));
    call->read = read_endorsement;
    call->out = submission;
    call->outcome = outcome;
    return send_proposal(call, SLV_GATEWAY_ENDORSE, err);
}

static void on_submitted(const slv_grpc_result *result, slv_view reply, void *user)
{
    slv_gateway_call *call = user;
    call->refused = slv_gateway_submit_was_refused(result);
    if (call->refused) {
        call->outcome->stage = call->stage_before; /* an earlier Submit may have been taken */
    }
    on_reply(result, reply, call);
}

slv_status slv_gateway_start_submit(slv_gateway_call *call, slv_view submission,
                                    slv_outcome *outcome, slv_error *err)
{
    /* If a second peer refused what the first had passed on, the refusal would be a lie. */
    const slv_grpc_request request = {SLV_GATEWAY_SUBMIT, submission,
                                      slv_gateway_timeout_ms(call->gateway), .repeatable = false};
    call->read = NULL;
    call->refused = false;
    call->outcome = outcome;
    call->stage_before = outcome->stage;
    outcome->stage = SLV_OUTCOME_UNKNOWN;
    return slv_grpc_unary(slv_gateway_grpc(call->gateway), &request, on_submitted, call,
                          &call->pending, err);
}

static slv_status read_commit_status(slv_gateway_call *call, slv_view reply, slv_error *err)
{
    return slv_gateway_read_commit_status(reply, &call->outcome->block,
                                          &call->outcome->validation_code, err);
}

slv_status slv_gateway_start_commit_status(slv_gateway_call *call, int64_t wait_ms,
                                           slv_outcome *outcome, slv_error *err)
{
    const slv_gateway *gateway = call->gateway;
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_TRY(slv_gateway_write_commit_status(slv_gateway_identity(gateway),
                                            slv_gateway_channel(gateway), outcome->tx_id, &message,
                                            err));
    const slv_grpc_request request = {SLV_GATEWAY_COMMIT_STATUS, slv_writer_view(&message), wait_ms,
                                      .repeatable = true};
    call->read = read_commit_status;
    call->outcome = outcome;
    return slv_grpc_unary(slv_gateway_grpc(gateway), &request, on_reply, call, &call->pending, err);
}

void slv_gateway_cancel(slv_gateway_call *call)
{
    slv_grpc_unary_cancel(SLV_TAKE(call->pending));
}
