#include "report/inspect.h"

#include "report/layout.h"
#include "report/output.h"
#include "tools/inspect/description.h"

#define NOT_VERIFIED "Nothing here is verified: `selvage audit` and `verify-receipt` do that.\n"

enum {
    JSON_BLOCKS_MAX = 100000 /* a block's description takes 1 to 2 KB of memory */
};

static const slv_column block_columns[] = {
    {"BLOCK", "number", 8, NULL},
    {"TIME", "time", 20, NULL},
    {"TXS", "transaction_count", 5, NULL},
    {"INVALID", "invalid_count", 7, NULL},
    {"SEALED", "sealed_count", 6, NULL},
    {"CONFIG", "config", 6, NULL},
    {"HASH", "hash", 0, NULL},
    {0},
};

static cJSON *result_of(const char *kind, cJSON *content, bool ok)
{
    return SLV_OBJECT({"ok", cJSON_CreateBool(ok)}, {"verified", cJSON_CreateFalse()},
                      {"kind", slv_json_string(kind)}, {kind, content});
}

static slv_status print_text(const slv_writer *text, slv_error *err)
{
    SLV_TRY(slv_writer_check(text, err));
    slv_print_raw(slv_writer_view(text));
    return SLV_OK;
}

typedef void text_form(slv_writer *out, const char *kind, cJSON *content, bool full);

static slv_status report(slv_inspect_style style, const char *kind, cJSON *content,
                         text_form *write, slv_error *err)
{
    if (!content) {
        return slv_describe_why_not(err);
    }
    if (style.json) {
        return slv_print_json(result_of(kind, content, true), err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_text(&text, NOT_VERIFIED);
    write(&text, kind, content, style.full);
    cJSON_Delete(content);
    return print_text(&text, err);
}

static void write_section(slv_writer *out, const char *kind, cJSON *content, bool full)
{
    SLV_AUTO(slv_json_freep) cJSON *section = SLV_OBJECT({kind, slv_json_copy(content)});
    out->failed |= !section;
    slv_write_u8(out, '\n');
    slv_write_outline(out, section, full);
}

static void write_transactions(slv_writer *out, const char *kind, cJSON *list, bool full)
{
    (void)kind;
    SLV_JSON_EACH (item, list) {
        write_section(out, "transaction", item, full);
    }
}

static void write_block(slv_writer *out, const char *kind, cJSON *block, bool full)
{
    slv_column columns[] = {
        {"INDEX", "index", 0, NULL},
        {"TX ID", "tx_id", 0, NULL},
        {"VALIDATION", "validation", 0, NULL},
        {"SEAL", "transaction_seal.mode", 0, "seal.mode"},
        {"COVERS", "transaction_seal.kind", 0, "seal.kind"},
        {"CREATOR", "creator.msp_id", 0, NULL},
        {"CHAINCODE", "chaincode", 0, NULL},
        {"FUNCTION", "args.0", 0, NULL},
        {0},
    };
    SLV_AUTO(slv_json_freep)
    cJSON *rows = cJSON_DetachItemFromObjectCaseSensitive(block, "transactions");
    write_section(out, kind, block, full);

    slv_columns_fit(columns, NULL);
    SLV_JSON_EACH (item, rows) {
        slv_columns_fit(columns, item);
    }
    slv_write_u8(out, '\n');
    slv_write_table_row(out, columns, NULL);
    SLV_JSON_EACH (item, rows) {
        slv_write_table_row(out, columns, item);
    }
}

slv_status slv_report_described(slv_inspect_style style, const char *kind, cJSON *content,
                                slv_error *err)
{
    return report(style, kind, content, write_section, err);
}

slv_status slv_report_block(slv_inspect_style style, cJSON *block, slv_error *err)
{
    return report(style, "block", block, write_block, err);
}

slv_status slv_report_transactions(slv_inspect_style style, cJSON *list, slv_error *err)
{
    return report(style, "transactions", list, write_transactions, err);
}

static slv_status hold(slv_listing *listing, cJSON *block, slv_error *err)
{
    if (listing->count == JSON_BLOCKS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("take them in parts, with --from and --to"),
                        "--json lists at most %d blocks", JSON_BLOCKS_MAX);
    }
    listing->held = listing->held ? listing->held : cJSON_CreateArray();
    return slv_json_append(listing->held, slv_json_copy(block)) == 0 ? SLV_OK
                                                                     : slv_fail_memory(err);
}

static slv_status print_row(const slv_listing *listing, const cJSON *block, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    if (listing->count == 0) {
        slv_print_raw(SLV_LITERAL(NOT_VERIFIED "\n"));
        slv_print_line("channel  %.*s", SLV_SHOW(slv_json_view(slv_json_get(block, "channel"))));
        slv_write_u8(&text, '\n');
        slv_write_table_row(&text, block_columns, NULL);
    }
    slv_write_table_row(&text, block_columns, block);
    return print_text(&text, err);
}

slv_status slv_listing_add(slv_listing *listing, cJSON *block, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *owned = block;
    if (!owned) {
        return slv_fail_memory(err);
    }
    SLV_TRY(listing->style.json ? hold(listing, owned, err) : print_row(listing, owned, err));
    listing->count++;
    return SLV_OK;
}

slv_status slv_listing_end(slv_listing *listing, slv_status status, slv_error *err)
{
    if (listing->held) {
        cJSON *result = result_of("blocks", SLV_TAKE(listing->held), status == SLV_OK);
        if (status != SLV_OK) {
            result = SLV_OBJECT_WITH(result, {"error", slv_json_error(status, err)});
        }
        SLV_TRY(slv_print_json(result, err));
    }
    return status;
}
