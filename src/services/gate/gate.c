#include "services/gate/gate.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "net/descriptors.h"
#include "services/gate/calls.h"

enum {
    FIRST_VIEW_MS = 2000,
    CONNECTIONS_MAX = 8192, /* a peer has one for each channel, and one for its Gateway */
    DESCRIPTORS_PER_CHANNEL = 32,
    SPARE_DESCRIPTORS = 256,
};

enum {
    ENFORCING,
    VIEW_HEIGHT,
    VIEW_AGE,
    KEPT,
    OVERDUE,
    POSTED,
    GAUGES
};

typedef struct served_gate {
    slv_gate gate;
    slv_metric *gauges[GAUGES];
} served_gate;

static size_t channel_count(const slv_gate *gate)
{
    return gate->channels ? gate->config->sidecar.channel_count : 0;
}

static void gate_clear(served_gate *self)
{
    slv_gate *gate = &self->gate;
    slv_service_close(&gate->service);
    slv_worker_free(gate->for_large);
    slv_grpc_channel_freep(&gate->broadcasts);
    slv_grpc_channel_freep(&gate->deliveries);
    for (size_t i = 0; i < channel_count(gate); i++) {
        slv_gate_channel_free(gate->channels[i]);
    }
    free(gate->channels);
    slv_gate_keeper_free(gate->keeper);
    slv_gate_state_clear(&gate->state);
    slv_gate_refusals_clear(&gate->refusals);
    slv_service_clear(&gate->service);
}

slv_gate_channel *slv_gate_find_channel(const slv_gate *gate, slv_view name)
{
    for (size_t i = 0; i < channel_count(gate) && gate->channels[i]; i++) {
        if (slv_view_is(name, gate->channels[i]->first_trust.channel)) {
            return gate->channels[i];
        }
    }
    return NULL;
}

static slv_status load_channels(slv_gate *gate, slv_error *err)
{
    const slv_gate_config *config = gate->config;
    const slv_sidecar_config *sidecar = &config->sidecar;
    gate->orderer_address = slv_address_text(&sidecar->node);
    gate->orderer = (slv_connection){.peer = gate->orderer_address.text,
                                     .msp_id = config->msp_id,
                                     .msp_dir = config->msp_dir,
                                     .tls_ca = sidecar->node_tls.ca,
                                     .tls_server_name = sidecar->node_tls_server_name};
    gate->channels = calloc(sidecar->channel_count, sizeof(slv_gate_channel *));
    if (!gate->channels) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < sidecar->channel_count; i++) {
        SLV_TRY(slv_gate_channel_new(config, &gate->orderer, sidecar->trust_files[i],
                                     &gate->channels[i], err));
        const char *name = gate->channels[i]->first_trust.channel;
        if (slv_gate_find_channel(gate, slv_view_text(name)) != gate->channels[i]) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("list each channel once"),
                            "two trust files are for channel %s", name);
        }
    }
    return SLV_OK;
}

static slv_status load(slv_gate *gate, slv_error *err)
{
    const slv_sidecar_config *sidecar = &gate->config->sidecar;
    slv_service *service = &gate->service;
    service->name = "gate";
    SLV_TRY(slv_service_init(service, err));
    SLV_TRY(slv_service_load_tls(service, &sidecar->tls, SLV_TLS_HTTP2, err));
    SLV_TRY(slv_service_load_upstream_tls(service, &sidecar->node_tls, err));
    const slv_grpc_channel_config orderer = {sidecar->node, service->upstream_tls,
                                             .server_name = sidecar->node_tls_server_name};
    SLV_TRY(slv_grpc_channel_new(service->loop, &orderer, &gate->broadcasts, err));
    SLV_TRY(slv_grpc_channel_new(service->loop, &orderer, &gate->deliveries, err));
    return load_channels(gate, err);
}

static slv_status check_ready(void *context, slv_error *err)
{
    const slv_gate *gate = &((served_gate *)context)->gate;
    for (size_t i = 0; i < channel_count(gate); i++) {
        const slv_gate_channel *channel = gate->channels[i];
        if (!slv_gate_channel_is_fresh(channel, slv_key_view_read_status(channel->keys))) {
            return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the gate's log says why"),
                            "the gate has not had the newest blocks of %s from its orderer",
                            channel->first_trust.channel);
        }
    }
    return SLV_OK;
}

