/* The signer's client on a loop, against a server there that gives one answer to everything. */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <stdio.h>

#include "base/encoding.h"
#include "client/signer/client.h"
#include "evidence/formats/seal.h"
#include "fabric/request.h"
#include "net/http/curl_loop.h"
#include "support/grpc.h"
#include "support/keys.h"

enum {
    CALLS = 100
};

typedef struct caller {
    slv_signer_pending pending;
    slv_writer sealed;
    slv_error failure;
} caller;

static struct fixture {
    slv_loop *loop;
    struct evconnlistener *listener;
    struct bufferevent *connections[CALLS];
    size_t connection_count;
    size_t requests;
    slv_writer answer; /* empty for a signer that is silent */
    slv_signer_client *client;
    slv_writer proposal;
    caller callers[CALLS];
    size_t ended;
} f;

/* A request ends with its only closing brace. */
static void on_bytes(struct bufferevent *connection, void *user)
{
    (void)user;
    struct evbuffer *input = bufferevent_get_input(connection);
    if (evbuffer_search(input, "}", 1, NULL).pos >= 0) {
        evbuffer_drain(input, evbuffer_get_length(input));
        f.requests++;
        if (f.answer.len) {
            bufferevent_write(connection, f.answer.data, f.answer.len);
        }
    }
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *from,
                      int from_len, void *user)
{
    (void)listener, (void)from, (void)from_len, (void)user;
    struct bufferevent *connection =
        bufferevent_socket_new(slv_loop_base(f.loop), fd, BEV_OPT_CLOSE_ON_FREE);
    f.connections[f.connection_count++] = connection;
    bufferevent_setcb(connection, on_bytes, NULL, NULL, NULL);
    bufferevent_enable(connection, EV_READ);
}

static slv_writer propose(const char *function)
{
    const slv_request request = {.chaincode = "asset", .function = function};
    const slv_origin origin = {
        .channel = "mychannel", .creator = SLV_LITERAL("\x0a\x07Org1MSP\x12\x03pem"), .unix_ns = 1};
    slv_writer proposed = {0};
    assert_ok(slv_request_propose(&request, &origin, &proposed, &test_error));
    return proposed;
}

static void open_client(int64_t timeout_ms)
{
    f = (struct fixture){.proposal = propose("Transfer")};
    assert_ok(slv_loop_new(&f.loop, &test_error));
    slv_address any = test_any_port();
    slv_address bound;
    int fd;
    assert_ok(slv_address_listen(&any, &fd, &bound, &test_error));
    f.listener =
        evconnlistener_new(slv_loop_base(f.loop), on_accept, NULL, LEV_OPT_CLOSE_ON_FREE, 0, fd);
    const slv_address_string url = slv_address_text(&bound);
    const slv_http_client_config config = {url.text, .timeout_ms = timeout_ms, .loop = f.loop};
    assert_ok(slv_signer_client_new(&config, &f.client, &test_error));
}

static void close_all(void)
{
    slv_signer_client_free(f.client);
    while (f.connection_count) {
        bufferevent_free(f.connections[--f.connection_count]);
    }
    evconnlistener_free(f.listener);
    slv_loop_free(f.loop);
    for (size_t i = 0; i < CALLS; i++) {
        slv_writer_clear(&f.callers[i].sealed);
    }
    slv_writer_clear(&f.answer);
    slv_writer_clear(&f.proposal);
}

static void answer_with(unsigned status, const char *body)
{
    slv_write_format(&f.answer, "HTTP/1.1 %u X\r\nContent-Length: %zu\r\n\r\n%s", status,
                     strlen(body), body);
}

/* Gives the sealed proposal. */
static slv_writer answer_with_seal(const char *function, slv_seal_mode mode)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_44);
    SLV_AUTO(slv_writer_clear) slv_writer bytes = propose(function);
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    slv_writer sealed = {0};
    slv_proposed proposed;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    assert_ok(slv_proposed_parse(slv_writer_view(&bytes), &proposed, &test_error));
    assert_ok(slv_seal_apply(&proposed, &(slv_sealing){.key = key, .mode = mode}, &sealed, digest,
                             &test_error));
    slv_write_text(&body, "{\"proposal\":\"");
    slv_write_base64(&body, slv_writer_view(&sealed));
    slv_write_text(&body, "\"}");
    answer_with(200, slv_writer_text(&body));
    return sealed;
}

static void on_done(const slv_error *failure, const cJSON *reply, void *user)
{
    assert_true(!failure != !reply);
    ((caller *)user)->failure = failure ? *failure : (slv_error){0};
    f.ended++;
}

static void start(size_t index)
{
    caller *c = &f.callers[index];
    c->pending = (slv_signer_pending){f.client, on_done, .user = c};
    assert_ok(slv_signer_client_start_seal(&c->pending, "alice", slv_writer_view(&f.proposal),
                                           "inline", &c->sealed, &test_error));
}

