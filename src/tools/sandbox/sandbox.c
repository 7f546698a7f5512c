#include "tools/sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "fabric/block_writer.h"
#include "fabric/genesis.h"
#include "fabric/rwset.h"
#include "tools/sandbox/msp_folders.h"
#include "tools/sandbox/orderer.h"
#include "tools/sandbox/peer.h"
#include "tools/sandbox/services.h"

#define LOCK_FILE       "sandbox.lock" /* stays, and marks the folder as a sandbox's */
#define GENESIS_FILE    "genesis.block"
#define LEDGER_FOLDER   "ledger"
#define CHANNELS_FOLDER "channels" /* has a folder for each further channel */

static bool holds(const char *dir, const char *name)
{
    struct stat info;
    return lstat(slv_path("%s/%s", dir, name).text, &info) == 0;
}

/* A real network's folder has files of the same names, and they must not be overwritten. */
static slv_status check_unused(const char *dir, slv_error *err)
{
    static const char *const names[] = {
        LEDGER_FOLDER,     GENESIS_FILE,      SLV_MSP_FOLDERS,   "org1-user1.yaml",
        "org1-admin.yaml", "org2-user1.yaml", "org2-admin.yaml", CHANNELS_FOLDER,
    };
    for (size_t i = 0; i < SLV_COUNT(names); i++) {
        if (holds(dir, names[i])) {
            return slv_fail(err, SLV_E_EXISTS, SLV_HINT("name a new or empty folder"),
                            "%s/%s exists, and no sandbox made it", dir, names[i]);
        }
    }
    return SLV_OK;
}

/* Makes the folder if need be, and keeps other sandboxes out for as long as `*lock` is open. */
static slv_status folder_claim(const char *dir, int *lock, slv_error *err)
{
    if (!*dir || strlen(dir) > SLV_PATH_MAX_FOLDER_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the folder's name must be 1 to %d bytes",
                        SLV_PATH_MAX_FOLDER_BYTES);
    }
    SLV_TRY(slv_folder_make(dir, err));
    if (!holds(dir, LOCK_FILE)) {
        SLV_TRY(check_unused(dir, err));
    }
    slv_path_string path = slv_path("%s/" LOCK_FILE, dir);
    *lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, SLV_MODE_PUBLIC);
    if (*lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) == 0) {
        return SLV_OK;
    }
    if (errno == EWOULDBLOCK) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("stop it, or name another folder"),
                        "another sandbox is running in %s", dir);
    }
    return slv_fail_errno(err, "cannot lock %s", path.text);
}

/* The genesis block comes last, so a first start that was interrupted simply happens again. */
static slv_status found_channel(const char *dir, slv_peer_channel *joined, slv_error *err)
{
    SLV_TRY(joined->channel.name ? SLV_OK : slv_msp_folders_create(dir, err));
    SLV_TRY(slv_msp_folders_load(dir, &joined->channel, err));
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_TRY(slv_configuration_write(&joined->channel, &envelope, err));
    const slv_view bytes = slv_writer_view(&envelope);
    const uint8_t codes[] = {SLV_TX_VALID};
    return slv_ledger_append(joined->ledger, joined->channel.peer, &bytes, SLV_VIEW_OF(codes), err);
}

static slv_status export_genesis(const char *dir, const slv_ledger *ledger, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer block = {0};
    slv_block_write(&block, slv_ledger_block(ledger, 0));
    SLV_TRY(slv_writer_check(&block, err));
    return slv_file_replace(slv_path("%s/" GENESIS_FILE, dir).text, slv_writer_view(&block),
                            SLV_MODE_PUBLIC, err);
}

/* Gives a channel its members and its ledger, which has at least its genesis block. The channel
 * SLV_CHANNEL_NAME comes first, since it makes the members. */
static slv_status folder_load(const char *dir, slv_peer_channel *joined, slv_error *err)
{
    const char *name = joined->channel.name;
    slv_path_string own =
        name ? slv_path("%s/" CHANNELS_FOLDER "/%s", dir, name) : slv_path("%s", dir);
    slv_path_string blocks = slv_path("%s/" LEDGER_FOLDER "/blockfile_000000", own.text);
    SLV_TRY(slv_folder_make(slv_path("%s/" LEDGER_FOLDER, own.text).text, err));
    SLV_TRY(slv_ledger_open(blocks.text, &joined->ledger, err));
    if (slv_ledger_height(joined->ledger)) {
        SLV_TRY(slv_msp_folders_load(dir, &joined->channel, err));
    } else if (holds(own.text, GENESIS_FILE)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("put it back, or start in a new folder"),
                        "%s has lost its blocks", blocks.text);
    } else {
        SLV_TRY(found_channel(dir, joined, err));
    }
    return export_genesis(own.text, joined->ledger, err);
}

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
    return slv_chaincode_link_new(loop, &given->address,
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
    return folder_load(dir, joined, err);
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
    if (config->orderer) {
        const slv_grpc_channel_config orderer = {.address = *config->orderer};
        SLV_TRY(check_loopback(config->orderer, err));
        SLV_TRY(slv_grpc_channel_new(loop, &orderer, &sandbox->peer.orderer, err));
    }
    sandbox->peer.loop = loop;
    sandbox->peer.batch_timeout_ms = config->batch_timeout_ms;
    SLV_TRY(folder_claim(config->dir, &sandbox->lock, err));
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
    slv_grpc_channel_free(sandbox->peer.orderer);
    for (size_t i = 0; i < sandbox->peer.installed.count; i++) {
        slv_chaincode_link_free(((slv_installed *)sandbox->peer.installed.items[i])->chaincode);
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
