#include "service/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include <uthash.h>
#include <utlist.h>

#include "base/text.h"

struct slv_series {
    const slv_metric *metric;
    _Atomic int64_t value;
    _Atomic double sum;
    _Atomic uint64_t buckets[SLV_METRIC_BOUNDS_MAX + 1]; /* each counts its own range only */
    slv_view values[SLV_METRIC_LABELS_MAX];
    uint8_t text[]; /* what `values` point to */
};

struct slv_metric {
    slv_metric_spec spec;
    size_t label_count;
    size_t bound_count;
    slv_metric *next;
    slv_series *overflow;
    atomic_bool overflowed;
    atomic_size_t series_count;
    /* Open addressing, at most half full. A slot is filled once and never emptied, which is why
     * readers need no lock. */
    size_t slot_count;
    slv_series *_Atomic slots[];
};

struct slv_metrics {
    slv_metric *first;
};

slv_status slv_metrics_new(slv_metrics **metrics, slv_error *err)
{
    *metrics = calloc(1, sizeof(**metrics));
    return *metrics ? SLV_OK : slv_fail_memory(err);
}

static void metric_free(slv_metric *metric)
{
    for (size_t i = 0; i < metric->slot_count; i++) {
        free(metric->slots[i]);
    }
    free(metric->overflow);
    free(metric);
}
SLV_DEFINE_AUTO(slv_metric, metric_free)

void slv_metrics_free(slv_metrics *metrics)
{
    while (metrics && metrics->first) {
        slv_metric *metric = metrics->first;
        metrics->first = metric->next;
        metric_free(metric);
    }
    free(metrics);
}

static slv_series *series_new(const slv_metric *metric, const slv_view *values)
{
    size_t len = 0;
    for (size_t i = 0; i < metric->label_count; i++) {
        len += values[i].len;
    }
    slv_series *series = calloc(1, sizeof(*series) + len);
    if (!series) {
        return NULL;
    }
    series->metric = metric;
    uint8_t *text = series->text;
    for (size_t i = 0; i < metric->label_count; i++) {
        series->values[i] = SLV_VIEW(text, values[i].len);
        text = values[i].len ? mempcpy(text, values[i].data, values[i].len) : text;
    }
    return series;
}

slv_status slv_metrics_add(slv_metrics *metrics, const slv_metric_spec *spec, slv_metric **metric,
                           slv_error *err)
{
    size_t series_max = spec->labels[0] ? SLV_OR(spec->series_max, SLV_METRIC_SERIES_DEFAULT) : 0;
    SLV_AUTO(metric_freep)
    slv_metric *made = calloc(1, sizeof(*made) + 2 * series_max * sizeof(made->slots[0]));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->spec = *spec;
    made->spec.series_max = series_max;
    made->slot_count = 2 * series_max;
    slv_view others[SLV_METRIC_LABELS_MAX] = {0};
    while (made->label_count < SLV_METRIC_LABELS_MAX && spec->labels[made->label_count]) {
        others[made->label_count++] = SLV_LITERAL(SLV_METRIC_OVERFLOW);
    }
    while (made->bound_count < SLV_METRIC_BOUNDS_MAX && spec->bounds[made->bound_count] > 0) {
        made->bound_count++;
    }
    made->overflowed = !made->label_count; /* then it is the only series, and always shown */
    made->overflow = series_new(made, others);
    if (!made->overflow) {
        return slv_fail_memory(err);
    }
    LL_APPEND(metrics->first, made);
    *metric = SLV_TAKE(made);
    return SLV_OK;
}

static bool has_values(const slv_series *series, const slv_view *values)
{
    for (size_t i = 0; i < series->metric->label_count; i++) {
        if (!slv_view_equal(series->values[i], values[i])) {
            return false;
        }
    }
    return true;
}

static size_t first_slot(const slv_metric *metric, const slv_view *values)
{
    size_t mixed = 0;
    for (size_t i = 0; i < metric->label_count; i++) {
        unsigned hash = 0;
        HASH_FNV(values[i].data, (unsigned)values[i].len, hash);
        mixed = mixed * 31 + hash;
    }
    return mixed % metric->slot_count;
}

/* Gives what is in the slot afterwards: ours, another thread's, or NULL if there is no room. */
static slv_series *fill(slv_metric *metric, size_t slot, const slv_view *values)
{
    bool room = metric->series_count++ < metric->spec.series_max;
    slv_series *fresh = room ? series_new(metric, values) : NULL;
    slv_series *empty = NULL;
    if (!fresh || !atomic_compare_exchange_strong(&metric->slots[slot], &empty, fresh)) {
        metric->series_count--;
        free(fresh);
    }
    return metric->slots[slot];
}

static slv_series *find_or_add(slv_metric *metric, const slv_view *values)
{
    for (size_t slot = first_slot(metric, values);; slot = (slot + 1) % metric->slot_count) {
        slv_series *series = metric->slots[slot];
        series = series ? series : fill(metric, slot, values);
        if (!series || has_values(series, values)) {
            return series;
        }
    }
}

slv_series *slv_metric_series(slv_metric *metric, const slv_view *values)
{
    bool fits = metric->label_count > 0;
    for (size_t i = 0; i < metric->label_count; i++) {
        fits = fits && values[i].len <= SLV_METRIC_VALUE_MAX_BYTES;
    }
    slv_series *series =
        fits && !has_values(metric->overflow, values) ? find_or_add(metric, values) : NULL;
    if (series) {
        return series;
    }
    metric->overflowed = true;
    return metric->overflow;
}

void slv_series_add(slv_series *series, int64_t amount)
{
    series->value += amount;
}

void slv_series_set(slv_series *series, int64_t value)
{
    series->value = value;
}

void slv_metric_reset(slv_metric *metric)
{
    for (size_t i = 0; i < metric->slot_count; i++) {
        slv_series *series = metric->slots[i];
        if (series) {
            slv_series_set(series, 0);
        }
    }
    slv_series_set(metric->overflow, 0);
}

void slv_series_observe(slv_series *series, double value)
{
    size_t bucket = 0;
    while (bucket < series->metric->bound_count && value > series->metric->spec.bounds[bucket]) {
        bucket++;
    }
    series->buckets[bucket]++;
    double sum = series->sum; /* `+=` on an atomic double would need libatomic */
    while (!atomic_compare_exchange_weak(&series->sum, &sum, sum + value)) {
    }
}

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
