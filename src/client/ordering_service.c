#include "client/ordering_service.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "fabric/envelope.h"

typedef struct node {
    slv_orderer_endpoint endpoint;
    slv_orderer *client; /* NULL until it has shown the right genesis block */
    uint64_t height;     /* before the envelope was sent */
    bool has_envelope;
    bool is_down; /* it is passed over, so that its timeout is waited for only once */
} node;

struct slv_ordering_service {
    slv_ordering_config config;
    slv_orderer_list listed;
    node nodes[SLV_ORDERERS_MAX];
    size_t count;
    bool is_bft;
    slv_error failure; /* the latest */
};

slv_status slv_ordering_service_new(const slv_ordering_config *config, slv_view configuration,
                                    slv_ordering_service **service, slv_error *err)
{
    SLV_AUTO(slv_ordering_service_freep) slv_ordering_service *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    const slv_orderer_settings *given = config->settings;
    const slv_orderer_list *listed = &made->listed;
    SLV_TRY(configuration.len ? slv_orderer_list_read(configuration, &made->listed, err) : SLV_OK);
    made->config = *config;
    made->is_bft = listed->is_bft;
    made->count = SLV_OR(given->address_count, listed->count);
    for (size_t i = 0; i < made->count; i++) {
        made->nodes[i].endpoint =
            given->address_count ? (slv_orderer_endpoint){given->addresses[i], listed->tls_roots}
                                 : listed->endpoints[i];
    }
    if (!made->count) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT("name one with --orderer"),
                        "no orderer of %s is known", config->trust->channel);
    }
    *service = SLV_TAKE(made);
    return SLV_OK;
}

void slv_ordering_service_free(slv_ordering_service *service)
{
    if (service) {
        for (size_t i = 0; i < service->count; i++) {
            slv_orderer_free(service->nodes[i].client);
        }
        slv_orderer_list_clear(&service->listed);
        free(service);
    }
}

static slv_status new_client(const slv_ordering_config *config, slv_orderer_endpoint endpoint,
                             slv_orderer **client, slv_error *err)
{
    slv_connection connection = slv_connection_to_one(config->connection, 0);
    connection.peer = endpoint.address;
    connection.channel = config->trust->channel;
    connection.tls_server_name = config->settings->tls_server_name;
    slv_view roots = SLV_EMPTY;
    if (config->settings->tls_ca) {
        connection.tls_ca = config->settings->tls_ca;
    } else if (connection.tls_ca) {
        roots = endpoint.tls_roots;
    }
    return slv_orderer_new(&connection, roots, config->identity, client, err);
}

/* Block 0 also names the consensus, for a caller that had no configuration. */
static slv_status connect_to(slv_ordering_service *service, node *to, slv_error *err)
{
    SLV_AUTO(slv_orderer_freep) slv_orderer *client = NULL;
    slv_block genesis;
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    SLV_TRY(new_client(&service->config, to->endpoint, &client, err));
    SLV_TRY(slv_orderer_fetch(client, 0, &genesis, err));
    SLV_TRY(slv_block_hash_header(&genesis, hash, err));
    if (!slv_view_equal(SLV_VIEW_OF(hash), SLV_VIEW_OF(service->config.trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("check --orderer and --trust"),
                        "its channel %s has another genesis block than the trust file",
                        service->config.trust->channel);
    }
    SLV_AUTO(slv_orderer_list_clear) slv_orderer_list first = {0};
    slv_view envelope;
    if (slv_block_list_next(&genesis.envelopes, &envelope) &&
        slv_orderer_list_read(envelope, &first, NULL) == SLV_OK && first.is_bft) {
        service->is_bft = true;
    }
    to->client = SLV_TAKE(client);
    return SLV_OK;
}

static slv_status ask_height(slv_ordering_service *service, node *of, slv_error *err)
{
    slv_block newest;
    SLV_TRY(of->client ? SLV_OK : connect_to(service, of, err));
    SLV_TRY(slv_orderer_fetch(of->client, SLV_DELIVER_NEWEST, &newest, err));
    of->height = newest.number + 1;
    return SLV_OK;
}

/* For a step that has just left its error in `service->failure`. */
static bool succeeded(slv_ordering_service *service, node *at, slv_status status)
{
    if (status != SLV_OK) {
        SLV_AUTO(slv_writer_clear) slv_writer address = {0};
        slv_write_escaped(&address, slv_view_text(at->endpoint.address));
        slv_error_prefix(&service->failure, "orderer %s", slv_writer_text(&address));
        if (service->count > 1) {
            slv_log_warning("%s", service->failure.message);
        }
        at->is_down = true;
    }
    return status == SLV_OK;
}

static slv_status fail_everywhere(const slv_ordering_service *service, slv_error *err)
{
    const slv_error *last = &service->failure;
    return slv_fail(err, SLV_E_UNAVAILABLE, last->hint, "%s", last->message);
}

slv_status slv_ordering_service_height(slv_ordering_service *service, uint64_t *height,
                                       slv_error *err)
{
    for (node *at = service->nodes; at < service->nodes + service->count; at++) {
        if (!at->is_down && succeeded(service, at, ask_height(service, at, &service->failure))) {
            *height = at->height;
            return SLV_OK;
        }
    }
    return fail_everywhere(service, err);
}

static slv_status send_to(slv_ordering_service *service, node *to, slv_view envelope,
                          slv_error *err)
{
    SLV_TRY(ask_height(service, to, err));
    return slv_orderer_broadcast(to->client, envelope, err);
}

/* An orderer may take an envelope and lose it, while other blocks keep coming. */
static slv_status await_block(const slv_ordering_service *service, const node *from, uint64_t first,
                              slv_view envelope, uint64_t *number, slv_error *err)
{
    int64_t limit_ms = SLV_OR(service->config.connection->timeout_ms, SLV_CONNECTION_TIMEOUT_MS);
    int64_t until_ms = slv_clock_steady_ms() + limit_ms;
    SLV_TRY(slv_orderer_seek(from->client, (slv_seek){first, SLV_DELIVER_ONWARDS}, err));
    while (slv_clock_steady_ms() < until_ms) {
        slv_block block;
        SLV_TRY(slv_orderer_next(from->client, &block, err));
        for (slv_view other; slv_block_list_next(&block.envelopes, &other);) {
            if (slv_view_equal(other, envelope)) {
                *number = block.number;
                return SLV_OK;
            }
        }
    }
    return slv_fail(err, SLV_E_TIMEOUT, SLV_HINT("try again, or allow more time"),
                    "the transaction is in no block after %" PRId64 " ms", limit_ms);
}

/* On Raft each orderer that takes an envelope has it ordered, so the next gets it only after a
 * failure. On BFT any one of them may hold it back, so all get it. */
slv_status slv_ordering_service_order(slv_ordering_service *service, slv_view envelope,
                                      uint64_t *block, slv_error *err)
{
    node *const end = service->nodes + service->count;
    slv_error *why = &service->failure;
    uint64_t first = UINT64_MAX;
    for (node *at = service->nodes; at < end; at++) {
        at->has_envelope = false;
    }
    for (node *at = service->nodes; at < end; at++) {
        for (node *to = at; to < end && (to == at || service->is_bft); to++) {
            if (!to->is_down && !to->has_envelope &&
                succeeded(service, to, send_to(service, to, envelope, why))) {
                to->has_envelope = true;
                first = to->height < first ? to->height : first;
            }
        }
        if (at->has_envelope &&
            succeeded(service, at, await_block(service, at, first, envelope, block, why))) {
            return SLV_OK;
        }
    }
    return fail_everywhere(service, err);
}
