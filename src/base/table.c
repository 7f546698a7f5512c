#include "base/table.h"

#include <assert.h>

#include "base/secret.h"

enum {
    FIRST_SLOT_BITS = 10,
    MAX_SLOT_BITS = 32,
};

slv_status slv_table_init(slv_table *table, slv_table_shape shape, const char *beside,
                          slv_error *err)
{
    assert(shape.key_bytes % sizeof(uint32_t) == 0 && shape.key_bytes <= SLV_TABLE_KEY_MAX_BYTES);
    *table = (slv_table){.shape = shape};
    SLV_TRY(slv_random(table->multipliers, sizeof table->multipliers, err));
    SLV_TRY(slv_region_init(&table->items, beside, err));
    return slv_region_init(&table->slots, beside, err);
}

void slv_table_clear(slv_table *table)
{
    slv_region_clear(&table->items);
    slv_region_clear(&table->slots);
    *table = (slv_table){0};
}

/* At most half of the slots are ever taken, which keeps the probes short. */
static size_t capacity(unsigned slot_bits)
{
    return slot_bits ? (size_t)1 << (slot_bits - 1) : 0;
}

/* Whoever picks the keys could aim many at one slot: random multipliers leave nothing to aim at.
 * The last steps scatter keys that count upwards, which the sum alone can leave in long runs. The
 * constant is 2^64 over the golden ratio. */
static size_t home_of(const slv_table *table, const uint8_t *key)
{
    assert(table->slot_bits);
    uint64_t sum = 0;
    for (size_t i = 0; i < table->shape.key_bytes / sizeof(uint32_t); i++) {
        uint32_t word;
        memcpy(&word, key + i * sizeof word, sizeof word);
        sum += word * table->multipliers[i];
    }
    return ((sum ^ sum >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - table->slot_bits);
}

static size_t wrap(const slv_table *table, size_t slot)
{
    return slot & (2 * capacity(table->slot_bits) - 1);
}

/* The slot that has `key`, or the free one where it belongs. */
static uint32_t *slot_of(const slv_table *table, const void *key)
{
    uint32_t *slots = table->slots.data;
    size_t at = home_of(table, key);
    while (slots[at] &&
           memcmp(slv_table_at(table, slots[at] - 1), key, table->shape.key_bytes) != 0) {
        at = wrap(table, at + 1);
    }
    return &slots[at];
}

static slv_status grow(slv_table *table, slv_error *err)
{
    unsigned bits = table->slot_bits ? table->slot_bits + 1 : FIRST_SLOT_BITS;
    size_t bytes_each = table->shape.item_bytes + 2 * sizeof(uint32_t);
    if (bits > MAX_SLOT_BITS || capacity(bits) > SIZE_MAX / bytes_each) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "there are more than %zu %s", table->count,
                        table->shape.items);
    }
    SLV_TRY(slv_region_grow(&table->items, capacity(bits) * table->shape.item_bytes, err));
    SLV_TRY(slv_region_grow(&table->slots, 2 * capacity(bits) * sizeof(uint32_t), err));
    memset(table->slots.data, 0, table->slots.len);
    table->slot_bits = bits;
    for (size_t i = 0; i < table->count; i++) {
        *slot_of(table, slv_table_at(table, i)) = (uint32_t)(i + 1);
    }
    return SLV_OK;
}

void *slv_table_find(const slv_table *table, const void *key)
{
    uint32_t number = table->count ? *slot_of(table, key) : 0;
    return number ? slv_table_at(table, number - 1) : NULL;
}

slv_status slv_table_add(slv_table *table, const void *item, slv_error *err)
{
    if (table->count == capacity(table->slot_bits)) {
        SLV_TRY(grow(table, err));
    }
    uint32_t *slot = slot_of(table, item);
    assert(!*slot);
    memcpy(slv_table_at(table, table->count), item, table->shape.item_bytes);
    *slot = (uint32_t)++table->count;
    return SLV_OK;
}

void slv_table_page_out(const slv_table *table)
{
    slv_region_page_out(&table->items);
    slv_region_page_out(&table->slots);
}
