#include <pthread.h>

#include "net/http/client.h"
#include "service/service.h"
#include "support/support.h"

#define THREADS 4
#define ROUNDS  2000

static slv_metric *add(slv_metrics **metrics, slv_metric_spec spec)
{
    slv_metric *metric = NULL;
    spec.name = "m";
    spec.help = "Help";
    assert_ok(slv_metrics_new(metrics, &test_error));
    assert_ok(slv_metrics_add(*metrics, &spec, &metric, &test_error));
    return metric;
}

static void count(slv_metric *metric, slv_view value)
{
    slv_series_add(slv_metric_series(metric, &value), 1);
}

static void assert_shows(const slv_metrics *metrics, const char *lines)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_metrics(&text, metrics);
    if (!strstr(slv_writer_text(&text), lines)) {
        fail_msg("%s is not in %s", lines, slv_writer_text(&text));
    }
}

TEST(buckets_are_cumulative_and_include_their_bound)
{
    SLV_AUTO(slv_metrics_freep) slv_metrics *metrics = NULL;
    slv_metric *metric = add(&metrics, (slv_metric_spec){SLV_HISTOGRAM, .bounds = {0.5, 2}});
    const double values[] = {0.5, 1, 7};
    for (size_t i = 0; i < SLV_COUNT(values); i++) {
        slv_series_observe(slv_metric_series(metric, NULL), values[i]);
    }
    assert_shows(metrics, "# HELP m Help\n# TYPE m histogram\nm_bucket{le=\"0.5\"} 1\n"
                          "m_bucket{le=\"2\"} 2\nm_bucket{le=\"+Inf\"} 3\nm_sum 8.5\nm_count 3\n");
}

TEST(a_label_value_stays_text_and_stays_distinct)
{
    SLV_AUTO(slv_metrics_freep) slv_metrics *metrics = NULL;
    slv_metric *metric = add(&metrics, (slv_metric_spec){SLV_COUNTER, .labels = {"who"}});
    count(metric, SLV_LITERAL("\"} 9\n\xff\xc3\xa9"));
    count(metric, SLV_LITERAL("\\xff"));
    assert_shows(metrics, "\nm{who=\"\\\"} 9\\\\x0a\\\\xff\xc3\xa9\"} 1\n");
    assert_shows(metrics, "\nm{who=\"\\\\x5cxff\"} 1\n");
}

TEST(what_is_beyond_a_limit_shares_one_series)
{
    SLV_AUTO(slv_metrics_freep) slv_metrics *metrics = NULL;
    slv_metric *metric =
        add(&metrics, (slv_metric_spec){SLV_COUNTER, .labels = {"who"}, .series_max = 2});
    const uint8_t too_long[SLV_METRIC_VALUE_MAX_BYTES + 1] = {0};
    count(metric, SLV_VIEW_OF(too_long));
    count(metric, SLV_LITERAL(SLV_METRIC_OVERFLOW));
    for (const char *who = "abcda"; *who; who++) {
        count(metric, SLV_VIEW(who, 1));
    }
    assert_shows(metrics, "m{who=\"a\"} 2\n");
    assert_shows(metrics, "m{who=\"b\"} 1\n");
    assert_shows(metrics, "m{who=\"(other)\"} 4\n");
}

static void *count_often(void *metric)
{
    for (size_t i = 0; i < ROUNDS; i++) {
        count(metric, SLV_VIEW(&"ab"[i % 2], 1));
    }
    return NULL;
}

TEST(threads_lose_no_count)
{
    SLV_AUTO(slv_metrics_freep) slv_metrics *metrics = NULL;
    slv_metric *metric = add(&metrics, (slv_metric_spec){SLV_COUNTER, .labels = {"who"}});
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, count_often, metric), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_shows(metrics, "m{who=\"a\"} 4000\n");
    assert_shows(metrics, "m{who=\"b\"} 4000\n");
}

static slv_status never_ready(void *context, slv_error *err)
{
    (void)context;
    return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the view is stale");
}

static void set_to_seven(void *metric)
{
    slv_series_set(slv_metric_series(metric, NULL), 7);
}

static void expect(slv_http_client *client, const char *method, const char *path, unsigned status,
                   const char *text)
{
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    unsigned got = 0;
    assert_ok(slv_http_client_call(client, method, path, SLV_EMPTY, &got, &reply, &test_error));
    assert_int_equal(got, status);
    assert_non_null(strstr(slv_writer_text(&reply), text));
}

TEST(the_operations_server_asks_its_callbacks)
{
    const slv_address address = {.host = "127.0.0.1"};
    SLV_AUTO(slv_service_clear)
    slv_service service = {"test", &address, .check_ready = never_ready, .collect = set_to_seven};
    assert_ok(slv_service_init(&service, &test_error));
    const slv_metric_spec spec = {SLV_GAUGE, "m", .help = "Seven"};
    slv_metric *gauge = NULL;
    assert_ok(slv_metrics_add(service.metrics, &spec, &gauge, &test_error));
    service.context = gauge;
    assert_ok(slv_service_open(&service, &test_error));
    slv_address_string url = slv_address_text(slv_http_server_address(service.operations_server));
    SLV_AUTO(slv_http_client_freep) slv_http_client *client = NULL;
    assert_ok(
        slv_http_client_new(&(slv_http_client_config){.url = url.text}, &client, &test_error));
    expect(client, "GET", "/healthz", 200, "ok");
    expect(client, "GET", "/readyz", 503, "the view is stale");
    expect(client, "GET", "/metrics", 200, "\nm 7\n");
    expect(client, "POST", "/metrics", 405, "method_not_allowed");
    expect(client, "GET", "/", 404, "unknown_route");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_are_cumulative_and_include_their_bound),
        cmocka_unit_test(a_label_value_stays_text_and_stays_distinct),
        cmocka_unit_test(what_is_beyond_a_limit_shares_one_series),
        cmocka_unit_test(threads_lose_no_count),
        cmocka_unit_test(the_operations_server_asks_its_callbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
