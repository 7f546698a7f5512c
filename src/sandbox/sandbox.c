#include "sandbox/sandbox.h"

#include <stdlib.h>

#include "fabric/genesis.h"
#include "fabric/rwset.h"
#include "sandbox/folder.h"
#include "sandbox/msp_folders.h"
#include "sandbox/services.h"

#define DEFAULT_EXECUTE_TIMEOUT_MS 30000

struct slv_sandbox {
    int lock;
    slv_arena arena;
    slv_peer peer;
    slv_grpc_server *server;
};

static slv_status check_loopback(const slv_address *address, slv_error *err)
{
    if (!slv_address_is_loopback(address)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("use 127.0.0.1:PORT"),
                        "%s is not a loopback address, and the sandbox has no TLS",
                        slv_address_text(address).text);
    }
    return SLV_OK;
}

static slv_status install(slv_sandbox *sandbox, slv_loop *loop, const slv_sandbox_chaincode *given,
                          int64_t timeout_ms, slv_error *err)
{
    if (!slv_is_chaincode_name(given->name)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("use letters and digits, joined by - or _"),
                        "Fabric does not allow this name");
    }
    SLV_TRY(check_loopback(&given->address, err));
    slv_installed *installed = slv_sorted_obtain(&sandbox->peer.installed, given->name,
                                                 sizeof *installed, &sandbox->arena);
    if (!installed) {
        return slv_fail_memory(err);
    }
    if (installed->chaincode) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "it is given twice");
    }
    return slv_chaincode_new(loop, &given->address,
                             timeout_ms ? timeout_ms : DEFAULT_EXECUTE_TIMEOUT_MS,
                             &installed->chaincode, err);
}

/* Fabric's rule again. It also keeps a name from being a path. */
static bool is_channel_name(const char *name)
{
    size_t len = strlen(name);
    return len <= SLV_CHANNEL_NAME_MAX_CHARS && *name >= 'a' && *name <= 'z' &&
           strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.-") == len;
}

/* `name` is NULL for SLV_CHANNEL_NAME. */
static slv_status join(slv_sandbox *sandbox, const char *dir, const char *name, slv_error *err)
{
    slv_view key = slv_view_text(SLV_OR(name, SLV_CHANNEL_NAME));
    if (slv_sorted_find(&sandbox->peer.joined, key)) {
        return SLV_OK;
    }
    slv_peer_channel *joined =
        slv_sorted_obtain(&sandbox->peer.joined, key, sizeof *joined, &sandbox->arena);
    if (!joined) {
        return slv_fail_memory(err);
    }
    joined->peer = &sandbox->peer;
    joined->channel.name = name ? (const char *)joined->name.data : NULL;
    return slv_folder_load(dir, joined, err);
}

static slv_status start(slv_sandbox *sandbox, slv_loop *loop, const slv_sandbox_config *config,
                        slv_error *err)
{
    SLV_TRY(check_loopback(&config->listen, err));
    for (size_t i = 0; i < config->chaincode_count; i++) {
        const slv_sandbox_chaincode *given = &config->chaincodes[i];
        SLV_TRY_IN(install(sandbox, loop, given, config->execute_timeout_ms, err), err,
                   "chaincode '%.*s'", SLV_SHOW(given->name));
    }
    for (size_t i = 0; i < config->channel_count; i++) {
        if (!is_channel_name(config->channels[i])) {
            return slv_fail(err, SLV_E_USAGE,
                            SLV_HINT("use a lower-case letter, and then those, digits, . and -"),
                            "Fabric does not allow the channel name '%.300s'", config->channels[i]);
        }
    }
    sandbox->peer.loop = loop;
    sandbox->peer.batch_timeout_ms = config->batch_timeout_ms;
    SLV_TRY(slv_folder_claim(config->dir, &sandbox->lock, err));
    SLV_TRY(join(sandbox, config->dir, NULL, err));
    for (size_t i = 0; i < config->channel_count; i++) {
        SLV_TRY(join(sandbox, config->dir, config->channels[i], err));
    }

    slv_grpc_server_config server = {
        .address = config->listen, .methods = slv_sandbox_methods, .user = &sandbox->peer};
    SLV_TRY(slv_grpc_server_new(loop, &server, &sandbox->server, err));
    sandbox->peer.address = slv_address_text(slv_sandbox_address(sandbox));
    return slv_msp_folders_write_profiles(config->dir, slv_sandbox_address(sandbox), err);
}

slv_status slv_sandbox_new(slv_loop *loop, const slv_sandbox_config *config, slv_sandbox **sandbox,
                           slv_error *err)
{
    SLV_AUTO(slv_sandbox_freep) slv_sandbox *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_sandbox){.lock = -1};
    SLV_TRY(start(made, loop, config, err));
    *sandbox = SLV_TAKE(made);
    return SLV_OK;
}

void slv_sandbox_free(slv_sandbox *sandbox)
{
    if (!sandbox) {
        return;
    }
    /* Calls end first, while all that they refer to is still there. */
    slv_grpc_server_free(sandbox->server);
    for (size_t i = 0; i < sandbox->peer.installed.count; i++) {
        slv_chaincode_free(((slv_installed *)sandbox->peer.installed.items[i])->chaincode);
    }
    for (size_t i = 0; i < sandbox->peer.joined.count; i++) {
        slv_peer_channel_clear(sandbox->peer.joined.items[i]);
    }
    slv_arena_clear(&sandbox->arena);
    slv_fd_close(&sandbox->lock);
    free(sandbox);
}

const slv_address *slv_sandbox_address(const slv_sandbox *sandbox)
{
    return slv_grpc_server_address(sandbox->server);
}
