/* What recording (metrics.c) and writing (metrics_text.c) both see. */
#ifndef SLV_NET_METRICS_INTERNAL_H
#define SLV_NET_METRICS_INTERNAL_H

#include <stdatomic.h>

#include "net/metrics.h"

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

#endif
