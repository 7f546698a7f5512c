#include "services/gate/state.h"

#include "base/file.h"

slv_status slv_gate_state_open(slv_gate_state *state, const char *folder, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer keys = {0};
    slv_write_format(&keys, "%s/keys.db", folder);
    SLV_TRY(slv_writer_check(&keys, err));
    SLV_TRY(slv_folder_make(folder, err));
    return slv_key_store_open(slv_writer_text(&keys), &state->keys, err);
}

void slv_gate_state_clear(slv_gate_state *state)
{
    slv_key_store_close(SLV_TAKE(state->keys));
}
