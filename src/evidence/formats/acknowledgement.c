#include "evidence/formats/acknowledgement.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/yaml.h"
#include "fabric/proposal.h"

slv_view slv_acknowledgement_tx_id(slv_view tx_id)
{
    bool well_formed = tx_id.len == SLV_TX_ID_CHARS;
    for (size_t i = 0; well_formed && i < tx_id.len; i++) {
        well_formed = tx_id.data[i] && strchr("0123456789abcdef", tx_id.data[i]);
    }
    return well_formed ? tx_id : SLV_LITERAL("");
}

slv_acknowledgement_title slv_acknowledgement_describe(const slv_acknowledgement *entry)
{
    slv_acknowledgement_title title;
    if (entry->count) {
        (void)snprintf(title.text, sizeof title.text,
                       "%.64s %" PRIu64 " time%s in blocks %" PRIu64 " to %" PRIu64, entry->kind,
                       entry->count, slv_plural(entry->count), entry->block, entry->last_block);
    } else {
        (void)snprintf(title.text, sizeof title.text, "%.64s in block %" PRIu64, entry->kind,
                       entry->block);
    }
    return title;
}

static slv_status decode_hex(const char *text, uint8_t *bytes, size_t len, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer decoded = {0};
    SLV_TRY(slv_hex_decode(slv_view_text(text), &decoded, err));
    if (decoded.len != len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%zu hex digits, where %zu are needed",
                        2 * decoded.len, 2 * len);
    }
    memcpy(bytes, decoded.data, len);
    return SLV_OK;
}

slv_status slv_acknowledgement_set_fingerprint(slv_acknowledgement *entry, const char *hex,
                                               slv_error *err)
{
    return decode_hex(hex, entry->fingerprint, sizeof entry->fingerprint, err);
}

slv_status slv_acknowledgement_check_reason(slv_view reason, slv_error *err)
{
    if (!slv_text_trim(reason).len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("say what happened, and what was done"),
                        "the reason is empty");
    }
    if (reason.len > SLV_ACKNOWLEDGED_REASON_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("refer to a longer account by its name"),
                        "the reason has %zu bytes; the limit is %d", reason.len,
                        SLV_ACKNOWLEDGED_REASON_MAX);
    }
    return slv_is_utf8(reason)
               ? SLV_OK
               : slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the reason is not UTF-8");
}

static slv_status read_tx_id(const slv_yaml *node, slv_arena *arena, const char **tx_id,
                             slv_error *err)
{
    *tx_id = "";
    if (!node) {
        return SLV_OK;
    }
    const char *text;
    uint8_t id[SLV_TX_ID_CHARS / 2];
    slv_view kept;
    SLV_TRY(slv_yaml_scalar(node, &text, err));
    SLV_TRY_AT(decode_hex(text, id, sizeof id, err), node, err);
    SLV_TRY(slv_arena_copy(arena, slv_view_text(slv_hex(SLV_VIEW_OF(id)).text), &kept, err));
    *tx_id = (const char *)kept.data;
    return SLV_OK;
}

static slv_status read_set(const slv_yaml *node, slv_acknowledgement *entry, slv_error *err)
{
    const char *text;
    SLV_TRY(slv_yaml_require_text(node, "last_block", &text, err));
    SLV_TRY(slv_yaml_require_text(node, "count", &text, err));
    SLV_TRY(slv_yaml_get_u64(node, "last_block", &entry->last_block, err));
    SLV_TRY(slv_yaml_get_u64(node, "count", &entry->count, err));
    if (!entry->count || entry->last_block < entry->block || *entry->tx_id) {
        SLV_TRY_AT(
            slv_fail(err, SLV_E_FORMAT,
                     SLV_HINT("`selvage trust acknowledge` writes whole entries"),
                     "a set needs a count above 0, a last_block from its block on, and no tx_id"),
            node, err);
    }
    return SLV_OK;
}

static slv_status read_entry(const slv_yaml *node, slv_arena *arena, slv_acknowledgement *entry,
                             slv_error *err)
{
    const char *text;
    SLV_TRY(slv_yaml_check_keys(
        node, SLV_YAML_KEYS("kind", "block", "tx_id", "fingerprint", "last_block", "count"), err));
    SLV_TRY(slv_yaml_require_text(node, "kind", &entry->kind, err));
    SLV_TRY(slv_yaml_require_text(node, "block", &text, err));
    SLV_TRY(slv_yaml_get_u64(node, "block", &entry->block, err));
    SLV_TRY(read_tx_id(slv_yaml_find(node, "tx_id"), arena, &entry->tx_id, err));
    if (slv_yaml_find(node, "last_block") || slv_yaml_find(node, "count")) {
        SLV_TRY(read_set(node, entry, err));
    }
    slv_status status = slv_yaml_require_text(node, "fingerprint", &text, err);
    if (status != SLV_OK) {
        slv_error_hint(err, "`selvage trust acknowledge` writes whole entries");
        return status;
    }
    SLV_TRY_AT(slv_acknowledgement_set_fingerprint(entry, text, err),
               slv_yaml_find(node, "fingerprint"), err);
    return SLV_OK;
}

static slv_status read_group(const slv_yaml *node, slv_arena *arena, slv_acknowledgements *all,
                             slv_error *err)
{
    const char *reason;
    SLV_TRY(slv_yaml_check_keys(node, SLV_YAML_KEYS("reason", "findings"), err));
    SLV_TRY(slv_yaml_require_text(node, "reason", &reason, err));
    SLV_TRY_AT(slv_acknowledgement_check_reason(slv_view_text(reason), err),
               slv_yaml_find(node, "reason"), err);
    slv_yaml_items items = slv_yaml_list(node, "findings");
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        slv_acknowledgement *entry = &all->each[all->count++];
        entry->reason = reason;
        SLV_TRY(read_entry(items.node, arena, entry, err));
    }
    return SLV_OK;
}

