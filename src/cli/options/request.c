/* A file is named by an option, never by a mark such as @FILE: an argument that a script passes on
 * from its own user must stay text, whatever it starts with. */
#include "cli/options/request.h"

#include "base/file.h"
#include "base/text.h"

enum {
    FIRST_ARG = 2 /* among the operands, after the chaincode and the function */
};

const slv_option slv_request_options[] = {
    {.name = "arg-file",
     .value = "[N=]FILE",
     .help = "the file's bytes as the last argument, or as the Nth; - is stdin",
     .repeatable = true},
    {.name = "transient",
     .value = "KEY=VALUE",
     .help = "data for the chaincode that stays off the ledger",
     .repeatable = true},
    {.name = "transient-file",
     .value = "KEY=FILE",
     .help = "the same, from a file; - is stdin",
     .repeatable = true},
    {.name = "endorser",
     .value = "MSP",
     .help = "use only this organisation's peers",
     .repeatable = true},
    {0},
};

typedef struct gathering {
    const slv_args *args;
    slv_arena *arena;
    size_t file_bytes;
    bool stdin_read;
} gathering;

static slv_status read_file(gathering *from, const char *path, slv_view *bytes, slv_error *err)
{
    if (strcmp(path, "-") == 0) {
        if (from->stdin_read) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "standard input is named twice");
        }
        from->stdin_read = true;
    }
    SLV_AUTO(slv_writer_clear) slv_writer content = {0};
    SLV_TRY(slv_file_read(path, SLV_REQUEST_MAX_BYTES, &content, err));
    from->file_bytes += content.len;
    SLV_TRY(slv_request_check_size(from->file_bytes, err));
    return slv_arena_copy(from->arena, slv_writer_view(&content), bytes, err);
}

/* Splits "N=FILE". Anything else is a path alone. */
static bool has_position(const char *value, uint64_t *position, const char **path)
{
    const char *equals = strchr(value, '=');
    bool numbered = equals && slv_u64_parse(SLV_VIEW(value, (size_t)(equals - value)), position,
                                            NULL) == SLV_OK;
    *path = numbered ? equals + 1 : value;
    return numbered;
}

/* In the next two, a place whose `data` is NULL is still free. */
static slv_status place_numbered_files(gathering *from, slv_view *places, size_t count,
                                       slv_error *err)
{
    const char *value;
    for (size_t i = 0; (value = slv_args_nth(from->args, "arg-file", i)); i++) {
        uint64_t position;
        const char *path;
        if (!has_position(value, &position, &path)) {
            continue;
        }
        if (position < 1 || position > count) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                            "--arg-file %s: the arguments are numbered from 1 to %zu", value,
                            count);
        }
        if (places[position - 1].data) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                            "--arg-file %s: another file has that place", value);
        }
        SLV_TRY(read_file(from, path, &places[position - 1], err));
    }
    return SLV_OK;
}

static slv_view *next_free(slv_view **place)
{
    while ((*place)->data) {
        ++*place;
    }
    return *place;
}

static slv_status gather_args(gathering *from, slv_request *request, slv_error *err)
{
    const slv_args *args = from->args;
    request->arg_count = args->operand_count - FIRST_ARG + slv_args_count(args, "arg-file");
    slv_view *place = SLV_ARENA_NEW(from->arena, slv_view, request->arg_count);
    if (!place) {
        return slv_fail_memory(err);
    }
    request->args = place;
    SLV_TRY(place_numbered_files(from, place, request->arg_count, err));
    for (size_t i = FIRST_ARG; i < args->operand_count; i++) {
        *next_free(&place) = slv_view_text(args->operands[i]);
    }
    const char *value;
    for (size_t i = 0; (value = slv_args_nth(args, "arg-file", i)); i++) {
        uint64_t position;
        const char *path;
        if (!has_position(value, &position, &path)) {
            SLV_TRY(read_file(from, path, next_free(&place), err));
        }
    }
    return SLV_OK;
}

/* The error does not quote the option, whose value may be private. */
static slv_status split_entry(const char *option, const char *text, slv_view *key,
                              const char **value, slv_error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s must start with KEY=", option);
    }
    *key = SLV_VIEW(text, (size_t)(equals - text));
    *value = equals + 1;
    return SLV_OK;
}

static slv_status gather_transient(gathering *from, slv_request *request, slv_error *err)
{
    const slv_args *args = from->args;
    request->transient_count =
        slv_args_count(args, "transient") + slv_args_count(args, "transient-file");
    slv_request_transient *entry =
        SLV_ARENA_NEW(from->arena, slv_request_transient, request->transient_count);
    if (!entry) {
        return slv_fail_memory(err);
    }
    request->transient = entry;
    const char *text;
    const char *value;
    for (size_t i = 0; (text = slv_args_nth(args, "transient", i)); i++, entry++) {
        SLV_TRY(split_entry("transient", text, &entry->key, &value, err));
        entry->value = slv_view_text(value);
    }
    for (size_t i = 0; (text = slv_args_nth(args, "transient-file", i)); i++, entry++) {
        SLV_TRY(split_entry("transient-file", text, &entry->key, &value, err));
        SLV_TRY(read_file(from, value, &entry->value, err));
    }
    return SLV_OK;
}

static slv_status gather_endorsers(gathering *from, slv_request *request, slv_error *err)
{
    request->endorser_count = slv_args_count(from->args, "endorser");
    const char **endorsers = SLV_ARENA_NEW(from->arena, const char *, request->endorser_count);
    if (!endorsers) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < request->endorser_count; i++) {
        endorsers[i] = slv_args_nth(from->args, "endorser", i);
    }
    request->endorsers = endorsers;
    return SLV_OK;
}

slv_status slv_args_request(const slv_args *args, slv_arena *arena, slv_request *request,
                            slv_error *err)
{
    gathering from = {.args = args, .arena = arena};
    *request = (slv_request){.chaincode = args->operands[0], .function = args->operands[1]};
    SLV_TRY(gather_args(&from, request, err));
    SLV_TRY(gather_transient(&from, request, err));
    return gather_endorsers(&from, request, err);
}
