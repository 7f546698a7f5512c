#include "tools/inspect/description.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "fabric/name.h"

/* Two bytes of a transaction can make an item, which takes up to 1.5 KB here. A block of 100 MB of
 * usual transactions has about 300,000. */
#define ITEMS_MAX 500000

static size_t items_described;

static cJSON *unless_failed(cJSON *value, bool failed)
{
    if (failed) {
        cJSON_Delete(value);
        return NULL;
    }
    return value;
}

/* A value that cannot be added is released, so none is left over after a failure. */
cJSON *slv_describe_members(cJSON *object, const slv_described_member *members, size_t count)
{
    bool failed = false;
    for (size_t i = 0; i < count; i++) {
        failed |= slv_json_set(object, members[i].name, members[i].value) != 0;
    }
    return unless_failed(object, failed);
}

cJSON *slv_describe_both(cJSON *first, cJSON *second)
{
    return unless_failed(first, slv_json_merge(first, second) != 0);
}

void slv_describe_start(void)
{
    items_described = 0;
}

cJSON *slv_describe_item(cJSON *list, cJSON *item)
{
    return unless_failed(slv_json_appended(list, item), ++items_described > ITEMS_MAX);
}

slv_status slv_describe_why_not(slv_error *err)
{
    if (items_described <= ITEMS_MAX) {
        return slv_fail_memory(err);
    }
    return slv_fail(err, SLV_E_LIMIT, SLV_HINT("of a block, show one transaction with --index"),
                    "it has more than %d transactions, arguments, keys and other items", ITEMS_MAX);
}

cJSON *slv_describe_each(slv_pb_list items, cJSON *(*describe)(slv_view item))
{
    cJSON *list = cJSON_CreateArray();
    for (slv_view item; list && slv_pb_list_next(&items, &item);) {
        list = slv_describe_item(list, describe(item));
    }
    return list;
}

cJSON *slv_describe_failure(const slv_error *why)
{
    if (why->status == SLV_E_MEMORY) {
        return NULL;
    }
    return SLV_OBJECT({"error", slv_json_text(slv_view_text(why->message))});
}

cJSON *slv_describe_number(uint64_t number)
{
    char digits[sizeof("18446744073709551615")];
    (void)snprintf(digits, sizeof(digits), "%" PRIu64, number);
    return number > INT64_MAX ? slv_json_string(digits) : slv_json_integer((int64_t)number);
}

cJSON *slv_describe_time(int64_t unix_s)
{
    return slv_json_string(slv_time_text(unix_s).text);
}

cJSON *slv_describe_name(slv_view der)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_name(&text, der);
    return text.failed ? NULL : slv_json_text(slv_writer_view(&text));
}

cJSON *slv_describe_hash(slv_view hash)
{
    return hash.len ? slv_json_hex(hash) : cJSON_CreateNull();
}

cJSON *slv_describe_hashes(slv_view hashes, size_t each_bytes)
{
    cJSON *list = cJSON_CreateArray();
    for (; hashes.len; hashes = slv_view_skip(hashes, each_bytes)) {
        list = slv_json_appended(list, slv_json_hex(slv_view_head(hashes, each_bytes)));
    }
    return list;
}

cJSON *slv_describe_value(slv_view bytes)
{
    bool is_text = slv_is_utf8(bytes) && !slv_view_contains(bytes, SLV_LITERAL("\0"));
    return SLV_OBJECT({"size", slv_describe_number(bytes.len)},
                      {is_text ? "text" : "hex", (is_text ? slv_json_text : slv_json_hex)(bytes)});
}
