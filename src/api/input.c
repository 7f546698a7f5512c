#include "api/input.h"

#include <stdio.h>

slv_status slv_input_check_size(slv_view bytes, const char *what, size_t max, slv_error *err)
{
    if (bytes.len > max) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "%s is %zu bytes; the limit is %zu", what,
                        bytes.len, max);
    }
    return SLV_OK;
}

slv_status slv_input_read_checkpoints(const slv_view *files, size_t count, slv_arena *arena,
                                      slv_given_checkpoint **checkpoints, slv_error *err)
{
    if (count > SLV_CHECKPOINTS_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give each witness's latest"),
                        "more than %d checkpoints", SLV_CHECKPOINTS_MAX);
    }
    slv_given_checkpoint *given = SLV_ARENA_NEW(arena, slv_given_checkpoint, count);
    if (!given) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "checkpoint %zu", i + 1);
        SLV_TRY(slv_input_check_size(files[i], name, SLV_CHECKPOINT_MAX_BYTES, err));
        slv_view copy;
        SLV_TRY(slv_arena_copy(arena, slv_view_text(name), &copy, err));
        given[i].name = (const char *)copy.data;
        SLV_TRY(slv_arena_copy(arena, files[i], &copy, err));
        SLV_TRY_IN(slv_checkpoint_parse(copy, &given[i].checkpoint, err), err, "%s", name);
    }
    *checkpoints = given;
    return SLV_OK;
}
