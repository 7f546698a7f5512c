#include "sandbox/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "fabric/block_writer.h"
#include "sandbox/configuration.h"
#include "sandbox/msp_folders.h"
#include "sandbox/path.h"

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

slv_status slv_folder_claim(const char *dir, int *lock, slv_error *err)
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

slv_status slv_folder_load(const char *dir, slv_peer_channel *joined, slv_error *err)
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
