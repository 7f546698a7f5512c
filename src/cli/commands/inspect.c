/* selvage inspect */
#include <inttypes.h>
#include <stdio.h>

#include "cli/args.h"
#include "cli/options/ledger.h"
#include "client/trust_file.h"
#include "evidence/formats/registry.h"
#include "fabric/envelope.h"
#include "report/inspect.h"
#include "tools/inspect/block.h"
#include "tools/inspect/file.h"
#include "tools/inspect/range_reader.h"

#define ANY UINT64_MAX

/* What the command line asks to see. */
typedef struct selection {
    uint64_t first;
    uint64_t last;
    uint64_t index;       /* in the block, or ANY */
    slv_hex_string tx_id; /* or empty */
    slv_described_channel channel;
} selection;

static slv_inspect_style style_of(const slv_args *args)
{
    return (slv_inspect_style){slv_args_has(args, "json"), slv_args_has(args, "full")};
}

static slv_status read_selection(const slv_args *args, selection *wanted, slv_error *err)
{
    *wanted = (selection){.last = ANY, .index = ANY};
    bool one_block = slv_args_has(args, "block");
    if (one_block && (slv_args_has(args, "from") || slv_args_has(args, "to"))) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "give --block, or --from and --to");
    }
    SLV_TRY(slv_args_u64(args, one_block ? "block" : "from", 0, INT64_MAX, &wanted->first, err));
    SLV_TRY(slv_args_u64(args, one_block ? "block" : "to", wanted->first, INT64_MAX, &wanted->last,
                         err));
    SLV_TRY(slv_args_u64(args, "index", 0, UINT32_MAX, &wanted->index, err));
    const char *tx_id = slv_args_value(args, "tx");
    return tx_id ? slv_read_tx_id(tx_id, &wanted->tx_id, err) : SLV_OK;
}

/* `channel` borrows from `trust`. */
static slv_status read_channel(const slv_args *args, slv_trust *trust,
                               slv_described_channel *channel, slv_error *err)
{
    *channel = (slv_described_channel){.registry = SLV_REGISTRY_DEFAULT_NAME};
    if (slv_args_has(args, "trust")) {
        SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), trust, err));
        *channel = (slv_described_channel){trust->registry, SLV_VIEW_OF(trust->genesis),
                                           slv_view_text(trust->channel)};
    }
    const char *registry = slv_args_value(args, "registry");
    channel->registry = SLV_OR(registry, channel->registry);
    return SLV_OK;
}

static slv_status fail_absent(const slv_range_reader *reader, const selection *wanted,
                              slv_error *err)
{
    SLV_TRY(slv_range_reader_report(reader, true, err));
    SLV_AUTO(slv_writer_clear) slv_writer what = {0};
    if (*wanted->tx_id.text) {
        slv_write_format(&what, "transaction %s in ", wanted->tx_id.text);
    }
    if (wanted->index != ANY) {
        slv_write_format(&what, "index %" PRIu64 " in ", wanted->index);
    }
    if (wanted->first == wanted->last) {
        slv_write_format(&what, "block %" PRIu64, wanted->first);
    } else if (wanted->first || wanted->last != ANY) {
        slv_write_text(&what, "any block of that range");
    } else {
        slv_write_text(&what, "any block");
    }
    return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "cannot find %s %s", slv_writer_text(&what),
                    reader->input->peer ? "at the peer" : "in these files");
}

static slv_status add_blocks(slv_range_reader *reader, const slv_block *block, slv_listing *listing,
                             slv_error *err)
{
    /* A reader that has gone, as `head` does, ends the walk. */
    while (block && !ferror(stdout)) {
        SLV_TRY(slv_listing_add(listing, slv_describe_block_briefly(block), err));
        SLV_TRY(slv_range_reader_next(reader, &block, err));
    }
    return slv_range_reader_report(reader, true, err);
}

static slv_status list_blocks(const slv_args *args, slv_range_reader *reader,
                              const selection *wanted, slv_error *err)
{
    const slv_block *block;
    SLV_TRY(slv_range_reader_next(reader, &block, err));
    if (!block) {
        return fail_absent(reader, wanted, err);
    }
    slv_listing listing = {.style = style_of(args)};
    return slv_listing_end(&listing, add_blocks(reader, block, &listing, err), err);
}

static slv_status show_block(const slv_args *args, slv_range_reader *reader,
                             const selection *wanted, slv_error *err)
{
    const slv_block *block;
    SLV_TRY(slv_range_reader_next(reader, &block, err));
    if (!block) {
        return fail_absent(reader, wanted, err);
    }
    SLV_TRY(slv_range_reader_report(reader, false, err));
    return slv_report_block(style_of(args), slv_describe_block(block, &wanted->channel), err);
}

static cJSON *add_matches(cJSON *found, const slv_block *block, const selection *wanted)
{
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t index = 0; slv_block_list_next(&rest, &envelope); index++) {
        if ((wanted->index == ANY || wanted->index == index) &&
            (!*wanted->tx_id.text ||
             slv_view_is(slv_envelope_tx_id(envelope), wanted->tx_id.text))) {
            found = slv_describe_item(
                found, slv_describe_transaction(block, index, envelope, &wanted->channel));
        }
    }
    return found;
}

