/* Routing, access and request bodies, without a socket. */
#include "services/signer/signer.h"

#include "services/signer/routes/call.h"
#include "services/signer/store/keys.h"
#include "services/signer/store/rows.h"
#include "support/signer.h"

typedef struct step {
    const char *token;
    const char *method;
    const char *path;
    const char *body;
    unsigned status;
    const char *answer; /* some of it */
} step;

#define ADMIN         TEST_ADMIN_TOKEN
#define KEYS          "/v1/transit/keys"
#define REFUSED(code) "\"code\":\"" code "\""

static void check(const slv_signer *signer, step s)
{
    slv_http_pair header = {"x-vault-token", s.token};
    slv_http_request request = {s.method, s.path, .headers = {&header, s.token != NULL},
                                .body = slv_view_text(s.body)};
    SLV_AUTO(slv_http_response_clear) slv_http_response response = {0};
    slv_signer_handle(signer, &request, &response);
    const char *answer = slv_writer_text(&response.body);
    if (response.status != s.status || !strstr(answer, s.answer)) {
        fail_msg("%s %s: wanted %u with %s, got %u %s", s.method, s.path, s.status, s.answer,
                 response.status, answer);
    }
}

#define CHECK_ALL(signer, ...)                                                                     \
    do {                                                                                           \
        const step steps[] = {__VA_ARGS__};                                                        \
        for (size_t i = 0; i < SLV_COUNT(steps); i++) {                                            \
            check(signer, steps[i]);                                                               \
        }                                                                                          \
    } while (0)

/* The token is its own name. */
static void add_token(const slv_signer *signer, const char *name, const char *policy)
{
    SLV_AUTO(slv_token_info_clear) slv_token_info token_info = {0};
    assert_ok(slv_json_parse(slv_view_text(policy), SIZE_MAX, &token_info.policy, &test_error));
    assert_ok(slv_name_parse(slv_view_text(name), &token_info.name, &test_error));
    assert_ok(slv_keystore_add_token(signer->store, &token_info, slv_view_text(name), &test_error));
}

static const struct {
    const char *operation;
    const char *method;
    const char *path;
} guarded[] = {
    {"seal", "POST", "/v1/seal/k"},
    {"admin", "POST", "/v1/drain"},
    {"rotate", "POST", "/v1/drain/k"},
    {"sign", "POST", "/v1/transit/sign/k"},
    {"sign", "POST", "/v1/transit/sign/k/sha2-256"},
    {"verify", "POST", "/v1/transit/verify/k"},
    {"verify", "POST", "/v1/transit/verify/k/sha2-256"},
    {"read", "LIST", KEYS},
    {"read", "GET", KEYS "/k"},
    {"create", "PUT", KEYS "/k"},
    {"rotate", "POST", KEYS "/k/rotate"},
    {"create", "POST", KEYS "/k/config"},
    {"import", "POST", KEYS "/k/import"},
    {"enrol", "PUT", KEYS "/k/enrolment"},
    {"enrol", "POST", "/v1/revocations"},
    {"issue", "POST", "/v1/issue/k"},
    {"admin", "GET", "/v1/tokens"},
    {"admin", "POST", "/v1/tokens/t"},
    {"admin", "DELETE", "/v1/tokens/admin"},
};

TEST(every_route_needs_a_token)
{
    for (size_t i = 0; i < SLV_COUNT(guarded); i++) {
        const char *method = guarded[i].method;
        check(*state, (step){NULL, method, guarded[i].path, "{", 403, REFUSED("missing_token")});
        check(*state, (step){"no", method, guarded[i].path, "{", 403, REFUSED("invalid_token")});
    }
}

TEST(an_operation_opens_its_own_routes_and_no_others)
{
    for (slv_operation operation = 0; operation < SLV_OP_ADMIN; operation++) {
        const char *name = slv_operation_name(operation);
        SLV_AUTO(slv_writer_clear) slv_writer policy = {0};
        slv_write_format(&policy, "{\"operations\": [\"%s\"], \"keys\": [\"*\"]}", name);
        add_token(*state, name, slv_writer_text(&policy));

        for (size_t i = 0; i < SLV_COUNT(guarded); i++) {
            slv_http_pair header = {"X-Vault-Token", name};
            slv_http_request request = {guarded[i].method, guarded[i].path,
                                        .headers = {&header, 1}};
            SLV_AUTO(slv_http_response_clear) slv_http_response response = {0};
            slv_signer_handle(*state, &request, &response);
            assert_int_equal(response.status != 403, strcmp(name, guarded[i].operation) == 0);
        }
    }
}

