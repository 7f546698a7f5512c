#include "services/gate/state.h"

#include "base/file.h"

static const char *path_in(const char *folder, const char *name, slv_writer *path)
{
    slv_writer_truncate(path, 0);
    slv_write_format(path, "%s/%s", folder, name);
    return slv_writer_text(path);
}

slv_status slv_gate_state_open(slv_gate_state *state, const char *folder, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    *state = (slv_gate_state){true, .landings.lock = -1, .signatures.lock = -1};
    SLV_TRY(slv_folder_make(folder, err));
    const char *path = path_in(folder, "signatures.db", &text);
    SLV_TRY_IN(slv_gate_signatures_open(&state->signatures, path, err), err, "%s", path);
    path = path_in(folder, "records.db", &text);
    SLV_TRY_IN(slv_gate_landings_open(&state->landings, path, err), err, "%s", path);
    return slv_key_store_open(path_in(folder, "keys.db", &text), &state->keys, err);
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
