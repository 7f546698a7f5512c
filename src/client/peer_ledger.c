#include "client/peer_ledger.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/encoding.h"

/* A Gateway would fall back on the peers of other organisations, which could leave a revocation
 * out. */
slv_status slv_peer_ledger_new(const slv_connection *connection, const slv_trust *trust,
                               slv_peer_ledger **ledger, slv_error *err)
{
    SLV_AUTO(slv_peer_ledger_freep) slv_peer_ledger *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    slv_connection on_channel = *connection;
    on_channel.channel = trust->channel;
    made->registry = (slv_registry_client){.trust = trust, .only_msp_id = connection->msp_id};
    SLV_TRY(slv_gateway_open(&on_channel, &made->registry.gateway, err));
    slv_grpc_channel *channel = slv_gateway_grpc(made->registry.gateway);
    SLV_TRY(slv_peer_stream_new(channel, &made->questions, err));
    SLV_TRY(slv_peer_stream_new(channel, &made->blocks, err));
    *ledger = SLV_TAKE(made);
    return SLV_OK;
}

void slv_peer_ledger_free(slv_peer_ledger *ledger)
{
    if (ledger) {
        slv_peer_stream_free(ledger->questions);
        slv_peer_stream_free(ledger->blocks);
        slv_gateway_free(ledger->registry.gateway);
        slv_writer_clear(&ledger->message);
        free(ledger);
    }
}

static slv_status send_seek(const slv_peer_ledger *ledger, slv_peer_stream *stream, slv_seek seek,
                            slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer request = {0};
    SLV_TRY(slv_gateway_write_seek(ledger->registry.gateway, seek, &request, err));
    if (!slv_peer_stream_is_open(stream)) {
        SLV_TRY(slv_peer_stream_open(
            stream, ledger->is_orderer ? SLV_ORDERER_DELIVER_PATH : SLV_DELIVER_PATH, err));
    }
    slv_peer_stream_send(stream, slv_writer_view(&request), false);
    return SLV_OK;
}

static slv_status read_block(const slv_peer_ledger *ledger, uint64_t number,
                             slv_delivered *delivered, slv_error *err)
{
    slv_status status =
        slv_deliver_read_block(slv_writer_view(&ledger->message), number, delivered, err);
    switch (ledger->is_orderer ? status : SLV_OK) {
    case SLV_E_NOT_FOUND:
        return slv_fail(err, status, SLV_HINT("join it with `osnadmin channel join`"),
                        "the orderer does not have this channel");
    case SLV_E_DENIED:
        return slv_fail(err, status, SLV_HINT("use an identity of the orderer's own organisation"),
                        "the orderer refuses this identity");
    case SLV_E_REJECTED:
        return slv_fail(err, status,
                        SLV_HINT("check the clocks, and that it demands no client certificate"),
                        "the orderer calls the request bad");
    case SLV_E_UNAVAILABLE:
        return slv_fail(err, status, SLV_HINT("check that the channel has a leader"),
                        "the orderer cannot deliver blocks now");
    default:
        return status;
    }
}

/* The peer sends the block and then a status, and ends the stream after any but SUCCESS. */
static slv_status exchange(slv_peer_ledger *ledger, uint64_t number, slv_delivered *delivered,
                           slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer status = {0};
    const slv_seek seek = {number, number};
    int64_t timeout_ms = slv_gateway_timeout_ms(ledger->registry.gateway);
    SLV_TRY(send_seek(ledger, ledger->questions, seek, err));
    SLV_TRY(slv_peer_stream_await(ledger->questions, timeout_ms, &ledger->message, err));
    SLV_TRY(read_block(ledger, number, delivered, err));
    return slv_peer_stream_await(ledger->questions, timeout_ms, &status, err);
}

static slv_status fetch_header(slv_peer_ledger *ledger, uint64_t number, slv_block *block,
                               slv_error *err)
{
    slv_delivered delivered;
    slv_status status = exchange(ledger, number, &delivered, err);
    if (status != SLV_OK) {
        slv_peer_stream_close(ledger->questions);
        return status;
    }
    *block = delivered.block;
    return SLV_OK;
}