slv_status slv_acknowledgements_read(const slv_yaml *file, slv_arena *arena,
                                     slv_acknowledgements *all, slv_error *err)
{
    const slv_yaml_items groups = slv_yaml_list(file, SLV_ACKNOWLEDGED_KEY);
    const slv_yaml *group = groups.node;
    size_t count = 0;
    for (size_t i = 0; i < groups.count; i++, group = group->next) {
        count += slv_yaml_list(group, "findings").count;
    }
    if (count > SLV_ACKNOWLEDGEMENTS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "%zu findings are acknowledged; the limit is %d", count,
                        SLV_ACKNOWLEDGEMENTS_MAX);
    }
    *all = (slv_acknowledgements){.each = SLV_ARENA_NEW(arena, slv_acknowledgement, count)};
    if (!all->each) {
        return slv_fail_memory(err);
    }
    group = groups.node;
    for (size_t i = 0; i < groups.count; i++, group = group->next) {
        SLV_TRY(read_group(group, arena, all, err));
    }
    slv_acknowledgements_sort(all);
    return SLV_OK;
}

static int compare_place(const slv_acknowledgement *entry, uint64_t block, slv_view tx_id)
{
    if (entry->block != block) {
        return entry->block < block ? -1 : 1;
    }
    return slv_view_compare(slv_view_text(entry->tx_id), tx_id);
}

static int compare(const void *first, const void *second)
{
    const slv_acknowledgement *a = first;
    const slv_acknowledgement *b = second;
    int order = compare_place(a, b->block, slv_view_text(b->tx_id));
    order = order ? order : strcmp(a->kind, b->kind);
    order = order ? order : (a->last_block > b->last_block) - (a->last_block < b->last_block);
    order = order ? order : (a->count > b->count) - (a->count < b->count);
    return order ? order : memcmp(a->fingerprint, b->fingerprint, sizeof a->fingerprint);
}

void slv_acknowledgements_sort(slv_acknowledgements *all)
{
    if (!all->count) {
        return;
    }
    qsort(all->each, all->count, sizeof *all->each, compare);
    size_t kept = 1;
    for (size_t i = 1; i < all->count; i++) {
        if (compare(&all->each[kept - 1], &all->each[i]) != 0) {
            all->each[kept++] = all->each[i];
        }
    }
    all->count = kept;
}

slv_acknowledgements slv_acknowledgements_at(slv_acknowledgements all, uint64_t block,
                                             slv_view tx_id)
{
    size_t first = 0;
    for (size_t high = all.count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (compare_place(&all.each[middle], block, tx_id) < 0) {
            first = middle + 1;
        } else {
            high = middle;
        }
    }
    size_t end = first;
    while (end < all.count && compare_place(&all.each[end], block, tx_id) == 0) {
        end++;
    }
    return (slv_acknowledgements){end > first ? &all.each[first] : NULL, end - first};
}

const slv_acknowledgement *slv_acknowledgements_find(slv_acknowledgements all,
                                                     const slv_acknowledgement *wanted)
{
    return all.count ? bsearch(wanted, all.each, all.count, sizeof *all.each, compare) : NULL;
}

bool slv_acknowledgements_name(slv_acknowledgements all, uint64_t block, slv_view tx_id)
{
    return slv_acknowledgements_at(all, block, tx_id).count > 0;
}

/* `quote` is what stands around a key. */
static void write_entry(slv_writer *out, const slv_acknowledgement *entry, const char *quote)
{
    slv_write_format(out, "{%skind%s: ", quote, quote);
    (*quote ? slv_yaml_write_quoted : slv_yaml_write_scalar)(out, slv_view_text(entry->kind));
    slv_write_format(out, ", %sblock%s: %" PRIu64, quote, quote, entry->block);
    if (entry->count) {
        slv_write_format(out, ", %slast_block%s: %" PRIu64 ", %scount%s: %" PRIu64, quote, quote,
                         entry->last_block, quote, quote, entry->count);
    }
    if (*entry->tx_id) {
        slv_write_format(out, ", %stx_id%s: \"%s\"", quote, quote, entry->tx_id);
    }
    slv_write_format(out, ", %sfingerprint%s: \"%s\"}", quote, quote,
                     slv_hex(SLV_VIEW_OF(entry->fingerprint)).text);
}

void slv_acknowledgements_write_yaml(slv_writer *out, slv_acknowledgements group)
{
    slv_write_text(out, "- reason: ");
    slv_yaml_write_quoted(out, slv_view_text(group.each[0].reason));
    slv_write_text(out, "\n  findings:\n");
    for (size_t i = 0; i < group.count; i++) {
        slv_write_text(out, "    - ");
        write_entry(out, &group.each[i], "");
        slv_write_u8(out, '\n');
    }
}

void slv_acknowledgements_write_json(slv_writer *out, slv_acknowledgements group)
{
    slv_write_text(out, "{\"reason\": ");
    slv_yaml_write_quoted(out, slv_view_text(group.each[0].reason));
    slv_write_text(out, ", \"findings\": [");
    for (size_t i = 0; i < group.count; i++) {
        slv_write_text(out, i ? ",\n  " : "\n  ");
        write_entry(out, &group.each[i], "\"");
    }
    slv_write_text(out, "]}");
}
