/* An application that knows nothing of seals. It fails if a transaction does.
 *
 *   compare COUNT PROFILE PROFILE   one transaction by each profile in turn; prints the times
 *   process COUNT PROFILE PROFILE   the same with a proposal to one peer; the second must be sealed
 *   flood COUNT PROFILE             takes COUNT transactions through each step at once */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "client/peer/gateway_call.h"
#include "fabric/proposal_response.h"
#include "net/grpc/unary.h"

enum {
    PAYLOAD_BYTES = 256,
    COMMIT_WAIT_MS = 60000,
};

typedef enum step {
    ENDORSE,
    SUBMIT,
    COMMIT_STATUS,
    STEPS,
} step;

typedef struct transaction {
    slv_writer proposed;
    slv_writer submission;
    slv_outcome outcome;
    slv_gateway_call call;
} transaction;

/* Transactions that take each step together. */
typedef struct batch {
    slv_gateway *gateway;
    transaction *all;
    size_t count;
    size_t under_way;
    bool done;
    slv_error failure;
} batch;

static void forget(transaction *each)
{
    slv_gateway_cancel(&each->call);
    slv_writer_clear(&each->proposed);
    slv_writer_clear(&each->submission);
    slv_outcome_clear(&each->outcome);
    *each = (transaction){0};
}

static void batch_clear(batch *b)
{
    for (size_t i = 0; i < b->count; i++) {
        forget(&b->all[i]);
    }
    free(b->all);
    slv_gateway_free(b->gateway);
}

static slv_status batch_init(batch *b, const char *profile, size_t count, slv_error *err)
{
    SLV_AUTO(slv_connection_clear) slv_connection connection = {0};
    SLV_TRY(slv_connection_read_profile(profile, &connection, err));
    SLV_TRY(slv_gateway_open(&connection, &b->gateway, err));
    b->all = calloc(count, sizeof *b->all);
    b->count = b->all ? count : 0;
    return b->all ? SLV_OK : slv_fail_memory(err);
}

static slv_status propose(batch *b, slv_error *err)
{
    uint8_t data[PAYLOAD_BYTES];
    memset(data, 'x', sizeof data);
    for (transaction *each = b->all; each < b->all + b->count; each++) {
        char id[24];
        (void)snprintf(id, sizeof id, "%" PRId64, slv_clock_steady_ns());
        const slv_view args[] = {slv_view_text(id), SLV_LITERAL("buyer"), SLV_VIEW_OF(data)};
        const slv_request request = {"asset", "CreateAsset", .args = args,
                                     .arg_count = SLV_COUNT(args)};
        forget(each);
        SLV_TRY(slv_gateway_propose(b->gateway, &request, &each->proposed, err));
    }
    return SLV_OK;
}

static void on_done(const slv_error *failure, void *user)
{
    batch *b = user;
    if (failure) {
        b->failure = *failure;
    }
    b->done = --b->under_way == 0 || failure;
}

static slv_status start(transaction *each, step which, slv_error *err)
{
    if (which == ENDORSE) {
        return slv_gateway_start_endorse(&each->call, slv_writer_view(&each->proposed),
                                         &each->submission, &each->outcome, err);
    }
    if (which == SUBMIT) {
        return slv_gateway_start_submit(&each->call, slv_writer_view(&each->submission),
                                        &each->outcome, err);
    }
    return slv_gateway_start_commit_status(&each->call, COMMIT_WAIT_MS, &each->outcome, err);
}

static slv_status take(batch *b, step which, slv_error *err)
{
    b->done = false;
    b->under_way = b->count;
    for (transaction *each = b->all; each < b->all + b->count; each++) {
        each->call = (slv_gateway_call){b->gateway, on_done, .user = b};
        SLV_TRY(start(each, which, err));
    }
    SLV_TRY(slv_loop_run_until(slv_grpc_channel_loop(slv_gateway_grpc(b->gateway)), &b->done, err));
    if (b->failure.status != SLV_OK) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "%s", b->failure.message);
    }
    for (const transaction *each = b->all; each < b->all + b->count; each++) {
        if (each->outcome.validation_code) {
            return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "%s is invalid", each->outcome.tx_id);
        }
    }
    return SLV_OK;
}