static slv_status ask_chain_info(slv_peer_ledger *ledger, slv_error *err)
{
    const slv_view channel = slv_view_text(ledger->registry.trust->channel);
    const slv_request request = {"qscc", "GetChainInfo", .args = &channel, .arg_count = 1};
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    SLV_TRY(slv_gateway_query(ledger->registry.gateway, &request, &reply, err));
    uint64_t height;
    slv_view hash;
    slv_view snapshot;
    uint64_t last_in_snapshot;
    SLV_TRY(SLV_PB_PARSE(slv_writer_view(&reply), "BlockchainInfo", err,
                         SLV_PB_NUMBER(1, "height", &height),
                         SLV_PB_BYTES(2, "currentBlockHash", &hash),
                         SLV_PB_BYTES(4, "bootstrappingSnapshotInfo", &snapshot)));
    SLV_TRY(SLV_PB_PARSE(snapshot, "BootstrappingSnapshotInfo", err,
                         SLV_PB_NUMBER(1, "lastBlockInSnapshot", &last_in_snapshot)));
    if (!snapshot.data || last_in_snapshot >= height || hash.len != sizeof ledger->tip_hash) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the peer names no snapshot");
    }
    ledger->oldest = last_in_snapshot + 1;
    ledger->height = height;
    memcpy(ledger->tip_hash, hash.data, hash.len);
    return SLV_OK;
}

/* Until a block follows its snapshot, a peer has no newest block to deliver. */
slv_status slv_peer_ledger_ask_height(slv_peer_ledger *ledger, slv_error *err)
{
    int64_t asked_ns = slv_clock_steady_ns();
    if (ledger->oldest && ledger->height == ledger->oldest) {
        SLV_TRY_IN(ask_chain_info(ledger, err), err, "cannot learn the height");
    } else {
        slv_block newest;
        SLV_TRY_IN(fetch_header(ledger, SLV_DELIVER_NEWEST, &newest, err), err,
                   "cannot learn the height");
        SLV_TRY(slv_block_hash_header(&newest, ledger->tip_hash, err));
        ledger->height = newest.number + 1;
    }
    ledger->asked_ns = asked_ns;
    return SLV_OK;
}

static slv_grpc_channel *channel_of(const slv_peer_ledger *ledger)
{
    return slv_gateway_grpc(ledger->registry.gateway);
}

void slv_peer_ledger_move_on(slv_peer_ledger *ledger)
{
    slv_grpc_channel_move_on(channel_of(ledger));
}

slv_address_string slv_peer_ledger_address(const slv_peer_ledger *ledger)
{
    return slv_grpc_channel_position(channel_of(ledger)).address;
}

static slv_status check_orderers_channel(slv_peer_ledger *ledger, slv_error *err)
{
    slv_block first;
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    SLV_TRY_IN(fetch_header(ledger, 0, &first, err), err, "cannot fetch block 0");
    SLV_TRY(slv_block_hash_header(&first, hash, err));
    if (memcmp(hash, ledger->registry.trust->genesis, sizeof hash) != 0) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("the trust file is for another network"),
                        "the orderer's channel has the genesis hash %s, not the trust file's",
                        slv_hex(SLV_VIEW_OF(hash)).text);
    }
    return SLV_OK;
}

static slv_status connect_to_any(slv_peer_ledger *ledger, slv_error *err)
{
    slv_peer_stream_close(ledger->questions);
    slv_peer_stream_close(ledger->blocks);
    ledger->oldest = 0;
    slv_grpc_channel_pin(channel_of(ledger), false);
    slv_status status = ledger->is_orderer ? check_orderers_channel(ledger, err)
                                           : slv_registry_check_channel(&ledger->registry, err);
    slv_grpc_channel_pin(channel_of(ledger), true);
    if (status == SLV_E_NOT_FOUND && !ledger->is_orderer) {
        SLV_TRY_IN(ask_chain_info(ledger, err), err, "the peer has no block 0 of %s",
                   ledger->registry.trust->channel);
    } else if (status != SLV_OK) {
        return status;
    }
    return slv_peer_ledger_ask_height(ledger, err);
}