/* Asks for an inline endorsement seal with transient data. */
static const slv_error *answer_for_endorsement(slv_seal_mode mode, bool same_transient,
                                               bool is_signed)
{
    static const uint8_t macs[2][SLV_SHA384_BYTES] = {{1}, {2}};
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_44);
    SLV_AUTO(slv_writer_clear) slv_writer made = {0};
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    slv_seal_subject subject = {SLV_ENDORSEMENT_SEAL, .transient = SLV_VIEW_OF(macs[0])};
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    slv_seal seal;
    assert_ok(slv_envelope_seal_make(&subject, &(slv_sealing){.key = key, .mode = mode}, &made,
                                     digest, &test_error));
    assert_ok(slv_envelope_seal_parse(slv_writer_view(&made), subject.kind, &seal, &test_error));
    slv_write_text(&body, "{\"seal\":\"");
    slv_write_base64(&body, is_signed ? slv_writer_view(&made) : seal.covered);
    slv_write_text(&body, "\"}");
    slv_writer_truncate(&f.answer, 0);
    answer_with(200, slv_writer_text(&body));

    caller *c = &f.callers[f.ended];
    size_t before = f.ended;
    subject.transient = SLV_VIEW_OF(macs[same_transient ? 0 : 1]);
    c->pending = (slv_signer_pending){f.client, on_done, .user = c};
    assert_ok(slv_signer_client_start_seal_subject(&c->pending, NULL, &subject, "inline",
                                                   &c->sealed, &test_error));
    test_wait(f.loop, f.ended > before);
    assert_view_equal(slv_writer_view(&c->sealed),
                      c->failure.status == SLV_OK ? slv_writer_view(&made) : SLV_EMPTY);
    return &c->failure;
}

static void assert_unverified(const slv_error *failure, const char *words)
{
    assert_int_equal(failure->status, SLV_E_VERIFY);
    assert_non_null(strstr(failure->message, words));
}

static void assert_seal_fails(slv_status status, const char *words)
{
    start(0);
    test_wait(f.loop, f.ended == 1);
    assert_int_equal(f.callers[0].failure.status, status);
    assert_non_null(strstr(f.callers[0].failure.message, words));
    assert_int_equal(f.callers[0].sealed.len, 0);
    close_all();
}

TEST(seals_many_at_once_over_few_connections)
{
    open_client(TEST_PATIENCE_MS);
    SLV_AUTO(slv_writer_clear) slv_writer sealed = answer_with_seal("Transfer", SLV_SEAL_INLINE);
    for (size_t i = 0; i < CALLS; i++) {
        start(i);
    }
    test_wait(f.loop, f.ended == CALLS);
    for (size_t i = 0; i < CALLS; i++) {
        assert_int_equal(f.callers[i].failure.status, SLV_OK);
        assert_true(
            slv_view_equal(slv_writer_view(&f.callers[i].sealed), slv_writer_view(&sealed)));
    }
    assert_in_range(f.connection_count, 2, SLV_CURL_CONNECTIONS_MAX);
    close_all();
}

TEST(refuses_a_seal_on_another_proposal)
{
    open_client(TEST_PATIENCE_MS);
    SLV_AUTO(slv_writer_clear) slv_writer sealed = answer_with_seal("Burn", SLV_SEAL_INLINE);
    assert_seal_fails(SLV_E_VERIFY, "the signer's answer");
}

TEST(refuses_a_weaker_mode_than_was_asked_for)
{
    open_client(TEST_PATIENCE_MS);
    SLV_AUTO(slv_writer_clear) slv_writer sealed = answer_with_seal("Transfer", SLV_SEAL_ROLLUP);
    assert_seal_fails(SLV_E_VERIFY, "another mode");
}

TEST(takes_only_the_seal_of_a_subject_that_was_asked_for)
{
    open_client(TEST_PATIENCE_MS);
    assert_int_equal(answer_for_endorsement(SLV_SEAL_INLINE, true, true)->status, SLV_OK);
    assert_unverified(answer_for_endorsement(SLV_SEAL_ROLLUP, true, true), "not inline");
    assert_unverified(answer_for_endorsement(SLV_SEAL_INLINE, false, true), "other transient");
    assert_unverified(answer_for_endorsement(SLV_SEAL_ROLLUP, true, false), "no signature");
    close_all();
}

TEST(gives_the_signers_own_refusal)
{
    open_client(TEST_PATIENCE_MS);
    answer_with(403, "{\"errors\":[\"it was revoked\"],\"code\":\"key_revoked\"}");
    assert_seal_fails(SLV_E_DENIED, "it was revoked");
}

TEST(gives_up_on_a_silent_signer)
{
    open_client(20);
    assert_seal_fails(SLV_E_TIMEOUT, "signer at");
}

TEST(ends_calls_with_the_client_unless_they_were_cancelled)
{
    open_client(TEST_PATIENCE_MS);
    start(0);
    start(1);
    test_wait(f.loop, f.requests == 2);
    slv_signer_client_cancel(&f.callers[0].pending);
    slv_signer_client_free(SLV_TAKE(f.client));
    assert_int_equal(f.ended, 1);
    assert_int_equal(f.callers[1].failure.status, SLV_E_UNAVAILABLE);
    close_all();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seals_many_at_once_over_few_connections),
        cmocka_unit_test(refuses_a_seal_on_another_proposal),
        cmocka_unit_test(refuses_a_weaker_mode_than_was_asked_for),
        cmocka_unit_test(takes_only_the_seal_of_a_subject_that_was_asked_for),
        cmocka_unit_test(gives_the_signers_own_refusal),
        cmocka_unit_test(gives_up_on_a_silent_signer),
        cmocka_unit_test(ends_calls_with_the_client_unless_they_were_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