static void collect_signatures(const served_gate *self, const slv_gate_channel *channel)
{
    const slv_view name = slv_view_text(channel->first_trust.channel);
    uint64_t kept;
    uint64_t overdue;
    if (slv_gate_signatures_count(&channel->state->signatures,
                                  SLV_VIEW_OF(channel->first_trust.genesis), &kept, &overdue,
                                  NULL) == SLV_OK) {
        slv_series_set(slv_metric_series(self->gauges[KEPT], &name), (int64_t)kept);
        slv_series_set(slv_metric_series(self->gauges[OVERDUE], &name), (int64_t)overdue);
    }
    slv_series_set(slv_metric_series(self->gauges[POSTED], &name), channel->poster.posted);
}

static void collect(void *context)
{
    const served_gate *self = context;
    const slv_gate *gate = &self->gate;
    slv_series_set(slv_metric_series(self->gauges[ENFORCING], NULL), gate->config->enforces);
    for (size_t i = 0; i < channel_count(gate); i++) {
        const slv_view name = slv_view_text(gate->channels[i]->first_trust.channel);
        const slv_key_view_status view = slv_key_view_read_status(gate->channels[i]->keys);
        slv_series_set(slv_metric_series(self->gauges[VIEW_HEIGHT], &name), (int64_t)view.height);
        slv_series_set(slv_metric_series(self->gauges[VIEW_AGE], &name),
                       view.age_ms == INT64_MAX ? -1 : view.age_ms / 1000);
        collect_signatures(self, gate->channels[i]);
    }
}

static slv_status add_metrics(served_gate *self, slv_error *err)
{
    static const slv_metric_spec gauges[GAUGES] = {
        [ENFORCING] = {SLV_GAUGE, "selvage_gate_enforcing",
                       .help = "1 in the mode enforce, and 0 in observe."},
        [VIEW_HEIGHT] = {SLV_GAUGE, "selvage_gate_view_height",
                         "The blocks that the view of the keys has read.", .labels = {"channel"}},
        [KEPT] = {SLV_GAUGE, "selvage_gate_kept_signatures",
                  "Stripped signatures whose seals the ledger does not prove yet.",
                  .labels = {"channel"}},
        [OVERDUE] = {SLV_GAUGE, "selvage_gate_overdue_signatures",
                     "Those of them that were posted and have not landed, or whose key is revoked.",
                     .labels = {"channel"}},
        [POSTED] = {SLV_COUNTER, "selvage_gate_posted_signatures_total",
                    "Signatures that the gate posted for want of a roll-up.",
                    .labels = {"channel"}},
        [VIEW_AGE] = {SLV_GAUGE, "selvage_gate_view_age_seconds",
                      "Time since the orderer reported a height that the view has reached; -1 "
                      "before the first, and after a failure.",
                      .labels = {"channel"}},
    };
    static const slv_metric_spec envelopes = {
        SLV_COUNTER, "selvage_gate_envelopes_total",
        "Envelopes that were admitted, passed unchecked, refused, or would have been refused.",
        .labels = {"channel", "outcome"}, .series_max = 1024};
    static const slv_metric_spec open_calls = {SLV_GAUGE, "selvage_gate_open_calls",
                                               .help = "Broadcast and Deliver streams."};
    static const slv_metric_spec check_seconds = {
        SLV_HISTOGRAM, "selvage_gate_check_seconds", "The time to read and judge an envelope.",
        .bounds = {0.00005, 0.0001, 0.0002, 0.0005, 0.001, 0.0025, 0.01, 0.1, 1}};
    slv_gate *gate = &self->gate;
    slv_metrics *metrics = gate->service.metrics;
    for (size_t i = 0; i < GAUGES; i++) {
        SLV_TRY(slv_metrics_add(metrics, &gauges[i], &self->gauges[i], err));
    }
    slv_metric *open;
    slv_metric *seconds;
    SLV_TRY(slv_metrics_add(metrics, &envelopes, &gate->envelopes, err));
    SLV_TRY(slv_metrics_add(metrics, &open_calls, &open, err));
    SLV_TRY(slv_metrics_add(metrics, &check_seconds, &seconds, err));
    gate->open_calls = slv_metric_series(open, NULL);
    gate->check_seconds = slv_metric_series(seconds, NULL);
    return slv_gate_refusals_init(&gate->refusals, metrics, err);
}

/* Those of a channel that has left 'trust' can be neither posted nor dropped, so their number
 * stands until the next start. Whoever waits for the gauge to reach 0 must see them. */