TEST(a_token_reaches_only_its_keys_and_cannot_tell_which_others_exist)
{
    add_token(*state, "t", "{\"operations\": [\"read\"], \"keys\": [\"bob\", \"app-*\"]}");
    CHECK_ALL(*state, {ADMIN, "POST", KEYS "/bob", NULL, 200, "bob"},
              {ADMIN, "POST", KEYS "/bobby", NULL, 200, "bobby"},
              {ADMIN, "POST", KEYS "/app-1", NULL, 200, "app-1"},
              {"t", "GET", KEYS "/bob", NULL, 200, "BEGIN PUBLIC KEY"},
              {"t", "GET", KEYS "/app-2", NULL, 404, REFUSED("key_not_found")},
              {"t", "GET", KEYS "/bobby", NULL, 403, REFUSED("permission_denied")},
              {"t", "GET", KEYS "/app", NULL, 403, REFUSED("permission_denied")},
              {"t", "LIST", KEYS "/", NULL, 200, "\"keys\":[\"app-1\",\"bob\"]"});
}

TEST(refuses_a_policy_that_it_does_not_fully_understand)
{
    static const char *const cases[][2] = {
        {"{\"keys\": [\"a\"]}", "'operations' must be a list"},
        {"{\"operations\": [\"seal\"], \"keys\": []}", "'keys' must be a list"},
        {"{\"operations\": [\"seal\"], \"keys\": [1]}", "'keys' must be a list"},
        {"{\"operations\": [\"seal\"], \"keys\": [\"\"]}", "not a valid name"},
        {"{\"operations\": [\"seal\"], \"keys\": [\"a*b\"]}", "not a valid name"},
        {"{\"operations\": [\"steal\"], \"keys\": [\"a\"]}", "unknown operation 'steal'"},
        {"{\"operations\": [\"admin\"], \"keys\": [\"a\"]}", "cannot be held to some keys"},
        {"{\"operations\": [\"seal\"], \"keys\": [\"a\"], \"ttl\": 1}", "unknown field 'ttl'"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        check(*state, (step){ADMIN, "POST", "/v1/tokens/t", cases[i][0], 400, cases[i][1]});
    }
}

TEST(denies_a_token_with_a_restriction_from_a_later_version)
{
    const slv_signer *signer = *state;
    uint8_t hash[SLV_SHA384_BYTES];
    assert_ok(slv_hash_once(SLV_SHA384, SLV_LITERAL("later"), hash, &test_error));
    const char *policy = "{\"operations\": [\"read\"], \"keys\": [\"*\"], \"hours\": [9]}";
    slv_row row =
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(hash)), SLV_TEXT("later"), SLV_TEXT(policy), SLV_NUMBER(0));
    assert_ok(slv_keystore_put(signer->store, "tokens", "INSERT INTO tokens VALUES (?, ?, ?, ?, ?)",
                               row, &test_error));
    check(signer, (step){"later", "GET", KEYS, NULL, 503, "a newer Selvage"});
}

TEST(says_which_paths_and_methods_there_are)
{
    CHECK_ALL(*state, {ADMIN, "GET", "/", NULL, 404, REFUSED("unknown_route")},
              {ADMIN, "POST", "/v1/seal/", NULL, 404, REFUSED("unknown_route")},
              {ADMIN, "POST", "/v1/seal/a/b", NULL, 404, REFUSED("unknown_route")},
              {ADMIN, "GET", "/\xff", NULL, 404, REFUSED("unknown_route")},
              {ADMIN, "DELETE", KEYS "/a", NULL, 405, "takes GET, HEAD, POST, PUT, not DELETE"},
              {ADMIN, "POST", KEYS "/a b", NULL, 400, REFUSED("invalid_name")},
              {ADMIN, "POST", KEYS "/..", NULL, 400, REFUSED("invalid_name")});
}

TEST(creates_keys_as_transit_clients_ask_for_them)
{
    CHECK_ALL(
        *state, {ADMIN, "POST", KEYS "/a", NULL, 200, "\"type\":\"ml-dsa-65\",\"role\":null"},
        {ADMIN, "PUT", KEYS "/b", "{\"type\": \"mldsa-44\"}", 200, "ml-dsa-44"},
        {ADMIN, "POST", KEYS "/c", "{\"type\": \"ml-dsa\", \"parameter_set\": \"87\"}", 200,
         "ml-dsa-87"},
        {ADMIN, "POST", KEYS "/d", "\xef\xbb\xbf{\"exportable\": false}\r\n", 200, "\"d\""},
        {ADMIN, "POST", KEYS "/e", "{\"exportable\": true}", 400, "does not offer"},
        {ADMIN, "POST", KEYS "/e", "{\"type\": \"rsa-2048\"}", 400, "unknown algorithm"},
        {ADMIN, "POST", KEYS "/e", "{\"role\": \"root\"}", 400, "unknown role"},
        {ADMIN, "POST", KEYS "/e", "{\"seal_mode\": \"rollup\"}", 400, REFUSED("unsupported_mode")},
        {ADMIN, "POST", KEYS "/a", "{\"role\": \"client\"}", 409, REFUSED("key_exists")},
        {ADMIN, "POST", KEYS "/a", "{\"type\": \"mldsa-44\"}", 409, REFUSED("key_exists")},
        {ADMIN, "GET", KEYS, NULL, 200, "[\"a\",\"b\",\"c\",\"d\"]"});
}

