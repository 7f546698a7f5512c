#include "cli/options/ledger.h"

#include "base/file.h"
#include "cli/options/gateway.h"

const slv_option slv_ledger_options[] = {
    {.name = "profile",
     .value = "FILE",
     .help = "read the blocks from this peer, in place of PATH"},
    {.name = "channel",
     .value = "NAME",
     .help = "where there are several (default: that of any trust file or profile)"},
    {.name = "timeout", .value = "DURATION", .help = "for each call to the peer (default: 30s)"},
    {0},
};

void slv_ledger_choice_clear(slv_ledger_choice *choice)
{
    slv_gateway_free(choice->input.peer);
    slv_arena_clear(&choice->arena);
}

slv_status slv_ledger_add_checkpoint(slv_ledger_choice *choice, const char *path, slv_error *err)
{
    if (choice->checkpoint_count == SLV_CHECKPOINTS_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give each witness's latest"),
                        "more than %d checkpoints", SLV_CHECKPOINTS_MAX);
    }
    if (!choice->checkpoints) {
        choice->checkpoints =
            SLV_ARENA_NEW(&choice->arena, slv_given_checkpoint, SLV_CHECKPOINTS_MAX);
    }
    if (!choice->checkpoints) {
        return slv_fail_memory(err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer read = {0};
    slv_view bytes;
    SLV_TRY(slv_file_read(path, SLV_CHECKPOINT_MAX_BYTES, &read, err));
    SLV_TRY(slv_arena_copy(&choice->arena, slv_writer_view(&read), &bytes, err));
    slv_given_checkpoint *given = &choice->checkpoints[choice->checkpoint_count++];
    given->name = path;
    SLV_TRY_IN(slv_checkpoint_parse(bytes, &given->checkpoint, err), err, "%s", path);
    return SLV_OK;
}

slv_status slv_args_ledger(const slv_args *args, size_t first_path, slv_ledger_choice *choice,
                           slv_error *err)
{
    for (const char *path; (path = slv_args_nth(args, "checkpoint", choice->checkpoint_count));) {
        SLV_TRY(slv_ledger_add_checkpoint(choice, path, err));
    }
    choice->input = (slv_audit_input){.paths = args->operands + first_path,
                                      .path_count = args->operand_count - first_path,
                                      .channel = slv_args_value(args, "channel")};
    /* Never from the environment alone: a path that was left out must not turn into a peer's word.
     */
    if ((choice->input.path_count > 0) == slv_args_has(args, "profile")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "%s needs either PATH... or --profile FILE",
                        args->command->name);
    }
    return choice->input.path_count ? SLV_OK
                                    : slv_args_open_gateway(args, &choice->input.peer, err);
}
