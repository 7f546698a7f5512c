#include "cli/inspect_report.h"

#include "cli/output.h"
#include "inspect/description.h"
#include "inspect/layout.h"

#define NOT_VERIFIED "Nothing here is verified: `selvage audit` and `verify-receipt` do that.\n"

enum {
    JSON_BLOCKS_MAX = 100000 /* a block's description takes 1 to 2 KB of memory */
};

static const slv_column block_columns[] = {
    {"BLOCK", "number", 8},
    {"TIME", "time", 20},
    {"TXS", "transaction_count", 5},
    {"INVALID", "invalid_count", 7},
    {"SEALED", "sealed_count", 6},
    {"CONFIG", "config", 6},
    {"HASH", "hash", 0},
    {0},
};

static json_t *result_of(const char *kind, json_t *content, bool ok)
{
    return SLV_OBJECT({"ok", json_boolean(ok)}, {"verified", json_false()},
                      {"kind", json_string(kind)}, {kind, content});
}

static slv_status print_text(const slv_writer *text, slv_error *err)
{
    SLV_TRY(slv_writer_check(text, err));
    slv_print_raw(slv_writer_view(text));
    return SLV_OK;
}

typedef void text_form(slv_writer *out, const char *kind, json_t *content, bool full);

static slv_status report(const slv_args *args, const char *kind, json_t *content, text_form *write,
                         slv_error *err)
{
    if (!content) {
        return slv_describe_why_not(err);
    }
    if (slv_args_has(args, "json")) {
        return slv_print_json(result_of(kind, content, true), err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_text(&text, NOT_VERIFIED);
    write(&text, kind, content, slv_args_has(args, "full"));
    json_decref(content);
    return print_text(&text, err);
}

static void write_section(slv_writer *out, const char *kind, json_t *content, bool full)
{
    json_auto_t *section = SLV_OBJECT({kind, json_incref(content)});
    out->failed |= !section;
    slv_write_u8(out, '\n');
    slv_write_outline(out, section, full);
}

static void write_transactions(slv_writer *out, const char *kind, json_t *list, bool full)
{
    (void)kind;
    for (size_t i = 0; i < json_array_size(list); i++) {
        write_section(out, "transaction", json_array_get(list, i), full);
    }
}

static void write_block(slv_writer *out, const char *kind, json_t *block, bool full)
{
    slv_column columns[] = {
        {"INDEX", "index", 0},
        {"TX ID", "tx_id", 0},
        {"VALIDATION", "validation", 0},
        {"SEAL", "seal.mode", 0},
        {"CREATOR", "creator.msp_id", 0},
        {"CHAINCODE", "chaincode", 0},
        {"FUNCTION", "args.0", 0},
        {0},
    };
    json_auto_t *rows = json_incref(json_object_get(block, "transactions"));
    json_object_del(block, "transactions");
    write_section(out, kind, block, full);

    slv_columns_fit(columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        slv_columns_fit(columns, json_array_get(rows, i));
    }
    slv_write_u8(out, '\n');
    slv_write_table_row(out, columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        slv_write_table_row(out, columns, json_array_get(rows, i));
    }
}

slv_status slv_report_described(const slv_args *args, const char *kind, json_t *content,
                                slv_error *err)
{
    return report(args, kind, content, write_section, err);
}

slv_status slv_report_block(const slv_args *args, json_t *block, slv_error *err)
{
    return report(args, "block", block, write_block, err);
}

slv_status slv_report_transactions(const slv_args *args, json_t *list, slv_error *err)
{
    return report(args, "transactions", list, write_transactions, err);
}

static slv_status hold(slv_listing *listing, json_t *block, slv_error *err)
{
    if (listing->count == JSON_BLOCKS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("take them in parts, with --from and --to"),
                        "--json lists at most %d blocks", JSON_BLOCKS_MAX);
    }
    listing->held = listing->held ? listing->held : json_array();
    return json_array_append(listing->held, block) == 0 ? SLV_OK : slv_fail_memory(err);
}

static slv_status print_row(const slv_listing *listing, const json_t *block, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    if (listing->count == 0) {
        slv_print_raw(SLV_LITERAL(NOT_VERIFIED "\n"));
        slv_print_line("channel  %.*s", SLV_SHOW(slv_json_view(json_object_get(block, "channel"))));
        slv_write_u8(&text, '\n');
        slv_write_table_row(&text, block_columns, NULL);
    }
    slv_write_table_row(&text, block_columns, block);
    return print_text(&text, err);
}

slv_status slv_listing_add(slv_listing *listing, json_t *block, slv_error *err)
{
    json_auto_t *owned = block;
    if (!owned) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_args_has(listing->args, "json") ? hold(listing, owned, err)
                                                : print_row(listing, owned, err));
    listing->count++;
    return SLV_OK;
}

slv_status slv_listing_end(slv_listing *listing, slv_status status, slv_error *err)
{
    if (listing->held) {
        json_t *result = result_of("blocks", SLV_TAKE(listing->held), status == SLV_OK);
        if (status != SLV_OK) {
            result = SLV_OBJECT_WITH(result, {"error", slv_json_error(status, err)});
        }
        SLV_TRY(slv_print_json(result, err));
    }
    return status;
}