TEST(refuses_malformed_bodies)
{
    static const char *const cases[][2] = {
        {"{\"type\": ", "the body is not JSON: line 1"},
        {"[]", "not a JSON object"},
        {"{\"role\": \"client\", \"role\": \"issuer\"}", "duplicate"},
        {"{\"role\": \"\xff\"}", REFUSED("invalid_json")},
        {"{\"role\": \"client\\u0000\"}", REFUSED("invalid_json")},
        {"{\"role\": 7}", "'role' must be a string"},
        {"{\"role\": [[[[[[[[[[[[[[[]]]]]]]]]]]]]]]}", "'role' must be a string"},
        {"{\"role\": [[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]}", "nested over 16 deep"},
        {"{\"role\": \"\\\"[[[[[[[[[[[[[[[[[[[[\"}", "unknown role"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        check(*state, (step){ADMIN, "POST", KEYS "/k", cases[i][0], 400, cases[i][1]});
    }
    SLV_AUTO(slv_writer_clear) slv_writer wide = {0};
    for (size_t i = 0; i <= SLV_JSON_VALUES_MAX; i++) {
        slv_write_text(&wide, i ? ",0" : "[0");
    }
    check(*state, (step){ADMIN, "POST", KEYS "/k", slv_writer_text(&wide), 400, "100000 values"});
}

TEST(a_full_disk_is_an_error_that_leaves_no_half_key)
{
    const slv_signer *signer = *state;
    slv_database *database = signer->store->writer;
    const char *large = "{\"type\": \"ml-dsa-87\"}";
    check(signer, (step){ADMIN, "POST", KEYS "/a", large, 200, "ml-dsa-87"});
    assert_ok(slv_database_script(database, "PRAGMA max_page_count = 1", &test_error));
    check(signer, (step){ADMIN, "POST", KEYS "/b", large, 503, "disk is full"});
    check(signer, (step){ADMIN, "GET", KEYS, NULL, 200, "[\"a\"]"});
    assert_ok(slv_database_script(database, "PRAGMA max_page_count = 1000", &test_error));
    check(signer, (step){ADMIN, "POST", KEYS "/b", large, 200, "ml-dsa-87"});
}

TEST(refuses_a_rotation_beyond_the_last_version)
{
    const slv_signer *signer = *state;
    CHECK_ALL(signer, {ADMIN, "POST", KEYS "/a", NULL, 200, "\"latest_version\":1"});
    slv_key_info info;
    assert_ok(slv_keystore_find_key(signer->store, &(slv_name){"a"}, &info, &test_error));
    info.latest_version = SLV_KEY_VERSIONS_MAX - 1;
    assert_ok(slv_keystore_update_key(signer->store, &info, &test_error));
    assert_ok(slv_keystore_rotate_key(signer->store, &(slv_name){"a"}, &info, &test_error));
    CHECK_ALL(signer, {ADMIN, "POST", KEYS "/a/rotate", NULL, 400, REFUSED("too_many_versions")});
}

TEST(a_client_knows_every_code)
{
    for (slv_refusal refusal = SLV_NOT_REFUSED + 1; refusal < SLV_REFUSAL_COUNT; refusal++) {
        slv_refusal_info info = slv_refusal_describe(refusal);
        assert_non_null(info.code);
        assert_int_equal(slv_refusal_status(info.code), info.status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIGNER_TEST(every_route_needs_a_token),
        SIGNER_TEST(an_operation_opens_its_own_routes_and_no_others),
        SIGNER_TEST(a_token_reaches_only_its_keys_and_cannot_tell_which_others_exist),
        SIGNER_TEST(refuses_a_policy_that_it_does_not_fully_understand),
        SIGNER_TEST(denies_a_token_with_a_restriction_from_a_later_version),
        SIGNER_TEST(says_which_paths_and_methods_there_are),
        SIGNER_TEST(creates_keys_as_transit_clients_ask_for_them),
        SIGNER_TEST(refuses_a_rotation_beyond_the_last_version),
        SIGNER_TEST(refuses_malformed_bodies),
        SIGNER_TEST(a_full_disk_is_an_error_that_leaves_no_half_key),
        cmocka_unit_test(a_client_knows_every_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
