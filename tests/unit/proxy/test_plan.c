#include "services/proxy/endorsing/plan.h"
#include "support/support.h"

typedef struct peer {
    const char *msp_id;
    const char *name;
    uint64_t height;
    const char *chaincode;
} peer;

static const peer peers[] = {
    {"Org1", "a", 20, "asset"}, {"Org1", "b", 25, "asset"}, {"Org2", "c", 20, "asset"},
    {"Org2", "d", 21, "asset"}, {"Org3", "e", 20, "other"},
};

static slv_writer identity_of(const peer *of)
{
    slv_writer identity = {0};
    slv_pb_write_bytes(&identity, 1, slv_view_text(of->msp_id));
    slv_pb_write_bytes(&identity, 2, slv_view_text(of->name));
    return identity;
}

static void write_peer(slv_writer *out, const peer *of)
{
    SLV_AUTO(slv_writer_clear) slv_writer state = {0};
    slv_pb_write_bytes(&state, 1, slv_view_text(of->chaincode));
    slv_pb_wrap(&state, 3);
    slv_pb_write_number(&state, 1, of->height);
    slv_pb_wrap(&state, 5);
    slv_pb_wrap(&state, 15);
    slv_pb_wrap(&state, 1);
    slv_pb_wrap(&state, 1);
    SLV_AUTO(slv_writer_clear) slv_writer identity = identity_of(of);
    slv_pb_write_nested(&state, 3, &identity);
    slv_pb_write_nested(out, 1, &state);
}

static void write_groups(slv_writer *out, uint32_t number)
{
    const char *names[] = {"Org1", "Org2", "Org3"};
    for (size_t i = 0; i < SLV_COUNT(names); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer group = {0};
        for (size_t j = 0; j < SLV_COUNT(peers); j++) {
            if (strcmp(peers[j].msp_id, names[i]) == 0) {
                write_peer(&group, &peers[j]);
            }
        }
        slv_pb_wrap(&group, 2);
        slv_pb_write_bytes(&group, 1, slv_view_text(names[i]));
        slv_pb_write_nested(out, number, &group);
    }
}

/* A layout such as "110" has a digit for each organisation. Without any, it is of the members. */
static slv_plan plan_of(const char *const *layouts)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    write_groups(&response, layouts ? 2 : 1);
    for (const char *const *at = layouts; at && *at; at++) {
        SLV_AUTO(slv_writer_clear) slv_writer layout = {0};
        for (size_t i = 0; (*at)[i]; i++) {
            SLV_AUTO(slv_writer_clear) slv_writer entry = {0};
            slv_pb_write_bytes(&entry, 1, SLV_VIEW(((char[]){'O', 'r', 'g', (char)('1' + i)}), 4));
            slv_pb_write_number(&entry, 2, (uint64_t)((*at)[i] - '0'));
            slv_pb_write_nested(&layout, 1, &entry);
        }
        slv_pb_write_nested(&response, 3, &layout);
    }
    if (layouts) {
        slv_pb_wrap(&response, 1);
    }
    slv_pb_wrap(&response, layouts ? 3 : 4);
    slv_pb_wrap(&response, 1);
    slv_plan plan = {0};
    assert_ok(slv_plan_read(&plan, slv_writer_view(&response), &test_error));
    return plan;
}

#define PLAN(...) plan_of((const char *const[]){__VA_ARGS__, NULL})

static void assert_chosen(slv_plan *plan, const peer *own, const char *expected)
{
    SLV_AUTO(slv_writer_clear) slv_writer identity = own ? identity_of(own) : (slv_writer){0};
    SLV_AUTO(slv_writer_clear) slv_writer names = {0};
    assert_int_equal(slv_plan_choose(plan, slv_writer_view(&identity)), *expected != '\0');
    for (size_t i = 0; i < plan->found.peer_count; i++) {
        slv_write_text(&names, plan->peers[i].is_chosen ? peers[i].name : "");
    }
    assert_string_equal(slv_writer_text(&names), expected);
}

TEST(prefers_an_endorser_then_its_own_peer_then_the_longest_ledger)
{
    SLV_AUTO(slv_plan_clear) slv_plan plan = PLAN("110");
    assert_chosen(&plan, NULL, "bd");
    assert_chosen(&plan, &peers[0], "ad");
    plan.found.peers[1].height = 100;
    assert_chosen(&plan, &peers[0], "bd");
    plan.peers[2].has_endorser = true;
    assert_chosen(&plan, &peers[0], "bc");
}

TEST(fails_over_to_another_peer_and_then_to_another_layout)
{
    SLV_AUTO(slv_plan_clear) slv_plan plan = PLAN("011", "101", "110");
    plan.peers[0].progress = SLV_PEER_ENDORSED;
    plan.peers[3].progress = SLV_PEER_ASKED;
    assert_chosen(&plan, NULL, "ad");
    plan.peers[3].progress = plan.peers[4].progress = SLV_PEER_FAILED;
    assert_chosen(&plan, NULL, "ac");
    plan.peers[2].progress = SLV_PEER_FAILED;
    assert_chosen(&plan, NULL, "");
    plan.peers[4].progress = SLV_PEER_IDLE;
    assert_chosen(&plan, NULL, "ae");
}

TEST(prefers_a_layout_with_the_first_endorser_to_a_smaller_one)
{
    SLV_AUTO(slv_plan_clear) slv_plan plan = PLAN("001", "120");
    assert_chosen(&plan, NULL, "e");
    plan.peers[0].progress = SLV_PEER_ENDORSED;
    assert_chosen(&plan, NULL, "acd");
}

TEST(leaves_out_a_layout_of_nobody_or_of_an_unknown_group)
{
    SLV_AUTO(slv_plan_clear) slv_plan plan = PLAN("000", "1001", "010");
    assert_int_equal(plan.found.layout_count, 1);
    assert_chosen(&plan, NULL, "d");
}

static slv_status name_organisations(slv_plan *plan, slv_view list, const char *chaincode)
{
    slv_pb_list msp_ids;
    assert_ok(SLV_PB_PARSE(list, "list", &test_error, SLV_PB_LIST(1, "msp_ids", &msp_ids)));
    return slv_plan_for_organisations(plan, msp_ids, slv_view_text(chaincode), &test_error);
}

TEST(asks_only_the_named_organisations_and_only_peers_with_the_chaincode)
{
    SLV_AUTO(slv_plan_clear) slv_plan plan = plan_of(NULL);
    assert_ok(name_organisations(&plan, SLV_LITERAL("\n\4Org3\n\4Org2"), "_lifecycle"));
    assert_chosen(&plan, &peers[0], "de");
    assert_fails(name_organisations(&plan, SLV_LITERAL("\n\4Org3\n\4Org2\n\4Org9"), "asset"),
                 SLV_E_NOT_FOUND, "Org3 and Org9 have none with asset");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prefers_an_endorser_then_its_own_peer_then_the_longest_ledger),
        cmocka_unit_test(fails_over_to_another_peer_and_then_to_another_layout),
        cmocka_unit_test(prefers_a_layout_with_the_first_endorser_to_a_smaller_one),
        cmocka_unit_test(leaves_out_a_layout_of_nobody_or_of_an_unknown_group),
        cmocka_unit_test(asks_only_the_named_organisations_and_only_peers_with_the_chaincode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
