#include "sandbox/sandbox.h"

#include <stdlib.h>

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

static bool is_letter_or_digit(uint8_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

/* Fabric's rule, so that a name which works here works there. */
static bool is_chaincode_name(slv_view name)
{
    bool in_word = false;
    for (size_t i = 0; i < name.len; i++) {
        bool joins = in_word && (name.data[i] == '-' || name.data[i] == '_');
        in_word = is_letter_or_digit(name.data[i]);
        if (!in_word && !joins) {
            return false;
        }
    }
    return in_word;
}

static slv_status install(slv_sandbox *sandbox, slv_loop *loop, const slv_sandbox_chaincode *given,
                          int64_t timeout_ms, slv_error *err)
{
    if (!is_chaincode_name(given->name)) {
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

static slv_status start(slv_sandbox *sandbox, slv_loop *loop, const slv_sandbox_config *config,
                        slv_error *err)
{
    SLV_TRY(check_loopback(&config->listen, err));
    for (size_t i = 0; i < config->chaincode_count; i++) {
        const slv_sandbox_chaincode *given = &config->chaincodes[i];
        SLV_TRY_IN(install(sandbox, loop, given, config->execute_timeout_ms, err), err,
                   "chaincode '%.*s'", SLV_SHOW(given->name));
    }
    SLV_TRY(slv_folder_claim(config->dir, &sandbox->lock, err));
    SLV_TRY(slv_folder_load(config->dir, &sandbox->peer, err));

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
    slv_ledger_close(sandbox->peer.ledger);
    slv_channel_clear(&sandbox->peer.channel);
    slv_arena_clear(&sandbox->arena);
    slv_fd_close(&sandbox->lock);
    free(sandbox);
}

const slv_address *slv_sandbox_address(const slv_sandbox *sandbox)
{
    return slv_grpc_server_address(sandbox->server);
}
