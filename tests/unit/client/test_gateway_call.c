/* A gateway on the loop of the server that it calls, which no blocking client could be. */
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/peer/gateway_call.h"
#include "fabric/gateway_messages.h"
#include "support/grpc.h"
#include "tools/sandbox/msp_folders.h"

enum {
    CALLS = 3
};

static struct fixture {
    char dir[32];
    test_link link;
    slv_gateway *gateway;
    slv_grpc_stream *received[CALLS];
    size_t received_count;
    slv_gateway_call calls[CALLS];
    slv_outcome outcomes[CALLS];
    slv_status statuses[CALLS];
    size_t ended;
} f;

static void on_submit(slv_grpc_stream *stream, slv_view request, void *user)
{
    (void)user;
    f.received[request.data[0]] = stream;
    f.received_count++;
}

static void on_done(const slv_error *failure, void *status)
{
    *(slv_status *)status = failure ? failure->status : SLV_OK;
    f.ended++;
}

static int set_up(void **state)
{
    (void)state;
    static const slv_grpc_method methods[] = {{SLV_GATEWAY_SUBMIT, .request = on_submit}, {0}};
    f = (struct fixture){.dir = "/tmp/selvage-gateway-XXXXXX"};
    test_link_open(&f.link, (slv_grpc_server_config){.methods = methods},
                   (slv_grpc_channel_config){0});
    const char *dir = mkdtemp(f.dir);
    assert_non_null(dir);
    char pattern[4096];
    glob_t found;
    assert_ok(slv_msp_folders_create(dir, &test_error));
    (void)snprintf(pattern, sizeof pattern, "%s/" SLV_MSP_FOLDERS "/*/*/users/User1*/msp", dir);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    const slv_address_string peer = slv_address_text(slv_grpc_server_address(f.link.server));
    const slv_connection connection = {peer.text, "mychannel", "Org1MSP",
                                       .msp_dir = found.gl_pathv[0]};
    assert_ok(slv_gateway_open_on(f.link.loop, &connection, &f.gateway, &test_error));
    globfree(&found);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    slv_gateway_free(f.gateway);
    test_link_clear(&f.link);
    return nftw(f.dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void submit_all(void)
{
    for (size_t i = 0; i < CALLS; i++) {
        const uint8_t number = (uint8_t)i;
        f.calls[i] = (slv_gateway_call){f.gateway, on_done, .user = &f.statuses[i]};
        assert_ok(slv_gateway_start_submit(&f.calls[i], SLV_VIEW(&number, 1), &f.outcomes[i],
                                           &test_error));
    }
    test_wait(f.link.loop, f.received_count == CALLS);
}

TEST(knows_a_transaction_as_unsent_only_if_every_submit_was_refused)
{
    f.outcomes[2].stage = SLV_OUTCOME_UNKNOWN;
    submit_all();
    slv_grpc_finish(f.received[2], &(slv_grpc_result){.code = SLV_GRPC_ABORTED});
    slv_grpc_finish(f.received[1], &(slv_grpc_result){.code = SLV_GRPC_UNAVAILABLE});
    slv_grpc_finish(f.received[0], &(slv_grpc_result){.code = SLV_GRPC_ABORTED});
    test_wait(f.link.loop, f.ended == CALLS);
    assert_int_equal(f.statuses[0], SLV_E_REJECTED);
    assert_int_equal(f.outcomes[0].stage, SLV_OUTCOME_NOT_SENT);
    assert_int_equal(f.statuses[1], SLV_E_UNAVAILABLE);
    assert_int_equal(f.outcomes[1].stage, SLV_OUTCOME_UNKNOWN);
    assert_int_equal(f.outcomes[2].stage, SLV_OUTCOME_UNKNOWN);
}

TEST(ends_calls_with_the_gateway_unless_they_were_cancelled)
{
    submit_all();
    slv_gateway_cancel(&f.calls[0]);
    slv_gateway_free(SLV_TAKE(f.gateway));
    assert_int_equal(f.ended, CALLS - 1);
    assert_int_equal(f.statuses[1], SLV_E_UNAVAILABLE);
    assert_int_equal(f.outcomes[0].stage, SLV_OUTCOME_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            knows_a_transaction_as_unsent_only_if_every_submit_was_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(ends_calls_with_the_gateway_unless_they_were_cancelled,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