static slv_status report_orphans(served_gate *self, slv_error *err)
{
    slv_gate *gate = &self->gate;
    slv_gate_signatures *signatures = &gate->state.signatures;
    uint64_t orphans;
    SLV_TRY(slv_gate_signatures_count_all(signatures, &orphans, err));
    for (size_t i = 0; i < channel_count(gate); i++) {
        uint64_t kept;
        uint64_t overdue;
        SLV_TRY(slv_gate_signatures_count(
            signatures, SLV_VIEW_OF(gate->channels[i]->first_trust.genesis), &kept, &overdue, err));
        orphans -= kept;
    }
    if (orphans) {
        slv_log_error("cannot post %" PRIu64
                      " kept signature%s of a channel that has no trust file "
                      "here; put that file back in 'trust'",
                      orphans, slv_plural(orphans));
        const slv_view unnamed = SLV_EMPTY;
        slv_series_set(slv_metric_series(self->gauges[KEPT], &unnamed), (int64_t)orphans);
        slv_series_set(slv_metric_series(self->gauges[OVERDUE], &unnamed), (int64_t)orphans);
    }
    return SLV_OK;
}

/* The first calls would otherwise find no keys. A view that fails says so in the log. */
static slv_status start_channels(slv_gate *gate, slv_error *err)
{
    SLV_TRY(slv_gate_keeper_new(gate->service.loop, &gate->state.signatures, &gate->keeper, err));
    for (size_t i = 0; i < channel_count(gate); i++) {
        SLV_TRY(slv_gate_channel_start(gate->channels[i], &gate->state, err));
        SLV_TRY(slv_gate_channel_watch(gate->channels[i], &gate->service, err));
    }
    const int64_t until_ms = slv_clock_steady_ms() + FIRST_VIEW_MS;
    for (size_t i = 0; i < channel_count(gate); i++) {
        const int64_t left_ms = until_ms - slv_clock_steady_ms();
        if (left_ms <= 0 ||
            slv_key_view_await(gate->channels[i]->keys, left_ms, NULL) == SLV_E_TIMEOUT) {
            break;
        }
    }
    return SLV_OK;
}

static cJSON *report(void *context)
{
    slv_gate *gate = &((served_gate *)context)->gate;
    cJSON *body = slv_json_pack("{s:s}", "mode", gate->config->enforces ? "enforce" : "observe");
    if (slv_json_merge(body, slv_gate_refusals_report(&gate->refusals)) != 0) {
        cJSON_Delete(SLV_TAKE(body));
    }
    return body;
}

static bool is_busy(void *context)
{
    return slv_gate_calls_are_busy(&((served_gate *)context)->gate);
}

static void abort_work(void *context)
{
    slv_gate_calls_abort(&((served_gate *)context)->gate);
}

slv_status slv_gate_serve(const slv_gate_config *config, slv_error *err)
{
    SLV_AUTO(gate_clear) served_gate self = {.gate.config = config};
    slv_gate *gate = &self.gate;
    slv_service *service = &gate->service;
    slv_allow_descriptors(CONNECTIONS_MAX +
                              DESCRIPTORS_PER_CHANNEL * config->sidecar.channel_count +
                              SPARE_DESCRIPTORS,
                          CONNECTIONS_MAX);
    SLV_TRY(load(gate, err));
    service->operations = config->sidecar.has_operations ? &config->sidecar.operations : NULL;
    service->max_connections = CONNECTIONS_MAX;
    service->context = &self;
    service->check_ready = check_ready;
    service->collect = collect;
    service->report_path = "/refusals";
    service->report = report;
    service->is_busy = is_busy;
    service->abort_work = abort_work;
    SLV_TRY(add_metrics(&self, err));
    SLV_TRY(slv_gate_state_open(&gate->state, config->state, err));
    SLV_TRY(report_orphans(&self, err));
    SLV_TRY(slv_worker_new(service->loop, &gate->for_large, err));
    SLV_TRY(start_channels(gate, err));
    if (!config->enforces) {
        slv_log_warning("the mode is observe: envelopes are ordered whatever their seals");
    }
    SLV_TRY(slv_service_listen_grpc(service, &config->sidecar.listen, slv_gate_methods, gate, err));
    return slv_service_run(service, err);
}

slv_status slv_gate_check(const slv_gate_config *config, slv_error *err)
{
    SLV_AUTO(gate_clear) served_gate self = {.gate.config = config};
    SLV_TRY(load(&self.gate, err));
    return slv_gate_state_check(config->state, err);
}
