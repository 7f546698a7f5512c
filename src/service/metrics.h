/* Counters, gauges and histograms, written in Prometheus's text format (version 0.0.4).
 *
 * Metrics are added while a program starts, on one thread. From then on any thread may record and
 * write, without a lock. Recording cannot fail. */
#ifndef SLV_SERVICE_METRICS_H
#define SLV_SERVICE_METRICS_H

#include "base/bytes.h"

#define SLV_METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

#define SLV_METRIC_LABELS_MAX      4
#define SLV_METRIC_BOUNDS_MAX      20
#define SLV_METRIC_SERIES_DEFAULT  256
#define SLV_METRIC_VALUE_MAX_BYTES 256
/* Every label has this value in the series that takes whatever is beyond a limit. */
#define SLV_METRIC_OVERFLOW "(other)"

typedef enum slv_metric_kind {
    SLV_COUNTER,
    SLV_GAUGE,
    SLV_HISTOGRAM,
} slv_metric_kind;

/* The strings outlive the metric, and are valid in Prometheus as they stand. */
typedef struct slv_metric_spec {
    slv_metric_kind kind;
    const char *name;
    const char *help;
    const char *labels[SLV_METRIC_LABELS_MAX];
    size_t series_max;                    /* 0 for the default */
    double bounds[SLV_METRIC_BOUNDS_MAX]; /* of a histogram's buckets: positive and rising */
} slv_metric_spec;

typedef struct slv_metrics slv_metrics;
typedef struct slv_metric slv_metric;
typedef struct slv_series slv_series;

SLV_MUST_CHECK slv_status slv_metrics_new(slv_metrics **metrics, slv_error *err);
void slv_metrics_free(slv_metrics *metrics);
SLV_DEFINE_AUTO(slv_metrics, slv_metrics_free)

/* Copies `spec`. The metric and its series last as long as `metrics`. */
SLV_MUST_CHECK slv_status slv_metrics_add(slv_metrics *metrics, const slv_metric_spec *spec,
                                          slv_metric **metric, slv_error *err);

/* The series with these values, one for each label (NULL for none); it starts at zero. Values may
 * be anyone's bytes. One that is too long, and any series too many, gives the overflow series. */
slv_series *slv_metric_series(slv_metric *metric, const slv_view *values);
#define SLV_LABELS(...) ((const slv_view[]){__VA_ARGS__})

/* For counters, which only rise, and gauges. */
void slv_series_add(slv_series *series, int64_t amount);
/* For gauges, and counters that mirror a count kept elsewhere. */
void slv_series_set(slv_series *series, int64_t value);
/* Sets every series of a gauge to zero. */
void slv_metric_reset(slv_metric *metric);
/* For histograms. */
void slv_series_observe(slv_series *series, double value);

void slv_write_metrics(slv_writer *out, const slv_metrics *metrics);

#endif
