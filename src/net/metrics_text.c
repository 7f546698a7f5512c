/* Prometheus's text format. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "net/metrics_internal.h"

static const char *const kind_names[] = {
    [SLV_COUNTER] = "counter",
    [SLV_GAUGE] = "gauge",
    [SLV_HISTOGRAM] = "histogram",
};

/* One byte that is not UTF-8 would fail the whole scrape, so it becomes the text \xNN, as do
 * controls. A backslash becomes \x5c: two values must never come out alike. */
static void write_value(slv_writer *out, slv_view value)
{
    SLV_AUTO(slv_writer_clear) slv_writer safe = {0};
    while (value.len) {
        uint32_t point = 0;
        size_t len = slv_utf8_decode(value, &point);
        if (value.data[0] == '\\') {
            slv_write_text(&safe, "\\x5c");
        } else {
            slv_write_escaped(&safe, slv_view_head(value, SLV_OR(len, 1)));
        }
        value = slv_view_skip(value, SLV_OR(len, 1));
    }
    for (size_t i = 0; i < safe.len; i++) {
        if (safe.data[i] == '\\' || safe.data[i] == '"') {
            slv_write_u8(out, '\\');
        }
        slv_write_u8(out, safe.data[i]);
    }
    out->failed |= safe.failed;
}

/* Everything before the number. `bound` is a bucket's, or NULL. */
static void write_name(slv_writer *out, const slv_series *series, const char *suffix,
                       const char *bound)
{
    const slv_metric *metric = series->metric;
    slv_write_format(out, "%s%s", metric->spec.name, suffix);
    for (size_t i = 0; i < metric->label_count; i++) {
        slv_write_format(out, "%c%s=\"", i ? ',' : '{', metric->spec.labels[i]);
        write_value(out, series->values[i]);
        slv_write_u8(out, '"');
    }
    if (bound) {
        slv_write_format(out, "%cle=\"%s\"", metric->label_count ? ',' : '{', bound);
    }
    slv_write_text(out, metric->label_count || bound ? "} " : " ");
}

/* The count is the buckets' own total, so the two agree even while others record. */
static void write_histogram(slv_writer *out, const slv_series *series)
{
    uint64_t count = 0;
    for (size_t i = 0; i <= series->metric->bound_count; i++) {
        char bound[32] = "+Inf";
        if (i < series->metric->bound_count) {
            (void)snprintf(bound, sizeof(bound), "%.15g", series->metric->spec.bounds[i]);
        }
        count += series->buckets[i];
        write_name(out, series, "_bucket", bound);
        slv_write_format(out, "%" PRIu64 "\n", count);
    }
    write_name(out, series, "_sum", NULL);
    slv_write_format(out, "%.15g\n", atomic_load(&series->sum));
    write_name(out, series, "_count", NULL);
    slv_write_format(out, "%" PRIu64 "\n", count);
}

static void write_series(slv_writer *out, const slv_series *series)
{
    if (series && series->metric->spec.kind == SLV_HISTOGRAM) {
        write_histogram(out, series);
    } else if (series) {
        write_name(out, series, "", NULL);
        slv_write_format(out, "%" PRId64 "\n", atomic_load(&series->value));
    }
}

void slv_write_metrics(slv_writer *out, const slv_metrics *metrics)
{
    for (const slv_metric *metric = metrics->first; metric; metric = metric->next) {
        const slv_metric_spec *spec = &metric->spec;
        slv_write_format(out, "# HELP %s %s\n# TYPE %s %s\n", spec->name, spec->help, spec->name,
                         kind_names[spec->kind]);
        for (size_t i = 0; i < metric->slot_count; i++) {
            write_series(out, metric->slots[i]);
        }
        write_series(out, metric->overflowed ? metric->overflow : NULL);
    }
}
