#include "services/gate/state.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define SIGNATURES "signatures.db"
#define RECORDS    "records.db"
#define KEYS       "orderer-keys.db"

static const char *path_in(const char *folder, const char *name, slv_writer *path)
{
    slv_writer_truncate(path, 0);
    slv_write_format(path, "%s/%s", folder, name);
    return slv_writer_text(path);
}

/* The list of records is as far as the keys are. Without it, the blocks must be read again. */
static slv_status forget_keys_without_count(const char *folder, slv_error *err)
{
    static const char *const names[] = {KEYS "-wal", KEYS "-shm", KEYS};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    if (access(path_in(folder, RECORDS, &text), F_OK) == 0) {
        return SLV_OK;
    }
    for (size_t i = 0; i < SLV_COUNT(names); i++) {
        const char *path = path_in(folder, names[i], &text);
        if (unlink(path) != 0 && errno != ENOENT) {
            return slv_fail_errno(err, "cannot remove %s", path);
        }
    }
    return SLV_OK;
}

slv_status slv_gate_state_open(slv_gate_state *state, const char *folder, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    *state = (slv_gate_state){true, .landings.lock = -1, .signatures.lock = -1};
    SLV_TRY(slv_gate_state_check(folder, err));
    SLV_TRY(slv_folder_make(folder, err));
    const char *path = path_in(folder, SIGNATURES, &text);
    SLV_TRY_IN(slv_gate_signatures_open(&state->signatures, path, err), err, "%s", path);
    SLV_TRY(forget_keys_without_count(folder, err));
    path = path_in(folder, RECORDS, &text);
    SLV_TRY_IN(slv_gate_landings_open(&state->landings, path, err), err, "%s", path);
    return slv_key_store_open(path_in(folder, KEYS, &text), &state->keys, err);
}

void slv_gate_state_clear(slv_gate_state *state)
{
    if (state->was_opened) {
        slv_key_store_close(state->keys);
        slv_gate_landings_clear(&state->landings);
        slv_gate_signatures_clear(&state->signatures);
    }
    *state = (slv_gate_state){0};
}

static slv_status check_file(const char *path, const slv_database_kind *kind, slv_error *err)
{
    const slv_database_format format = {kind->name, "name a folder of the gate's own",
                                        kind->application_id, kind->version};
    SLV_AUTO(slv_database_closep) slv_database *database = NULL;
    uint64_t version;
    bool is_blank;
    if (access(path, F_OK) != 0) {
        return SLV_OK;
    }
    SLV_TRY_IN(slv_database_open(path, &database, err), err, "%s", path);
    SLV_TRY_IN(slv_database_check_format(database, &format, &version, &is_blank, err), err, "%s",
               path);
    return SLV_OK;
}

slv_status slv_gate_state_check(const char *folder, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    struct stat status;
    if (stat(folder, &status) != 0) {
        return errno == ENOENT ? SLV_OK : slv_fail_errno(err, "cannot open %s", folder);
    }
    if (!S_ISDIR(status.st_mode)) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("a gate's state has several files"),
                        "%s is not a folder", folder);
    }
    SLV_TRY(check_file(path_in(folder, SIGNATURES, &text), &slv_gate_signatures_kind, err));
    SLV_TRY(check_file(path_in(folder, RECORDS, &text), &slv_gate_landings_kind, err));
    return slv_key_store_check(path_in(folder, KEYS, &text), err);
}