/* A line for each pair: the nanoseconds of each step, by the first profile and then the second. */
static slv_status compare(size_t count, char **profiles, slv_error *err)
{
    SLV_AUTO(batch_clear) batch first = {0};
    SLV_AUTO(batch_clear) batch second = {0};
    SLV_TRY(batch_init(&first, profiles[0], 1, err));
    SLV_TRY(batch_init(&second, profiles[1], 1, err));
    for (size_t i = 0; i < 2 * count; i++) {
        batch *side = i % 2 ? &second : &first;
        SLV_TRY(propose(side, err));
        for (step which = ENDORSE; which < STEPS; which++) {
            int64_t began_ns = slv_clock_steady_ns();
            SLV_TRY(take(side, which, err));
            (void)printf("%" PRId64 " ", slv_clock_steady_ns() - began_ns);
        }
        (void)fputs(i % 2 ? "\n" : "", stdout);
    }
    return SLV_OK;
}

static void on_processed(const slv_grpc_result *result, slv_view reply, void *user)
{
    batch *b = user;
    if (slv_grpc_result_check(result, &b->failure) == SLV_OK) {
        slv_write(&b->all->submission, reply);
    }
    b->done = true;
}

/* The time leaves out the client's own signing. */
static slv_status process_one(batch *b, bool is_sealed, int64_t *took_ns, slv_error *err)
{
    slv_proposed proposed;
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_TRY(propose(b, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&b->all->proposed), &proposed, err));
    SLV_TRY(slv_identity_sign(slv_gateway_identity(b->gateway), proposed.body.proposal_bytes,
                              &signature, err));
    slv_pb_write_bytes(&message, 1, proposed.body.proposal_bytes);
    slv_pb_write_nested(&message, 2, &signature);
    SLV_TRY(slv_writer_check(&message, err));

    slv_grpc_channel *peer = slv_gateway_grpc(b->gateway);
    const slv_grpc_request request = {SLV_PROCESS_PROPOSAL_PATH, slv_writer_view(&message),
                                      .timeout_ms = COMMIT_WAIT_MS};
    const int64_t began_ns = slv_clock_steady_ns();
    b->done = false;
    SLV_TRY(slv_grpc_unary(peer, &request, on_processed, b, NULL, err));
    SLV_TRY(slv_loop_run_until(slv_grpc_channel_loop(peer), &b->done, err));
    *took_ns = slv_clock_steady_ns() - began_ns;

    slv_proposal_response response;
    SLV_TRY(slv_proposal_response_parse(slv_writer_view(&b->all->submission), &response, err));
    if (!slv_proposal_response_is_endorsed(&response) || (response.seal.len > 0) != is_sealed) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "no %s endorsement came: %s%.*s",
                        is_sealed ? "sealed" : "plain", b->failure.message,
                        SLV_SHOW(response.message));
    }
    return SLV_OK;
}

/* A line for each pair. Each side goes first in every other one. */
static slv_status process(size_t count, char **profiles, slv_error *err)
{
    SLV_AUTO(batch_clear) batch first = {0};
    SLV_AUTO(batch_clear) batch second = {0};
    SLV_TRY(batch_init(&first, profiles[0], 1, err));
    SLV_TRY(batch_init(&second, profiles[1], 1, err));
    for (size_t i = 0; i < count; i++) {
        int64_t took_ns[2];
        for (size_t turn = i; turn < i + 2; turn++) {
            const size_t side = turn % 2;
            SLV_TRY(process_one(side ? &second : &first, side == 1, &took_ns[side], err));
        }
        (void)printf("%" PRId64 " %" PRId64 "\n", took_ns[0], took_ns[1]);
    }
    return SLV_OK;
}

/* It prints a line once they are endorsed, and submits them when its input ends. */
static slv_status flood(size_t count, const char *profile, slv_error *err)
{
    SLV_AUTO(batch_clear) batch all = {0};
    SLV_TRY(batch_init(&all, profile, count, err));
    SLV_TRY(propose(&all, err));
    SLV_TRY(take(&all, ENDORSE, err));
    (void)puts("endorsed");
    (void)fflush(stdout);
    (void)getchar();
    SLV_TRY(take(&all, SUBMIT, err));
    return take(&all, COMMIT_STATUS, err);
}

static slv_status run(int argc, char **argv, slv_error *err)
{
    bool compares = argc == 5 && strcmp(argv[1], "compare") == 0;
    bool processes = argc == 5 && strcmp(argv[1], "process") == 0;
    if (!compares && !processes && (argc != 4 || strcmp(argv[1], "flood") != 0)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "this program is for `make bench-proxy`");
    }
    uint64_t count;
    SLV_TRY(slv_u64_parse(slv_view_text(argv[2]), &count, err));
    if (processes) {
        return process(count, argv + 3, err);
    }
    return compares ? compare(count, argv + 3, err) : flood(count, argv[3], err);
}

int main(int argc, char **argv)
{
    slv_error err;
    if (run(argc, argv, &err) != SLV_OK) {
        (void)fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
