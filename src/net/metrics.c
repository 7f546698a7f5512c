#include "net/metrics.h"

#include <stdlib.h>

#include <uthash.h>
#include <utlist.h>

#include "net/metrics_internal.h"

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