/* It reads on after a match: a ledger keeps each later copy of an id too, marked as invalid. */
static slv_status show_transactions(const slv_args *args, slv_range_reader *reader,
                                    const selection *wanted, slv_error *err)
{
    if (*wanted->tx_id.text && wanted->first == 0 && wanted->last == ANY) {
        SLV_TRY(slv_range_reader_seek(reader, slv_view_text(wanted->tx_id.text), err));
    }
    SLV_AUTO(slv_json_freep) cJSON *found = cJSON_CreateArray();
    const slv_block *block;
    SLV_TRY(slv_range_reader_next(reader, &block, err));
    while (block && found) {
        found = add_matches(found, block, wanted);
        SLV_TRY(slv_range_reader_next(reader, &block, err));
    }
    if (found && !slv_json_count(found)) {
        return fail_absent(reader, wanted, err);
    }
    SLV_TRY(slv_range_reader_report(reader, false, err));
    return slv_report_transactions(style_of(args), SLV_TAKE(found), err);
}

static slv_status show_file(const slv_args *args, const selection *wanted, slv_error *err)
{
    slv_described_file file = {0};
    SLV_TRY(slv_describe_file(args->operands[0], &wanted->channel, &file, err));
    return slv_report_described(style_of(args), file.kind, file.content, err);
}

static slv_status show_ledger(const slv_args *args, slv_range_reader *reader,
                              const selection *wanted, slv_error *err)
{
    bool one_block = slv_args_has(args, "block");
    if (!one_block) {
        SLV_TRY(slv_range_reader_is_one_fetched_block(reader, &one_block, err));
    }
    if (wanted->index != ANY && !one_block) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--index needs --block");
    }
    bool by_transaction = wanted->index != ANY || *wanted->tx_id.text;
    if (!by_transaction && !one_block) {
        return list_blocks(args, reader, wanted, err);
    }
    selection shown = *wanted;
    SLV_AUTO(slv_writer_clear) slv_writer genesis = {0};
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    if (!shown.channel.genesis.len) {
        slv_range_reader_find_genesis(reader->input, &genesis, &name);
        shown.channel.genesis = slv_writer_view(&genesis);
        shown.channel.name = slv_writer_view(&name);
    }
    return (by_transaction ? show_transactions : show_block)(args, reader, &shown, err);
}

static slv_status run_inspect(const slv_args *args, slv_error *err)
{
    selection wanted;
    SLV_AUTO(slv_ledger_choice_clear) slv_ledger_choice ledger = {0};
    slv_describe_start();
    SLV_TRY(read_selection(args, &wanted, err));
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_TRY(read_channel(args, &trust, &wanted.channel, err));
    SLV_TRY(slv_args_ledger(args, 0, &ledger, err));
    SLV_AUTO(slv_range_reader_clear)
    slv_range_reader reader = {.input = &ledger.input, .first = wanted.first, .last = wanted.last};
    slv_status status = slv_range_reader_open(&reader, err);
    if (status == SLV_E_FORMAT && args->operand_count == 1 &&
        !slv_args_any(args, SLV_NAMES("block", "tx", "index", "from", "to", "channel"))) {
        return show_file(args, &wanted, err);
    }
    if (status == SLV_E_FORMAT && args->operand_count) {
        slv_error_hint(err, "name any other file alone, and with no option that chooses blocks");
    }
    SLV_TRY(status);
    return show_ledger(args, &reader, &wanted, err);
}

static const slv_option inspect_options[] = {
    {.name = "block", .value = "N", .help = "show this block and its transactions"},
    {.name = "tx", .value = "TX_ID", .help = "show this transaction whole"},
    {.name = "index", .value = "I", .help = "or the one at this place in the block, from 0"},
    {.name = "from", .value = "N", .help = "the first block to list or search"},
    {.name = "to", .value = "N", .help = "the last"},
    {.name = "trust",
     .value = "FILE",
     .help = "names the registry, and the genesis for seals' digests; nothing is verified"},
    {.name = "registry",
     .value = "NAME",
     .help = "the chaincode that holds records (default: " SLV_REGISTRY_DEFAULT_NAME ")"},
    {.name = "full", .help = "do not cut long values"},
    {0},
};

const slv_command slv_inspect_commands[] = {
    {
        .name = "inspect",
        .summary = "Show blocks, a transaction, a seal or a record, and verify nothing",
        .operands = "[PATH...]",
        .options = {inspect_options, slv_ledger_options, slv_json_option},
        .details =
            "It lists the blocks of block files, of a folder or, with --profile, of a live peer.\n"
            "It also shows a file with one record, request, checkpoint, receipt, envelope or\n"
            "proposal in it.",
        .example = "selvage inspect --tx $TX_ID ledger/",
        .run = run_inspect,
    },
    {0},
};