typedef struct short_peers {
    bool is_short[SLV_GRPC_TARGETS_MAX];
    size_t short_count;
    uint64_t greatest; /* of their heights */
} short_peers;

/* After SLV_E_UNAVAILABLE the channel has tried every peer, or the caller has interrupted it. */
static slv_status find_peer(slv_peer_ledger *ledger, uint64_t height, short_peers *seen,
                            slv_error *err)
{
    slv_status status = SLV_OK;
    size_t count = slv_grpc_channel_position(channel_of(ledger)).count;
    for (size_t tries = 0; tries < count && status != SLV_E_UNAVAILABLE; tries++) {
        status = connect_to_any(ledger, err);
        if (status == SLV_OK && (ledger->height >= height || count == 1)) {
            return SLV_OK;
        }
        size_t index = slv_grpc_channel_position(channel_of(ledger)).index;
        if (status == SLV_OK && !seen->is_short[index]) {
            seen->is_short[index] = true;
            seen->short_count++;
            seen->greatest = ledger->height > seen->greatest ? ledger->height : seen->greatest;
        }
        slv_peer_ledger_move_on(ledger);
    }
    if (!seen->short_count) {
        return slv_never_ok(status);
    }
    return slv_fail(err, SLV_E_UNAVAILABLE,
                    SLV_HINT("start the other peers, or check that these reach the orderers"),
                    "the peers that answer have %" PRIu64
                    " blocks at most, and another had %" PRIu64,
                    seen->greatest, height);
}

slv_status slv_peer_ledger_connect(slv_peer_ledger *ledger, uint64_t known_height, slv_error *err)
{
    short_peers seen = {0};
    slv_status status = find_peer(ledger, known_height, &seen, err);
    if (seen.short_count == slv_grpc_channel_position(channel_of(ledger)).count) {
        return find_peer(ledger, seen.greatest, &(short_peers){0}, err);
    }
    return status;
}

slv_status slv_peer_ledger_find_height(slv_peer_ledger *ledger, uint64_t known_height,
                                       uint64_t *height, slv_error *err)
{
    SLV_TRY(slv_peer_ledger_connect(ledger, known_height, err));
    slv_grpc_channel_pin(channel_of(ledger), false);
    *height = ledger->height;
    return SLV_OK;
}

slv_status slv_peer_ledger_hash_before(slv_peer_ledger *ledger, uint64_t number,
                                       uint8_t hash[SLV_BLOCK_HASH_BYTES], slv_error *err)
{
    slv_block block = {.previous_hash = SLV_VIEW_OF(ledger->tip_hash)};
    if (number < ledger->height) {
        SLV_TRY_IN(fetch_header(ledger, number, &block, err), err, "cannot fetch block %" PRIu64,
                   number);
    }
    memset(hash, 0, SLV_BLOCK_HASH_BYTES);
    if (block.previous_hash.len == SLV_BLOCK_HASH_BYTES) {
        memcpy(hash, block.previous_hash.data, SLV_BLOCK_HASH_BYTES);
    }
    return SLV_OK;
}

slv_status slv_peer_ledger_subscribe(slv_peer_ledger *ledger, uint64_t first, slv_error *err)
{
    slv_peer_stream_close(ledger->blocks);
    return send_seek(ledger, ledger->blocks, (slv_seek){first, SLV_DELIVER_ONWARDS}, err);
}

slv_status slv_peer_ledger_next(slv_peer_ledger *ledger, uint64_t number, int64_t wait_ms,
                                slv_block *block, bool *timed_out, slv_error *err)
{
    slv_writer *message = &ledger->message;
    slv_delivered delivered;
    slv_status status = slv_peer_stream_next(ledger->blocks, wait_ms, message, timed_out, err);
    if (status == SLV_OK && *timed_out) {
        slv_writer_clear(message); /* what a large block took goes back */
        return SLV_OK;
    }
    SLV_TRY_IN(status ? status : read_block(ledger, number, &delivered, err), err,
               "cannot fetch block %" PRIu64, number);
    *block = delivered.block;
    return SLV_OK;
}
