#include "services/endorser/endorser.h"
#include "service/trust_watch.h"

#include <stdlib.h>

#include "base/log.h"
#include "client/trust_file.h"
#include "net/grpc/unary.h"
#include "services/endorser/calls.h"

/* Any answer will do, even that the method is unknown. A peer logs nothing for this one. */
#define PROBE_PATH "/selvage.Probe/Ping"

enum {
    PROBE_EVERY_MS = 1000,
    PROBE_TIMEOUT_MS = 5000,
};

typedef struct endorser {
    slv_service service;
    slv_endorser_channels channels;
    slv_signers signers;
    slv_endorser_calls calls;
    slv_grpc_channel *peer;
    struct event *probe_timer;
    slv_grpc_pending *probe;
    atomic_bool peer_is_down;
    slv_metric *peer_up;
} endorser;

static void endorser_clear(endorser *self)
{
    slv_service_close(&self->service);
    slv_grpc_unary_cancel(self->probe);
    slv_event_free(self->probe_timer);
    slv_grpc_channel_freep(&self->peer);
    slv_signers_clear(&self->signers);
    for (size_t i = 0; i < self->channels.count; i++) {
        slv_trust_clear(&self->channels.trusts[i]);
    }
    free(self->channels.trusts);
    slv_service_clear(&self->service);
}

static slv_status load_channels(slv_endorser_channels *channels, const slv_endorser_config *config,
                                slv_error *err)
{
    slv_trust *trusts = channels->trusts = calloc(config->sidecar.channel_count, sizeof *trusts);
    if (!trusts) {
        return slv_fail_memory(err);
    }
    channels->count = config->sidecar.channel_count;
    for (size_t i = 0; i < channels->count; i++) {
        SLV_TRY(slv_trust_file_read(config->sidecar.trust_files[i], &trusts[i], err));
        for (size_t j = 0; j < i; j++) {
            if (strcmp(trusts[i].channel, trusts[j].channel) == 0) {
                return slv_fail(err, SLV_E_FORMAT, SLV_HINT("list each channel once"),
                                "two trust files are for channel %s", trusts[i].channel);
            }
        }
    }
    return SLV_OK;
}

static slv_status load(endorser *self, const slv_endorser_config *config, slv_error *err)
{
    slv_service *service = &self->service;
    service->name = "endorser";
    SLV_TRY(slv_service_init(service, err));
    SLV_TRY(load_channels(&self->channels, config, err));
    SLV_TRY(slv_service_load_tls(service, &config->sidecar.tls, SLV_TLS_HTTP2, err));
    SLV_TRY(slv_service_load_upstream_tls(service, &config->sidecar.node_tls, err));
    const slv_grpc_channel_config peer = {config->sidecar.node, service->upstream_tls,
                                          .server_name = config->sidecar.node_tls_server_name};
    SLV_TRY(slv_grpc_channel_new(service->loop, &peer, &self->peer, err));
    return slv_signers_init(&self->signers, &config->signers, service, err);
}

/* It goes by a file's channel and genesis alone, which no reload changes. */
static slv_status watch_trust(endorser *self, const slv_endorser_config *config, slv_error *err)
{
    for (size_t i = 0; i < self->channels.count; i++) {
        const slv_trust_use use = {config->sidecar.trust_files[i],
                                   .first = &self->channels.trusts[i]};
        SLV_TRY(slv_service_watch_trust(&self->service, &use, err));
    }
    return SLV_OK;
}

static void on_probed(const slv_grpc_result *result, slv_view reply, void *user)
{
    (void)reply;
    endorser *self = user;
    self->probe = NULL;
    slv_error why;
    bool is_down = result->local && slv_grpc_result_check(result, &why) != SLV_OK;
    if (is_down && !self->peer_is_down) {
        slv_log_error("the peer: %s", why.message);
    } else if (!is_down && self->peer_is_down) {
        slv_log_info("the peer is back");
    }
    self->peer_is_down = is_down;
}

static void on_probe_timer(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    endorser *self = user;
    const slv_grpc_request request = {PROBE_PATH, .timeout_ms = PROBE_TIMEOUT_MS};
    if (!self->probe &&
        slv_grpc_unary(self->peer, &request, on_probed, self, &self->probe, NULL) != SLV_OK) {
        self->peer_is_down = true;
    }
    slv_timer_start(self->probe_timer, PROBE_EVERY_MS);
}

static slv_status watch_peer(endorser *self, slv_error *err)
{
    static const slv_metric_spec peer_up = {SLV_GAUGE, "selvage_endorser_peer_up",
                                            .help = "1 while the peer answers."};
    SLV_TRY(slv_metrics_add(self->service.metrics, &peer_up, &self->peer_up, err));
    self->probe_timer = evtimer_new(slv_loop_base(self->service.loop), on_probe_timer, self);
    if (!self->probe_timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(self->probe_timer, 0);
    return SLV_OK;
}

static slv_status check_ready(void *context, slv_error *err)
{
    const endorser *self = context;
    if (self->peer_is_down) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the endorser's log says why"),
                        "the peer does not answer");
    }
    return slv_signers_check_ready(&self->signers, err);
}

static void collect(void *context)
{
    const endorser *self = context;
    slv_series_set(slv_metric_series(self->peer_up, NULL), !self->peer_is_down);
    slv_signers_collect(&self->signers);
}

static bool is_busy(void *context)
{
    return ((const endorser *)context)->calls.open != NULL;
}

static void abort_work(void *context)
{
    slv_endorser_calls_abort(&((endorser *)context)->calls);
}

slv_status slv_endorser_serve(const slv_endorser_config *config, slv_error *err)
{
    static const slv_grpc_method methods[] = {
        {SLV_PROCESS_PROPOSAL_PATH, .request = slv_endorser_calls_take},
        {0},
    };
    SLV_AUTO(endorser_clear) endorser self = {0};
    SLV_TRY(load(&self, config, err));
    slv_service *service = &self.service;
    service->operations = config->sidecar.has_operations ? &config->sidecar.operations : NULL;
    service->context = &self;
    service->check_ready = check_ready;
    service->collect = collect;
    service->is_busy = is_busy;
    service->abort_work = abort_work;
    self.calls = (slv_endorser_calls){service, &self.channels, self.peer, .signers = &self.signers};
    SLV_TRY(slv_endorser_calls_init(&self.calls, err));
    SLV_TRY(watch_peer(&self, err));
    SLV_TRY(watch_trust(&self, config, err));
    SLV_TRY(slv_service_listen_grpc(service, &config->sidecar.listen, methods, &self.calls, err));
    return slv_service_run(service, err);
}

slv_status slv_endorser_check(const slv_endorser_config *config, slv_error *err)
{
    SLV_AUTO(endorser_clear) endorser self = {0};
    return load(&self, config, err);
}
